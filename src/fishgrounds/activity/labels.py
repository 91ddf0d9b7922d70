"""Labels files: intervals of fishing and not fishing, or a log of hauls."""

from dataclasses import replace

import numpy as np
import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.tables import Column, ReadOptions, Schema, Source, read_table
from fishgrounds.tracks.fleet import Fleet
from fishgrounds.tracks.layouts import FISHING, VESSEL
from fishgrounds.tracks.prepare import NO_TRIP, Tracks
from fishgrounds.tracks.read import UNLABELLED

_LAYOUT = Schema(
    "labels file",
    (
        VESSEL,
        Column(
            "start", "time", ("start_time", "from", "begin", "shoot_time", "开始时间", "放网时间")
        ),
        Column("end", "time", ("end_time", "to", "stop", "haul_time", "结束时间", "起网时间")),
        replace(FISHING, spellings=(*FISHING.spellings, "label")),
    ),
    others="text",
)


def labelled_part(fleet: Fleet, labels: Source | None, options: ReadOptions) -> Tracks:
    """The vessels that have labels, in a file or else in the positions' own column."""
    if labels is None:
        return fleet.labelled_tracks()
    intervals = read_labels(labels, replace(options, timezone=fleet.positions.timezone))
    return with_labels(fleet.labelled_tracks(intervals["vessel"]), intervals)


def read_labels(source: Source, options: ReadOptions) -> pl.DataFrame:
    """`vessel, start, end` in order, with `fishing` unless the file is a haul log."""
    table = read_table(source, _LAYOUT, options=replace(options, columns={}))
    is_whole = pl.col("vessel").is_not_null() & (pl.col("start") <= pl.col("end"))
    table.require(
        table.rows.select(is_whole), "a label needs a vessel, and a start no later than its end"
    )
    if "fishing" in table.rows:
        table.require(
            table.rows["fishing"].is_not_null(),
            "`fishing` is empty, so it is neither a label nor a haul",
        )
    for name, header in table.headers.items():
        if (
            "fishing" not in table.rows
            and set(table.rows[name].unique().cast(pl.String)) == {"0", "1"}
            and name != "vessel"
        ):
            raise InputError(
                f"{table.place(0)}: if the 1 and 0 of {header!r} are the labels, call it `fishing`. "
                "If this is a haul log, remove it."
            )
    labels = table.rows.select(
        column.name for column in _LAYOUT.columns if column.name in table.rows
    )
    labels = labels.with_row_index("row").sort("vessel", "start", "end")
    if "fishing" in labels:
        ends = [
            pl.when(pl.col("fishing") == value).then("end").cum_max().forward_fill().over("vessel")
            for value in (False, True)
        ]
        contradicted = labels.filter(
            pl.col("start") < pl.when("fishing").then(ends[0]).otherwise(ends[1])
        )["row"]
        table.require(
            ~pl.int_range(len(table.rows), eager=True).is_in(contradicted.cast(pl.Int64).implode()),
            "it overlaps a label that says the opposite",
        )
    return labels.drop("row")


def with_labels(tracks: Tracks, labels: pl.DataFrame) -> Tracks:
    """Replace the tracks' labels. An interval includes both ends; where two touch, the later one has the ping."""
    is_haul_log = "fishing" not in labels
    intervals = (
        labels.sort("start", "end")
        .select(
            vessel=pl.col("vessel")
            .cast(pl.Enum(tracks.names), strict=False)
            .to_physical()
            .cast(pl.Int64),
            start=pl.col("start").dt.epoch("ms"),
            end=pl.col("end").dt.epoch("ms"),
            fishing=pl.lit(True) if is_haul_log else pl.col("fishing"),
        )
        .drop_nulls()
        .with_columns(pl.col("end").cum_max().over("vessel", "fishing"))
    )
    pings = pl.DataFrame({"vessel": tracks.vessel, "time": tracks.time})
    covering = pings.join_asof(
        intervals, left_on="time", right_on="start", by="vessel", check_sortedness=False
    )
    covered = pl.when(pl.col("time") <= pl.col("end")).then(pl.col("fishing").cast(pl.Int8))
    label = covering.select(covered.fill_null(UNLABELLED)).to_series().to_numpy()
    if is_haul_log:
        logged = np.isin(tracks.trip, tracks.trip[(label == 1) & (tracks.trip != NO_TRIP)])
        label = np.where(logged & (label != 1), np.int8(0), label)
    return replace(tracks, label=label)
