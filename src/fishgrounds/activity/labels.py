"""Labels files: intervals of fishing and not fishing, or a log of hauls."""

from dataclasses import replace

import numpy as np
import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.notes import Note
from fishgrounds.progress import Progress, silent
from fishgrounds.tables import Column, ReadOptions, Schema, Source, Table, read_table
from fishgrounds.tables.sources import as_list, check_exists
from fishgrounds.tables.vocabulary import FISHING, VESSEL
from fishgrounds.tracks.fleet import Fleet, FleetInputs, open_fleet
from fishgrounds.tracks.identity import respell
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
        FISHING.also("label").optional(),
    ),
    others="text",
)


def read_labelled_tracks(
    inputs: FleetInputs, labels: Source | None, progress: Progress = silent
) -> tuple[Tracks, tuple[Note, ...]]:
    """The vessels that have labels, and notes on how the inputs were read."""
    check_exists([] if labels is None else as_list(labels))
    with open_fleet(inputs, progress=progress) as fleet:
        tracks, notes = labelled_part(fleet, labels)
        return tracks, (*fleet.notes, *notes)


def labelled_part(fleet: Fleet, labels: Source | None) -> tuple[Tracks, tuple[Note, ...]]:
    """The vessels that have labels, in a file or in the positions, and notes on that file."""
    if labels is None:
        return fleet.labelled_tracks(), ()
    table = _read_table(labels, fleet.options)
    intervals = _checked_intervals(table)
    return with_labels(fleet.labelled_tracks(intervals["vessel"]), intervals), table.notes


def read_labels(source: Source, options: ReadOptions) -> pl.DataFrame:
    """`vessel, start, end` in order, with `fishing` unless the file is a haul log."""
    return _checked_intervals(_read_table(source, options))


def _read_table(source: Source, options: ReadOptions) -> Table:
    return read_table(source, _LAYOUT, options=replace(options, columns={}))


def _checked_intervals(table: Table) -> pl.DataFrame:
    is_whole = pl.col("vessel").is_not_null() & (pl.col("start") <= pl.col("end"))
    table.require(
        table.rows.select(is_whole), "a label needs a vessel, and a start no later than its end"
    )
    if "fishing" in table.rows:
        has_label = table.rows["fishing"].is_not_null()
        table.require(has_label, "`fishing` is empty, so it is neither a label nor a haul")
        table.require(~_is_contradicted(table.rows), "it overlaps a label that says the opposite")
    else:
        _refuse_labels_under_another_name(table)
    labels = table.rows.select(one.name for one in _LAYOUT.columns if one.name in table.rows)
    return labels.sort("vessel", "start", "end")


def with_labels(tracks: Tracks, labels: pl.DataFrame) -> Tracks:
    """Replace the tracks' labels. An interval holds both ends; where two touch, the later wins."""
    is_haul_log = "fishing" not in labels
    labels = labels.with_columns(respell(labels["vessel"], tracks.names))
    intervals = labels.sort("start", "end").select(
        vessel=pl.col("vessel").cast(pl.Enum(tracks.names), strict=False).to_physical(),
        start=pl.col("start").dt.epoch("ms"),
        end=pl.col("end").dt.epoch("ms"),
        fishing=pl.lit(True) if is_haul_log else pl.col("fishing"),
    )
    intervals = intervals.drop_nulls().with_columns(
        pl.col("vessel").cast(pl.Int64),
        pl.col("end").cum_max().over("vessel", "fishing"),  # one may lie inside a longer one
    )
    pings = pl.DataFrame({"vessel": tracks.vessel, "time": tracks.time})
    with_latest = pings.join_asof(
        intervals, left_on="time", right_on="start", by="vessel", check_sortedness=False
    )
    covered = pl.when(pl.col("time") <= pl.col("end")).then(pl.col("fishing").cast(pl.Int8))
    label = with_latest.select(covered.fill_null(UNLABELLED)).to_series().to_numpy()
    if is_haul_log:
        logged_trips = tracks.trip[(label == 1) & (tracks.trip != NO_TRIP)]
        between_hauls = np.isin(tracks.trip, logged_trips) & (label != 1)
        label = np.where(between_hauls, np.int8(0), label)
    return replace(tracks, label=label)


def _is_contradicted(rows: pl.DataFrame) -> pl.Series:
    """Whether each row starts before an earlier one with the opposite label has ended."""

    def latest_end(fishing: bool) -> pl.Expr:
        ends = pl.when(pl.col("fishing") == fishing).then("end")
        return ends.cum_max().forward_fill().over("vessel")

    opposite_end = pl.when("fishing").then(latest_end(False)).otherwise(latest_end(True))
    in_order = rows.select("vessel", "start", "end", "fishing").with_row_index("row")
    in_order = in_order.sort("vessel", "start", "end")
    checked = in_order.select("row", overlaps=(pl.col("start") < opposite_end).fill_null(False))
    return checked.sort("row")["overlaps"]


def _refuse_labels_under_another_name(table: Table) -> None:
    """Read as a haul log, such a file would turn its rows of not fishing into hauls."""
    for name, header in table.headers.items():
        if name != "vessel" and set(table.rows[name].unique().cast(pl.String)) == {"0", "1"}:
            raise InputError(
                f"{table.place(0)}: if the 1 and 0 of {header!r} are the labels, call it "
                "`fishing`. If this is a haul log, remove it."
            )
