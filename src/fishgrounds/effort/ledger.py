"""The ledger: every millisecond of every vessel, by trip, gear, state, day and cell.

Every total is a sum over the ledger, so no hour can be lost or counted twice. Its columns are:

    vessel, trip, gear    places in the tracks' names, trips and gear names
    family                the `Family` as which the time was judged
    state                 a place in STATES
    day, month, in_period from the calendar
    column, row           the cell, which only fishing is cut by
    ms, km                the time spent and the distance covered
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fishgrounds.activity.possible import INLAND_KM
from fishgrounds.effort.allocate import Spans, Split, allocate, whole_steps
from fishgrounds.effort.calendar import Calendar
from fishgrounds.effort.settings import EffortSettings
from fishgrounds.effort.states import FISHING, SEEN_AT_SEA, STATES, States
from fishgrounds.geo.coast import coast_distance_km
from fishgrounds.geo.sphere import wrap_longitude
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags, Ints, in_hours

IS_FISHING = pl.col("state") == FISHING

_SHORTEST_CROSSING_KM = 2.0
_CHECKED_SHARES = np.linspace(0.1, 0.9, 9)  # of the way along a step


@dataclass(frozen=True)
class ZoneSpans:
    """The parts of steps that lie in each zone."""

    spans: Spans
    zone: Ints
    """A place in the zones' names, or their number for a part that lies in none."""


def build_ledger(
    tracks: Tracks,
    state: States,
    family: NDArray[np.int8],
    calendar: Calendar,
    settings: EffortSettings,
) -> pl.DataFrame:
    split_of_state = np.full(len(STATES), Split.BY_PERIOD, np.int8)
    split_of_state[list(SEEN_AT_SEA)] = Split.BY_DAY
    split_of_state[FISHING] = Split.BY_CELL if settings.interval_rule == "shared" else Split.AT_END
    split = split_of_state[state]
    split[_steps_across_land(tracks, split == Split.BY_CELL)] = Split.BY_DAY_IN_LAST_CELL

    spans = whole_steps(tracks, tracks.has_step)
    labels: dict[str, np.ndarray] = {
        "vessel": tracks.vessel,
        "trip": tracks.trip,
        "gear": tracks.gear,
        "family": family,
        "state": state,
    }
    of_spans = {name: values[spans.ping] for name, values in labels.items()}
    return allocate(tracks, spans, of_spans, split[spans.ping], calendar, settings.grid)


def build_zone_ledger(
    tracks: Tracks, state: States, inside: ZoneSpans, calendar: Calendar, settings: EffortSettings
) -> pl.DataFrame:
    """Time at sea by `zone`, vessel, state and day. Zones may overlap, so time may recur."""
    ping = inside.spans.ping
    labels: dict[str, np.ndarray] = {
        "zone": inside.zone,
        "vessel": tracks.vessel[ping],
        "state": state[ping],
    }
    split = np.full(len(ping), Split.BY_DAY, np.int8)
    if settings.interval_rule == "end":
        split[labels["state"] == FISHING] = Split.AT_END
    return allocate(tracks, inside.spans, labels, split, calendar, settings.grid)


def hours_when(condition: pl.Expr) -> pl.Expr:
    return in_hours((pl.col("ms") * condition).sum())


def _steps_across_land(tracks: Tracks, chosen: Flags) -> Ints:
    """Long steps round a headland, whose straight line would put effort ashore."""
    end = np.flatnonzero(chosen & (tracks.km > _SHORTEST_CROSSING_KM))
    start_km = tracks.coast_km[end - 1]
    end_km = tracks.coast_km[end]
    may_reach_land = (start_km > 0) & (end_km > 0) & (tracks.km[end] > start_km + end_km)
    end = end[may_reach_land]

    shares = _CHECKED_SHARES[:, None]
    east = wrap_longitude(tracks.lon[end] - tracks.lon[end - 1])
    lon = wrap_longitude(tracks.lon[end - 1] + shares * east)
    lat = tracks.lat[end - 1] + shares * (tracks.lat[end] - tracks.lat[end - 1])
    coast_km = coast_distance_km(lon.ravel(), lat.ravel()).reshape(lon.shape)
    return end[(coast_km < -INLAND_KM).any(axis=0)]
