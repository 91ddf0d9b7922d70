"""The ledger: every millisecond of every vessel, by state, day and, while fishing, cell. All totals come from it."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fishgrounds.activity.model import INLAND_KM, Calls
from fishgrounds.effort.allocate import (
    AT_LAST_PING,
    BY_CELL,
    BY_DAY,
    IN_LAST_CELL,
    UNCUT,
    allocate,
    whole_steps,
)
from fishgrounds.effort.calendar import Calendar
from fishgrounds.effort.settings import EffortSettings
from fishgrounds.geo.coast import coast_distance_km
from fishgrounds.geo.sphere import wrap_longitude
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import MS_PER_HOUR, Flags, Ints, in_hours

STATES = ("port", "steaming", "idle", "fishing", "unjudged", "unobserved")
PORT, STEAMING, IDLE, FISHING, UNJUDGED, UNOBSERVED = range(6)
IDLE_KNOTS = 1.5
States = NDArray[np.int8]

IS_FISHING = pl.col("state") == FISHING
AT_SEA = pl.col("state").is_between(STEAMING, UNJUDGED)


def ping_states(tracks: Tracks, calls: Calls) -> States:
    state = np.where(tracks.knots < IDLE_KNOTS, np.int8(IDLE), np.int8(STEAMING))
    for flags, value in (
        (tracks.in_port, PORT),
        (calls.unjudged, UNJUDGED),
        (calls.fishing, FISHING),
    ):
        state[flags] = value
    return state


def step_states(tracks: Tracks, at_ping: States) -> States:
    """A step takes the state of the ping that ends it, unless it is a silence at sea or the way into port."""
    state = at_ping.copy()
    state[(at_ping == PORT) & ~tracks.stays_in_port] = STEAMING
    silent = np.flatnonzero(~tracks.observed)
    state[silent] = np.where(tracks.stays_in_port[silent], PORT, UNOBSERVED)
    return state


def build_ledger(
    tracks: Tracks, state: States, calendar: Calendar, settings: EffortSettings
) -> pl.DataFrame:
    """Rows of `vessel, trip, state, day, month, in_period, column, row, ms`."""
    fishing_cut = BY_CELL if settings.interval_rule == "shared" else AT_LAST_PING
    cut = np.array([UNCUT, BY_DAY, BY_DAY, fishing_cut, BY_DAY, UNCUT], np.int8)[state]
    cut[_cutting_across_land(tracks, cut == BY_CELL)] = IN_LAST_CELL
    spans = whole_steps(tracks, tracks.hours > 0)
    key = tracks.vessel << 35 | (tracks.trip + 1) << 3 | state
    pieces = allocate(tracks, spans, key[spans.ping], cut[spans.ping], calendar, settings.grid)
    ping = spans.ping[pieces["span"].to_numpy()]
    return with_dates(pieces.drop("span"), calendar).with_columns(
        vessel=tracks.vessel[ping], trip=tracks.trip[ping], state=state[ping]
    )


def with_dates(pieces: pl.DataFrame, calendar: Calendar) -> pl.DataFrame:
    month = calendar.days.dt.month_start().gather(pieces["day"])
    return pieces.with_columns(
        month=month, in_period=pl.col("day").is_between(calendar.first, calendar.stop - 1)
    )


def hours_when(condition: pl.Expr) -> pl.Expr:
    return in_hours((pl.col("ms") * condition).sum())


def account_hours(ledger: pl.DataFrame, vessels: int) -> pl.DataFrame:
    """A row for each vessel. Time that the model could not judge is part of the unobserved."""
    totals = np.zeros((len(STATES), vessels), np.int64)
    np.add.at(
        totals, (ledger["state"].to_numpy(), ledger["vessel"].to_numpy()), ledger["ms"].to_numpy()
    )
    totals[UNOBSERVED] += totals[UNJUDGED]
    hours = {
        f"{name}_hours": total / MS_PER_HOUR for name, total in zip(STATES, totals, strict=True)
    }
    unjudged = hours.pop("unjudged_hours")
    return pl.DataFrame({"vessel": np.arange(vessels), **hours, "of_which_unjudged": unjudged})


def monthly_returns(ledger: pl.DataFrame, power_kw: pl.Series, *keys: str) -> pl.DataFrame:
    """Days at sea are the local days on which the vessel was seen at sea. Unjudged effort is empty, not zero."""
    was_judged = (pl.col("state") != UNJUDGED).all() | IS_FISHING.any()
    returns = (
        ledger.filter(AT_SEA)
        .group_by("vessel", "month", *keys)
        .agg(
            days_at_sea=pl.col("day").n_unique(),
            fishing_hours=pl.when(was_judged).then(hours_when(IS_FISHING)),
            unjudged_hours=hours_when(pl.col("state") == UNJUDGED),
        )
    )
    kw_hours = (pl.col("fishing_hours") * power_kw.gather(returns["vessel"])).alias("kw_hours")
    return returns.select(pl.exclude("unjudged_hours"), kw_hours, "unjudged_hours")


def _cutting_across_land(tracks: Tracks, chosen: Flags) -> Ints:
    """Long steps round a headland, whose straight line would put effort ashore."""
    ping = np.flatnonzero(chosen & (tracks.km > 2))
    start, end = tracks.coast_km[ping - 1], tracks.coast_km[ping]
    ping = ping[(start > 0) & (end > 0) & (tracks.km[ping] > start + end)]
    share = np.linspace(0.1, 0.9, 9)[:, None]
    lon = wrap_longitude(
        tracks.lon[ping - 1] + share * wrap_longitude(tracks.lon[ping] - tracks.lon[ping - 1])
    )
    lat = tracks.lat[ping - 1] + share * (tracks.lat[ping] - tracks.lat[ping - 1])
    return ping[
        (coast_distance_km(lon.ravel(), lat.ravel()).reshape(lon.shape) < -INLAND_KM).any(axis=0)
    ]
