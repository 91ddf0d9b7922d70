"""Joining a logbook's entries into trips, and cutting trips into spells of one gear."""

import polars as pl

from fishgrounds.tracks.logbook.book import SPELL_FACTS


def with_trip_times(rows: pl.DataFrame, timezone: str) -> pl.DataFrame:
    """Fill in `departure` and `landing`, and add `trip_end`, by which the trip was over.

    A trip without times covers its catch dates. A landing without a clock covers its whole day.
    """
    same_trip = ["vessel", pl.coalesce("trip_id", pl.coalesce("landing", "date").cast(pl.String))]
    catch_day = _midnight(pl.col("date"), timezone)
    rows = rows.with_columns(
        departure=pl.coalesce("departure", catch_day.min().over(same_trip)),
        landing=pl.coalesce("landing", catch_day.max().over(same_trip)),
    )
    landing_day = pl.col("landing").dt.convert_time_zone(timezone).dt.date()
    is_at_midnight = pl.col("landing") == _midnight(landing_day, timezone)
    # Data frames and workbooks give a bare date the clock 00:00, so a catch that day tells too.
    has_catch_that_day = (pl.col("date") == landing_day).any().over("vessel", "departure")
    lacks_clock = ~pl.col("landing_has_clock").fill_null(False) | has_catch_that_day
    end_of_day = _midnight(landing_day + pl.duration(days=1), timezone)
    trip_end = pl.when(is_at_midnight & lacks_clock).then(end_of_day).otherwise("landing")
    return rows.with_columns(trip_end=trip_end)


def number_trips(entries: pl.DataFrame) -> pl.DataFrame:
    """Add `trip, start_ms, end_ms` to entries in order of vessel and departure.

    A trip is known by its vessel and its departure. It ends at the next departure at the latest,
    so that no fishing belongs to two.
    """
    entries = entries.with_columns(trip=pl.struct("vessel", "departure").rle_id())
    trips = entries.group_by("trip", maintain_order=True).agg(
        pl.first("vessel"),
        start_ms=pl.first("departure").dt.epoch("ms"),
        end_ms=pl.max("trip_end").dt.epoch("ms"),
    )
    next_start_ms = pl.col("start_ms").shift(-1).over("vessel")
    trips = trips.select("trip", "start_ms", end_ms=pl.min_horizontal("end_ms", next_start_ms))
    return entries.join(trips, on="trip", maintain_order="left")


def cut_into_spells(entries: pl.DataFrame, timezone: str) -> pl.DataFrame:
    """Each day has the gear that caught most on it. A day without entries keeps the last one."""
    gears = entries.group_by("trip", "date", *SPELL_FACTS).agg(
        pl.min("entry"), pl.first("vessel", "start_ms", "end_ms"), pl.sum("kg").round(6)
    )
    ranked = gears.sort("trip", "date", -pl.col("kg"), *SPELL_FACTS, nulls_last=True)
    days = ranked.filter(pl.struct("trip", "date").is_first_distinct())

    day_start_ms = _midnight(pl.col("date"), timezone).dt.epoch("ms")
    is_first = pl.col("trip").is_first_distinct()
    start_ms = pl.when(is_first).then("start_ms").otherwise(day_start_ms.clip("start_ms"))
    days = days.with_columns(start_ms=start_ms).filter(pl.col("start_ms") < pl.col("end_ms"))
    spells = days.filter(pl.struct("trip", *SPELL_FACTS).rle_id().is_first_distinct())
    end_ms = pl.coalesce(pl.col("start_ms").shift(-1).over("trip"), "end_ms")
    return spells.select(
        "entry", "trip", "vessel", "start_ms", end_ms.alias("end_ms"), *SPELL_FACTS
    )


def _midnight(date: pl.Expr, timezone: str) -> pl.Expr:
    """The start of a local day, which is 01:00 where a change of clocks skips midnight."""
    starts = [
        (date.cast(pl.Datetime("us")) + pl.duration(hours=hour)).dt.replace_time_zone(
            timezone, ambiguous="earliest", non_existent="null"
        )
        for hour in (0, 1)
    ]
    return pl.coalesce(starts).dt.convert_time_zone("UTC")
