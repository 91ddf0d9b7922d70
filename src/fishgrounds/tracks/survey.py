"""A first pass over a fleet, for what must be known of all its vessels before one is judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.clean import clean
from fishgrounds.tracks.gear_table import Family
from fishgrounds.tracks.inland import check_at_sea
from fishgrounds.tracks.motion import Motion, measure_motion
from fishgrounds.tracks.pings import Batch
from fishgrounds.tracks.ports import Ports
from fishgrounds.tracks.read import Positions
from fishgrounds.tracks.rules import TrackRules
from fishgrounds.tracks.steps import SPEED_BINS, speed_bins
from fishgrounds.tracks.stops import find_ports, find_stops
from fishgrounds.tracks.trip_gear import resolve_gear

_SAMPLED_VESSELS = 200
_SAMPLED_PINGS = 7  # of each
_LEAST_PINGS_TO_SAMPLE = 20
_ROWS_PER_DAY_WITHOUT_CLOCK = 4


@dataclass(frozen=True)
class Survey:
    ports: Ports
    speed_hours: Floats
    """Observed hours in each bin of speed, with a row for each family of gear."""
    first_ms: int
    last_ms: int


@dataclass(frozen=True)
class BatchSurvey:
    stops: pl.DataFrame
    sample: pl.DataFrame
    """A few positions of each vessel."""
    speed_hours: Floats
    span_ms: tuple[int, ...]
    """The first and the last time, if there is a ping."""
    pings: int


def survey_batch(batch: Batch, rules: TrackRules) -> BatchSurvey:
    pings, _ = clean(batch)
    motion = measure_motion(pings, rules.max_gap_hours)
    span_ms = (int(motion.time.min()), int(motion.time.max())) if len(motion) else ()
    return BatchSurvey(
        find_stops(motion), _sample(motion), hours_by_family_and_speed(motion), span_ms, len(motion)
    )


def join_surveys(
    parts: Sequence[BatchSurvey],
    positions: Positions,
    listed_ports: pl.DataFrame | None,
    rules: TrackRules,
    source: str,
) -> Survey:
    """Also refuses the faults that show only in the fleet as a whole."""
    times_ms = [time for part in parts for time in part.span_ms]
    if not times_ms:
        raise InputError(f"{source}: every longitude is 181, which in AIS means no position.")
    speed_hours = np.sum([part.speed_hours for part in parts], axis=0)
    mostly_repeats = positions.rows > _ROWS_PER_DAY_WITHOUT_CLOCK * sum(p.pings for p in parts)
    if mostly_repeats and not speed_hours.any() and rules.max_gap_hours is None:
        raise InputError(
            f"{source}: the column {positions.headers['time']!r} seems to hold days without a "
            f"clock. Name the one with the clock, as in {Argument('columns', {'time': 'HEADER'})}."
        )
    if not positions.states_hemisphere:
        sample = pl.concat(part.sample for part in parts).sort(pl.all())
        sample = sample.head(_SAMPLED_PINGS * _SAMPLED_VESSELS)
        check_at_sea(sample["lon"].to_numpy(), sample["lat"].to_numpy(), source)
    ports = find_ports(pl.concat(part.stops for part in parts), listed_ports)
    return Survey(ports, speed_hours.round(6), min(times_ms), max(times_ms))


def hours_by_family_and_speed(motion: Motion) -> Floats:
    family = motion.gear_names.families[resolve_gear(motion, motion.vessel)]
    bins = family.astype(np.intp) * SPEED_BINS + speed_bins(motion.knots)
    hours = np.bincount(bins, motion.hours * motion.observed, len(Family) * SPEED_BINS)
    return hours.astype(float).reshape(len(Family), SPEED_BINS)


def _sample(motion: Motion) -> pl.DataFrame:
    starts = motion.starts
    sizes = np.diff(starts)
    offsets = sizes[:, None] * np.arange(1, _SAMPLED_PINGS + 1) // (_SAMPLED_PINGS + 1)
    pings = (starts[:-1, None] + offsets)[sizes >= _LEAST_PINGS_TO_SAMPLE].ravel()
    return pl.DataFrame(
        {"vessel": motion.names_at(pings), "lon": motion.lon[pings], "lat": motion.lat[pings]}
    )
