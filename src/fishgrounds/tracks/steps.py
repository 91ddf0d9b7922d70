"""Distances and times from one ping to the next."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import KM_PER_DEGREE, Floats

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

MS_PER_HOUR = 3_600_000
SHORTEST_GAP_HOURS, LONGEST_GAP_HOURS = 3.0, 13.0
_GAP_IN_INTERVALS = 2.25  # one missed report is not yet a silence
_NEIGHBOURS = 4
SPEED_BIN_KNOTS, SPEED_BINS = 0.1, 160


def in_hours(milliseconds: pl.Expr) -> pl.Expr:
    """Polars divides by multiplying, which without rounding makes one hour 0.9999999999999999."""
    return (milliseconds / MS_PER_HOUR).round(12)


def speed_bins(knots: Floats) -> NDArray[np.uint8]:
    """The nearest tenth of a knot. The last bin also holds all that is faster, or unknown."""
    return np.fmin(knots * (1 / SPEED_BIN_KNOTS) + 0.5, SPEED_BINS - 1).astype(np.uint8)


@kernel
def degrees_east(start: float, end: float) -> float:
    """From one longitude to another, the short way round."""
    east = end - start
    return east - 360 if east > 180 else east + 360 if east < -180 else east


@kernel
def km_between(lon: Floats, lat: Floats, first: int, second: int) -> float:
    """On a flat map at the pings' mean latitude: within 0.01% of the great circle for steps up to 100 km below 70°."""
    east = degrees_east(lon[first], lon[second]) * np.cos(
        (lat[first] + lat[second]) * (np.pi / 360)
    )
    return KM_PER_DEGREE * np.sqrt(east * east + (lat[second] - lat[first]) ** 2)


@kernel
def measure_steps(starts: Ints, time: Ints, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
    """Hours and km since the vessel's previous ping; zero at its first."""
    hours, km = np.zeros(len(time)), np.zeros(len(time))
    for vessel in range(len(starts) - 1):
        for ping in range(starts[vessel] + 1, starts[vessel + 1]):
            hours[ping] = (time[ping] - time[ping - 1]) / MS_PER_HOUR
            km[ping] = km_between(lon, lat, ping - 1, ping)
    return hours, km


def find_observed(vessel: Ints, hours: Floats, max_gap_hours: float | None) -> Flags:
    """Whether the time before each ping was observed. The limit follows the rate of the reports around it."""
    observed = (hours > 0) & (hours <= (max_gap_hours or SHORTEST_GAP_HOURS))
    if max_gap_hours is None:
        long = np.flatnonzero((hours > SHORTEST_GAP_HOURS) & (hours <= LONGEST_GAP_HOURS))
        around = long[:, None] + np.r_[-_NEIGHBOURS:0, 1 : _NEIGHBOURS + 1]
        inside = around.clip(0, len(hours) - 1)
        usable = (around == inside) & (vessel[inside] == vessel[long, None]) & (hours[inside] > 0)
        ranked = np.sort(np.where(usable, hours[inside], np.nan))
        usual = ranked[np.arange(len(long)), (usable.sum(axis=1) - 1) // 2]
        observed[long] = hours[long] <= _GAP_IN_INTERVALS * usual
    return observed
