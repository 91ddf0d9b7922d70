"""Putting a batch's pings in order, and setting aside repeats and positions that the vessel cannot have reached."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import KM_PER_DEGREE, KM_PER_NAUTICAL_MILE, Floats
from fishgrounds.tables.spill import Slice, order_of
from fishgrounds.tracks.gears import UNNAMED
from fishgrounds.tracks.read import OUT_OF_RANGE, REJECTED, UNITS_PER_DEGREE
from fishgrounds.tracks.steps import MS_PER_HOUR, Flags, Ints, km_between

MAX_KNOTS, MAX_KNOTS_AFTER_AN_HOUR = 40.0, 22.0
SHARED_ID = "id shared with another vessel"

_SLACK_KM = 0.5  # position error, and times rounded to the minute
_KM_PER_MS = MAX_KNOTS_AFTER_AN_HOUR * KM_PER_NAUTICAL_MILE / MS_PER_HOUR
_LOOKBACK = 32
_PINGS_OF_A_TRACK = 4
_REASONS = (
    OUT_OF_RANGE,
    "duplicate",
    "second position at the same time",
    "impossible jump",
    SHARED_ID,
)
_KEPT, _NO_LONGITUDE, _DUPLICATE, _SAME_TIME, _JUMP, _SHARED = range(6)


@dataclass(frozen=True)
class Batch:
    """Whole vessels, with all that a worker needs to clean them."""

    pings: Slice
    vessels: pl.Series
    gears: NDArray[np.int8]
    """The kind of each gear that the pings name."""
    listed_gears: NDArray[np.int8]
    """The kind of each vessel's gear in the vessel file, for pings that name none."""
    counts_to_360: bool


@dataclass(frozen=True)
class Pings:
    """Clean pings, by vessel and then by time."""

    names: pl.Series
    starts: Ints
    """The first ping of each named vessel, and then the number of pings."""
    vessel: Ints
    time: Ints
    """Milliseconds since 1970."""
    lon: Floats
    lat: Floats
    speed: NDArray[np.float32]
    gear: NDArray[np.int8]
    """One of GEAR_KINDS."""
    label: NDArray[np.int8]

    def __len__(self) -> int:
        return len(self.time)

    def keep(self, kept: Flags) -> "Pings":
        if kept.all():
            return Pings(**{name: getattr(self, name) for name in Pings.__dataclass_fields__})
        columns = {name: getattr(self, name)[kept] for name in list(Pings.__dataclass_fields__)[2:]}
        return Pings(self.names, _starts(columns["vessel"], len(self.names)), **columns)


def clean(batch: Batch) -> tuple[Pings, pl.DataFrame]:
    """The pings to use, and a count of the others by vessel and reason."""
    pings, at_181 = _in_order(batch)
    fault = np.where(at_181 & (not batch.counts_to_360), np.int8(_NO_LONGITUDE), np.int8(_KEPT))
    repeats = (
        np.flatnonzero(
            (pings.time[1:] == pings.time[:-1]) & (pings.vessel[1:] == pings.vessel[:-1])
        )
        + 1
    )
    fault[
        repeats[
            (pings.lon[repeats] == pings.lon[repeats - 1])
            & (pings.lat[repeats] == pings.lat[repeats - 1])
        ]
    ] = _DUPLICATE
    _keep_longest_track(pings.starts, pings.time, pings.lon, pings.lat, fault)
    faulty = np.flatnonzero(fault)
    _name_second_tracks(faulty, pings.vessel, pings.time, pings.lon, pings.lat, fault)
    reasons = {
        "vessel": pings.names.gather(pings.vessel[faulty]),
        "reason": pl.Series(_REASONS).gather(fault[faulty] - 1),
    }
    rejected = pl.DataFrame(reasons).group_by("vessel", "reason").len("rows").cast(REJECTED)
    return pings.keep(fault == _KEPT), rejected


def count_rejected(vessels: pl.Series, counts: Ints, reason: str) -> pl.DataFrame:
    table = pl.DataFrame({"vessel": vessels, "reason": reason, "rows": counts}, REJECTED)
    return table.filter(pl.col("rows") > 0)


def _starts(vessel: Ints, vessels: int) -> Ints:
    return np.searchsorted(vessel, np.arange(vessels + 1))


def _in_order(batch: Batch) -> tuple[Pings, Flags]:
    records = batch.pings.load()
    rank = batch.vessels.rank("ordinal").to_numpy().astype(np.int64) - 1
    vessel = rank[records["vessel"] - batch.pings.first]
    key = vessel << 43 | records["time"]
    order = order_of(vessel)  # enough for a file in time order, as most are
    if ((in_order := key[order])[1:] < in_order[:-1]).any():
        order = np.argsort(key)
    key = key[order]
    # Rows at one instant go by their values, so that the order in the file never matters.
    same = key[1:] == key[:-1]
    tied = np.flatnonzero(np.r_[same, False] | np.r_[False, same])
    ties = records.take(order[tied])
    values = (
        batch.gears[ties["gear"]],
        ties["course"],
        ties["speed"],
        -ties["label"],
        ties["lat"],
        ties["lon"],
        key[tied],
    )
    order[tied] = order[tied][np.lexsort(values)]
    records, vessel = records.take(order), key >> 43
    lon, lat = records["lon"] / UNITS_PER_DEGREE, records["lat"] / UNITS_PER_DEGREE
    time, speed, label, at_181 = (
        records[name].copy() for name in ("time", "speed", "label", "at_181")
    )
    gear = batch.gears[records["gear"]]
    if batch.listed_gears.any():
        gear = np.where(
            gear == UNNAMED, batch.listed_gears[records["vessel"] - batch.pings.first], gear
        )
    return Pings(
        batch.vessels.sort(), _starts(vessel, len(rank)), vessel, time, lon, lat, speed, gear, label
    ), at_181


@kernel
def _can_reach(time: Ints, lon: Floats, lat: Floats, earlier: int, later: int) -> bool:
    hours = (time[later] - time[earlier]) / MS_PER_HOUR
    miles = MAX_KNOTS * min(hours, 1) + MAX_KNOTS_AFTER_AN_HOUR * max(hours - 1, 0)
    return km_between(lon, lat, earlier, later) <= _SLACK_KM + miles * KM_PER_NAUTICAL_MILE


@kernel
def _keep_longest_track(
    starts: Ints, time: Ints, lon: Floats, lat: Floats, fault: NDArray[np.int8]
) -> None:
    """Keep each vessel's longest sequence of pings in which every step is possible.

    Unlike a check against the previous ping, this is right when the first ping is the wrong one.
    """
    length, previous = np.zeros(len(time), np.int32), np.empty(len(time), np.int64)
    best = np.empty(len(time), np.int64)  # where the longest sequence so far ends
    for vessel in range(len(starts) - 1):
        first, stop = starts[vessel], starts[vessel + 1]
        is_plain = True
        for ping in range(first + 1, stop):
            at_most_km = KM_PER_DEGREE * (
                abs(lon[ping] - lon[ping - 1]) + abs(lat[ping] - lat[ping - 1])
            )
            is_plain &= at_most_km < (time[ping] - time[ping - 1]) * _KM_PER_MS
        if is_plain:  # as nearly every track is
            continue
        for ping in range(first, stop):
            link, longest, back = -1, 0, 1
            while (
                fault[ping] == _KEPT
                and ping - back >= first
                and length[best[ping - back]] > longest
            ):
                other = ping - back if back <= _LOOKBACK else best[ping - back]
                if (
                    length[other] > longest
                    and time[other] < time[ping]
                    and _can_reach(time, lon, lat, other, ping)
                ):
                    link, longest = other, length[other]
                back += 1 if back < _LOOKBACK else back // 8  # ever longer strides bound the work
            previous[ping], length[ping] = link, longest + 1 if fault[ping] == _KEPT else 0
            best[ping] = (
                ping if ping == first or length[ping] > length[best[ping - 1]] else best[ping - 1]
            )
        on_track = best[stop - 1] if stop > first else -1
        for ping in range(stop - 1, first - 1, -1):
            if ping == on_track:
                on_track = previous[ping]
            elif fault[ping] == _KEPT:
                twin = (
                    ping - 1
                    if ping > first and time[ping - 1] == time[ping]
                    else min(ping + 1, stop - 1)
                )
                is_twin = (
                    twin != ping
                    and time[twin] == time[ping]
                    and km_between(lon, lat, twin, ping) < 2
                )
                fault[ping] = _SAME_TIME if is_twin else _JUMP


@kernel
def _name_second_tracks(
    faulty: Ints, vessel: Ints, time: Ints, lon: Floats, lat: Floats, fault: NDArray[np.int8]
) -> None:
    """Jumps that follow one another like a track of their own come from another vessel."""
    latest, run = np.zeros(_PINGS_OF_A_TRACK, np.int64), 0
    for ping in faulty:
        if fault[ping] != _JUMP:
            continue
        last = latest[(run - 1) % _PINGS_OF_A_TRACK]
        follows = vessel[last] == vessel[ping] and time[ping] - time[last] < 26 * MS_PER_HOUR
        if not (follows and _can_reach(time, lon, lat, last, ping)):
            run = 0
        latest[run % _PINGS_OF_A_TRACK] = ping
        run += 1
        if run >= _PINGS_OF_A_TRACK:
            for member in latest:
                fault[member] = _SHARED
