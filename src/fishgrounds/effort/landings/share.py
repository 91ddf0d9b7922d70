"""Giving each landing to the fishing that produced it.

All fishing is due to be landed on some day: when its trip ends, or on the same day where the
track does not show the vessel's calls. A landing takes the fishing that was last due, up to
DAYS_TO_LAND days before. Fishing that no landing takes is left out, since its catch is unknown.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fishgrounds.effort.calendar import Calendar
from fishgrounds.effort.cell_totals import CELL
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.runs import sum_runs
from fishgrounds.tracks.steps import MS_PER_HOUR, Ints

DAYS_TO_LAND = 2  # a sale is often dated a day or a weekend after the arrival

_JUST_OUT_KM = 10.0
_LEAST_TRIP_HOURS = 3.0  # less, with no fishing, is a move between berths
_MOST_SILENT_SHARE = 0.5
_LANDINGS_OF_UNSEEN_CALLS = 2  # so many landing days within a trip show that it was several
_NO_TRIP = f"no trip ended on that day or the {DAYS_TO_LAND} before"
_PARTLY_TRACKED = "the trip was only partly tracked"
_NO_FISHING = "no fishing was seen on the trip"
_DUE = ["vessel", "due_day"]


@dataclass(frozen=True)
class SharedLandings:
    catch: pl.DataFrame
    """`in_period`, CELL, `species` and `kg`."""
    effort: pl.DataFrame
    """`in_period`, CELL and `ms`, of the fishing that some landing took."""
    unmatched: pl.DataFrame
    """Landings, each with a `reason`."""
    daily_kg: float
    """What went to one day's fishing, for want of a port."""


def share_landings(
    tracks: Tracks, fishing: pl.DataFrame, landings: pl.DataFrame, calendar: Calendar
) -> SharedLandings:
    """Spread each landing evenly over its fishing time. `fishing` is rows of the ledger."""
    landings = landings.with_columns(
        name="vessel",
        vessel=pl.col("vessel").cast(pl.Enum(tracks.names)).to_physical().cast(pl.Int64),
        day=(pl.col("date") - calendar.days[0]).dt.total_days(),
    )
    trips = _describe_trips(tracks, landings, calendar)
    fishing = fishing.join(trips.drop("vessel"), on="trip", how="left")
    fishing = fishing.with_columns(pl.col("is_daily").fill_null(True))
    fishing = fishing.with_columns(due_day=pl.when("is_daily").then("day").otherwise("due_day"))

    matched = _match(landings, fishing, trips)
    taken = matched.filter(pl.col("reason").is_null())
    landed = taken.group_by(*_DUE, "species").agg(pl.sum("kg"))
    by_cell = fishing.group_by(*_DUE, "in_period", *CELL).agg(pl.sum("ms"))
    by_cell = by_cell.with_columns(share=pl.col("ms") / pl.sum("ms").over(_DUE))
    unmatched = matched.drop_nulls("reason").with_columns(vessel="name")
    return SharedLandings(
        catch=by_cell.join(landed, on=_DUE).with_columns(pl.col("kg") * pl.col("share")),
        effort=by_cell.join(landed, on=_DUE, how="semi"),
        unmatched=unmatched.select("vessel", "date", "species", "kg", "reason"),
        daily_kg=float(taken.filter("is_daily")["kg"].sum()),
    )


def _match(landings: pl.DataFrame, fishing: pl.DataFrame, trips: pl.DataFrame) -> pl.DataFrame:
    """Each landing with its `due_day`, or with the `reason` why it cannot be placed."""
    reason = (
        pl.when(pl.col("is_partial").any())
        .then(pl.lit(_PARTLY_TRACKED))
        .when(pl.col("ms").count() == 0)
        .then(pl.lit(_NO_FISHING))
    )
    real_trips = trips.filter(~pl.col("is_daily") & pl.col("is_long"))
    due = pl.concat([fishing, real_trips], how="diagonal")
    due_days = due.group_by(_DUE).agg(pl.any("is_daily"), reason=reason)
    matched = landings.sort("day").join_asof(
        due_days.sort("due_day"),
        left_on="day",
        right_on="due_day",
        by="vessel",
        tolerance=DAYS_TO_LAND,
        check_sortedness=False,
    )
    has_no_trip = pl.col("due_day").is_null()
    return matched.with_columns(
        reason=pl.when(has_no_trip).then(pl.lit(_NO_TRIP)).otherwise("reason")
    )


def _describe_trips(tracks: Tracks, landings: pl.DataFrame, calendar: Calendar) -> pl.DataFrame:
    departure, arrival = tracks.trip_bounds
    vessel = tracks.vessel[departure]
    first_day = calendar.day_of(tracks.time[departure])
    last_day = calendar.day_of(tracks.time[arrival])
    hours = (tracks.time[arrival] - tracks.time[departure]) / MS_PER_HOUR

    touches_port = tracks.in_port[departure] | tracks.in_port[arrival]
    landing_days_within = _landing_days_between(landings, vessel, first_day, last_day)
    is_daily = ~touches_port | (landing_days_within >= _LANDINGS_OF_UNSEEN_CALLS)

    # The whole landing over part of the fishing would overstate the catch rate.
    began_unseen = ~tracks.in_port[departure] & (tracks.coast_km[departure] > _JUST_OUT_KM)
    silent_hours = sum_runs(tracks.hours * ~tracks.observed, departure + 1, arrival)
    is_partial = began_unseen | (silent_hours > _MOST_SILENT_SHARE * hours)
    return pl.DataFrame(
        {
            "trip": np.arange(len(vessel)),
            "vessel": vessel,
            "due_day": last_day,
            "is_daily": is_daily,
            "is_partial": ~is_daily & is_partial,
            "is_long": hours >= _LEAST_TRIP_HOURS,
        }
    )


def _landing_days_between(landings: pl.DataFrame, vessel: Ints, after: Ints, before: Ints) -> Ints:
    def key(vessel: Ints, day: Ints) -> Ints:
        return vessel << 32 | day.clip(0)

    days = np.unique(key(landings["vessel"].to_numpy(), landings["day"].to_numpy()))
    up_to_first = np.searchsorted(days, key(vessel, after), "right")
    return np.searchsorted(days, key(vessel, before)) - up_to_first
