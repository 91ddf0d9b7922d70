"""Giving each landing to the fishing that produced it."""

from dataclasses import replace

import numpy as np
import polars as pl

from fishgrounds.effort.calendar import Calendar
from fishgrounds.effort.cells import KEYS
from fishgrounds.errors import InputError
from fishgrounds.tables import Column, ReadOptions, Schema, Source, Table, read_table, vocabulary
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.runs import sum_runs
from fishgrounds.tracks.steps import MS_PER_HOUR, in_hours
from fishgrounds.tracks.vessels import with_id_like

DAYS_TO_LAND = 2  # a sale is often dated a day or a weekend after the arrival
EFFORT_GROUP = -1  # among species codes, marks the rows that hold fishing time
_JUST_OUT_KM = 10.0
_LEAST_TRIP_HOURS = 3.0  # less, with no fishing, is a move between berths
_NO_TRIP = f"no trip ended on that day or the {DAYS_TO_LAND} before"
_PARTIAL, _NO_FISHING = "the trip was only partly tracked", "no fishing was seen on the trip"
_COLUMNS = (
    Column(
        "date",
        "time",
        ("landing_date", "landed", "time", "FT_LDAT", "日期", "卸货日期", "上岸日期"),
        needs_day=True,
    ),
    vocabulary.SPECIES,
    vocabulary.WEIGHT,
)


def read_landings(source: Source, id_header: str, options: ReadOptions) -> pl.DataFrame:
    """`vessel, date, species, kg`. Species that differ only in how they were typed are one."""
    table = read_table(
        source,
        Schema("table of landings", (with_id_like(id_header), *_COLUMNS)),
        options=replace(options, columns={}),
    )
    is_whole = pl.all_horizontal(pl.all().is_not_null()) & (pl.col("kg") >= 0)
    table.require(
        table.rows.select(is_whole), "a landing needs a vessel, a date, a species and 0 kg or more"
    )
    _refuse_copies(table)
    species_key = (
        pl.col("species").str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    )
    return table.rows.select(
        "vessel",
        pl.col("date").dt.convert_time_zone(options.timezone or "UTC").dt.date(),
        pl.col("species").min().over(species_key),
        "kg",
    )


def _refuse_copies(table: Table) -> None:
    """One file may hold two equal landings, but two files that do are probably copies."""
    equal = (
        table.rows.with_row_index("row")
        .group_by(table.rows.columns, maintain_order=True)
        .agg(first=pl.first("row"), last=pl.last("row"))
    )
    for rows in (
        equal.filter(pl.col("first") != pl.col("last")).select("first", "last").head(1000).rows()
    ):
        first, last = map(table.place, rows)
        if table.file_of(rows[0]) != table.file_of(rows[1]):
            raise InputError(f"{last}: repeats the landing at {first}. Give each landing once.")


def share_landings(
    tracks: Tracks, fishing: pl.DataFrame, landings: pl.DataFrame, calendar: Calendar
) -> tuple[pl.DataFrame, pl.DataFrame, float]:
    """Spread each landing over its fishing time.

    All fishing is due to be landed on some day. A landing takes what was last due, up to DAYS_TO_LAND days before.
    Fishing that no landing takes is left out, because its catch is unknown.

    Returns the ledger's fishing rows with a `group` (species code) and an `amount` (kg, or ms); the unmatched landings;
    and the kilograms that went to one day's fishing for want of a port.
    """
    dated = landings.with_columns(
        name="vessel",
        vessel=pl.col("vessel").cast(pl.Enum(tracks.names)).to_physical().cast(pl.Int64),
        day=(pl.col("date") - calendar.days[0]).dt.total_days(),
    )
    trips = _trips(tracks, dated, calendar)
    fishing = fishing.join(trips.drop("vessel"), on="trip", how="left").with_columns(
        pl.col("is_daily").fill_null(True)
    )
    fishing = fishing.with_columns(due=pl.when("is_daily").then("day").otherwise("due"))
    hauled = fishing.group_by("vessel", "due", "in_period", *KEYS[:3]).agg(pl.sum("ms"))
    hauled = hauled.with_columns(share=pl.col("ms") / pl.sum("ms").over("vessel", "due"))
    fault = (
        pl.when(pl.col("is_partial").any())
        .then(pl.lit(_PARTIAL))
        .when(pl.col("ms").count() == 0)
        .then(pl.lit(_NO_FISHING))
    )
    dues = (
        pl.concat([fishing, trips.filter(~pl.col("is_daily") & pl.col("is_long"))], how="diagonal")
        .group_by("vessel", "due")
        .agg(pl.any("is_daily"), reason=fault)
    )
    matched = dated.sort("day").join_asof(
        dues.sort("due"),
        left_on="day",
        right_on="due",
        by="vessel",
        tolerance=DAYS_TO_LAND,
        check_sortedness=False,
    )
    matched = matched.with_columns(
        reason=pl.when(pl.col("due").is_null()).then(pl.lit(_NO_TRIP)).otherwise("reason")
    )
    taken = matched.filter(pl.col("reason").is_null())
    landed = taken.group_by("vessel", "due", "group").agg(pl.sum("kg"))
    catch = hauled.join(landed, on=["vessel", "due"]).with_columns(
        amount=pl.col("kg") * pl.col("share")
    )
    effort = hauled.join(landed, on=["vessel", "due"], how="semi").with_columns(
        group=EFFORT_GROUP, amount="ms"
    )
    columns = (
        pl.col("in_period", *KEYS[:3]),
        pl.col("group").cast(pl.Int32),
        pl.col("amount").cast(pl.Float64),
    )
    unmatched = matched.drop_nulls("reason").select(
        pl.col("name").alias("vessel"), "date", "species", "kg", "reason"
    )
    return (
        pl.concat([catch.select(columns), effort.select(columns)]),
        unmatched,
        float(taken.filter("is_daily")["kg"].sum()),
    )


def _trips(tracks: Tracks, landings: pl.DataFrame, calendar: Calendar) -> pl.DataFrame:
    """A trip's fishing is due when it ends, or daily where the track does not show the vessel's calls."""
    departure, arrival = tracks.trip_bounds
    first_day, last_day = (
        calendar.day_of(tracks.time[departure]),
        calendar.day_of(tracks.time[arrival]),
    )
    vessel = tracks.vessel[departure]
    landing_days = np.unique(
        landings["vessel"].to_numpy() << 32 | landings["day"].to_numpy().clip(0)
    )
    after_first = np.searchsorted(landing_days, vessel << 32 | first_day, "right")
    mid_trip = np.searchsorted(landing_days, vessel << 32 | last_day) - after_first
    is_daily = ~(tracks.in_port[departure] | tracks.in_port[arrival]) | (mid_trip >= 2)
    hours = (tracks.time[arrival] - tracks.time[departure]) / MS_PER_HOUR
    # The whole landing over part of the fishing would overstate the catch rate.
    began_unseen = ~tracks.in_port[departure] & (tracks.coast_km[departure] > _JUST_OUT_KM)
    mostly_silent = sum_runs(tracks.hours * ~tracks.observed, departure + 1, arrival) > hours / 2
    flags = {
        "is_daily": is_daily,
        "is_partial": ~is_daily & (began_unseen | mostly_silent),
        "is_long": hours >= _LEAST_TRIP_HOURS,
    }
    return pl.DataFrame(
        {"trip": np.arange(len(vessel)), "vessel": vessel, "due": last_day, **flags}
    )


def catch_rows(totals: pl.DataFrame, species: pl.Series) -> pl.DataFrame:
    """A row for every species wherever there is effort with a landing record, so that true zeros are written."""
    cell = ["month", "lon", "lat"]
    effort = totals.filter(pl.col("group") == EFFORT_GROUP).select(
        *cell, effort=in_hours(pl.col("amount"))
    )
    codes = (
        species.cast(pl.Enum(species))
        .rename("species")
        .to_frame()
        .with_row_index("group")
        .cast({"group": pl.Int32})
    )
    rows = effort.join(codes, how="cross", maintain_order="left_right").join(
        totals, on=[*cell, "group"], how="left", maintain_order="left"
    )
    return rows.select(*cell, "species", pl.col("amount").fill_null(0).alias("catch"), "effort")
