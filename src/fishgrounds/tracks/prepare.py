"""Clean pings with all that activity and effort need to know about each."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fishgrounds.compiled import kernel
from fishgrounds.geo.coast import coast_distance_km
from fishgrounds.geo.sphere import KM_PER_NAUTICAL_MILE, Floats
from fishgrounds.tracks.clean import Pings
from fishgrounds.tracks.gears import GEAR_KINDS
from fishgrounds.tracks.ports import Ports
from fishgrounds.tracks.runs import find_runs, mark_runs, sum_runs
from fishgrounds.tracks.steps import (
    SPEED_BINS,
    Flags,
    Ints,
    find_observed,
    km_between,
    measure_steps,
    speed_bins,
)

NO_TRIP = -1
_CALL_HOURS, _MOORED_KNOTS = 0.5, 0.5
_SAME_BERTH_KM = 5.0
_SPEED_BASELINE_MS = 55_000  # over less time, position error swamps the distance covered


@dataclass(frozen=True)
class Motion(Pings):
    """Each array describes the step that ends at the ping."""

    hours: Floats
    km: Floats
    observed: Flags
    """False at a vessel's first ping and after a silence."""
    implied: Floats
    """Knots over the ground between positions."""
    knots: Floats
    """The reported speed where there is a credible one, else the implied one. NaN for a lone ping with neither."""
    misreports_speed: Flags
    """Per vessel: whether its reported speeds were dropped for contradicting its positions."""


@dataclass(frozen=True)
class Tracks(Motion):
    coast_km: Floats
    port: Ints
    """The row in `ports.places` where the vessel is calling, or -1 at sea."""
    ports: Ports

    @cached_property
    def in_port(self) -> Flags:
        return self.port >= 0

    @cached_property
    def stays_in_port(self) -> Flags:
        """Whether the whole step was spent in port. A silence that ends at the berth where it began was."""
        return (
            self.in_port & np.roll(self.in_port, 1) & (self.hours > 0) & (self.km <= _SAME_BERTH_KM)
        )

    @cached_property
    def trip_ends(self) -> tuple[Ints, Ints]:
        """The first and last ping at sea of each trip."""
        return find_runs(~self.in_port, self.hours > 0)

    @cached_property
    def trip_bounds(self) -> tuple[Ints, Ints]:
        """Each trip's last ping in one port and first in the next, or else the ends of the track."""
        first, last = self.trip_ends
        return first - (self.hours[first] > 0), last + (np.r_[self.hours, 0][last + 1] > 0)

    @cached_property
    def trip(self) -> Ints:
        """The place in `trip_ends` of the trip that each step belongs to. The step into port is its last."""
        first, _ = self.trip_ends
        number = np.repeat(np.arange(-1, len(first)), np.diff(np.r_[0, first, len(self)]))
        return np.where(
            ~self.in_port | (~np.roll(self.in_port, 1) & (self.hours > 0)), number, NO_TRIP
        )

    def times(self, rows: Ints | slice = slice(None)) -> pl.Series:
        return to_datetimes(self.time[rows])


def to_datetimes(milliseconds: Ints) -> pl.Series:
    return pl.Series(milliseconds * 1000).cast(pl.Datetime("us", "UTC"))


def measure_motion(pings: Pings, max_gap_hours: float | None = None) -> Motion:
    hours, km = measure_steps(pings.starts, pings.time, pings.lon, pings.lat)
    observed = find_observed(pings.vessel, hours, max_gap_hours)
    implied = _implied_knots(pings.time, pings.lon, pings.lat, hours, km, observed)
    misreports = _misreports_speed(pings.starts, hours, implied, pings.speed)
    speed = (
        np.where(misreports[pings.vessel], np.float32("nan"), pings.speed)
        if misreports.any()
        else pings.speed
    )
    knots = np.where(np.isnan(speed), implied, speed)
    columns = _columns(replace(pings, speed=speed), Pings)
    return Motion(
        **columns,
        hours=hours,
        km=km,
        observed=observed,
        implied=implied,
        knots=knots,
        misreports_speed=misreports,
    )


def place_tracks(motion: Motion, ports: Ports) -> Tracks:
    coast_km = coast_distance_km(motion.lon, motion.lat)
    return Tracks(
        **_columns(motion, Motion), coast_km=coast_km, port=_port_calls(motion, ports), ports=ports
    )


def hours_by_gear_and_speed(motion: Motion) -> Floats:
    bins = motion.gear.astype(np.intp) * SPEED_BINS + speed_bins(motion.knots)
    hours = np.bincount(bins, motion.hours * motion.observed, len(GEAR_KINDS) * SPEED_BINS)
    return hours.astype(float).reshape(-1, SPEED_BINS)


def _columns(pings: Pings, kind: type[Pings]) -> dict[str, Any]:
    return {field.name: getattr(pings, field.name) for field in fields(kind)}


def _port_calls(motion: Motion, ports: Ports) -> Ints:
    """Passing a found port is not a call. Lying still there is, and so is a silence or the end of the track."""
    place = ports.locate(motion.lon, motion.lat)
    first, last = find_runs(place >= 0, motion.hours > 0)
    still_hours = sum_runs(np.where(motion.knots < _MOORED_KNOTS, motion.hours, 0), first, last)
    silences = sum_runs(~motion.observed, first, last) + ~np.r_[motion.observed, False][last + 1]
    calls = (still_hours >= _CALL_HOURS) | (silences > 0)
    listed = np.r_[ports.places["listed"].to_numpy(), False][place]
    return np.where(mark_runs(first[calls], last[calls], len(motion)) | listed, place, -1)


@kernel
def _implied_knots(
    time: Ints, lon: Floats, lat: Floats, hours: Floats, km: Floats, observed: Flags
) -> Floats:
    knots = np.full(len(time), np.nan)
    origin = 0
    for ping in range(len(time)):
        if not observed[ping]:
            origin = ping
            continue
        while time[ping] - time[origin + 1] >= _SPEED_BASELINE_MS:
            origin += 1
        distance = km[ping] if origin == ping - 1 else km_between(lon, lat, origin, ping)
        knots[ping] = (
            distance
            / KM_PER_NAUTICAL_MILE
            / hours[ping]
            * (time[ping] - time[ping - 1])
            / (time[ping] - time[origin])
        )
        if not observed[
            ping - 1
        ]:  # the first ping after a silence has only the step ahead to go by
            knots[ping - 1] = knots[ping]
    return knots


@kernel
def _misreports_speed(
    starts: Ints, hours: Floats, implied: Floats, speed: NDArray[np.float32]
) -> Flags:
    """Catch speeds in km/h, m/s or tenths, and logs stuck at zero, on steps where the vessel was plainly under way."""
    misreports = np.zeros(len(starts) - 1, np.bool_)
    for vessel in range(len(misreports)):
        compared, too_high, too_low = 0, 0, 0
        for ping in range(starts[vessel] + 1, starts[vessel + 1]):
            steady = abs(implied[ping] - implied[ping - 1]) < 0.15 * implied[ping]
            if steady and implied[ping] > 2 and hours[ping] < 2.5 and not np.isnan(speed[ping]):
                compared += 1
                too_high += speed[ping] > 1.6 * implied[ping]
                too_low += speed[ping] < 0.62 * implied[ping]
        misreports[vessel] = compared >= 20 and max(too_high, too_low) > 0.75 * compared
    return misreports
