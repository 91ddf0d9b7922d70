"""A fleet's positions, surveyed once as a whole and then worked on in batches of whole vessels."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.geo.coast import coast_distance_km
from fishgrounds.geo.sphere import Floats
from fishgrounds.progress import Progress, silent
from fishgrounds.tables import ReadOptions, Source, describe_source
from fishgrounds.tables.spill import Slice, Spill
from fishgrounds.tracks.clean import Batch, clean, count_rejected
from fishgrounds.tracks.gears import GEAR_KINDS, gear_kinds
from fishgrounds.tracks.ports import Ports, find_ports, find_stops, read_ports
from fishgrounds.tracks.prepare import Tracks, hours_by_gear_and_speed, measure_motion, place_tracks
from fishgrounds.tracks.read import PING, Positions, read_positions
from fishgrounds.tracks.steps import SPEED_BINS, Flags
from fishgrounds.tracks.vessels import read_vessels
from fishgrounds.tracks.workers import Workers

BATCH_PINGS = 400_000
MAX_PINGS_IN_MEMORY = 20_000_000
_SAMPLED_VESSELS = 200


@dataclass(frozen=True)
class TrackRules:
    max_gap_hours: float | None = None
    """Longer silences are unobserved. By default the limit follows the ping rate."""
    min_segment_pings: int = 1
    """Stretches at sea with fewer pings between gaps and ports are set aside. The trawl study used 5."""

    def __post_init__(self) -> None:
        if self.max_gap_hours is not None and not 0 < self.max_gap_hours <= 48:
            raise InputError(
                f"--max-gap is above 0 and at most 48 hours, not {self.max_gap_hours:g}."
            )


@dataclass(frozen=True)
class Survey:
    """What must be known of the whole fleet before any one vessel is judged."""

    ports: Ports
    speed_hours: Floats
    """Observed hours in each bin of speed, with a row for each kind of gear."""
    first_ms: int
    last_ms: int


@dataclass(frozen=True)
class Fleet:
    positions: Positions
    records: Spill
    batches: list[Batch]
    survey: Survey
    rules: TrackRules
    workers: Workers
    vessels: pl.DataFrame
    """From `read_vessels`."""

    def all_tracks(self) -> Tracks:
        """Every vessel at once, for jobs on small data."""
        return self._tracks_of(np.ones(len(self.positions.vessels), bool))

    def labelled_tracks(self, names: pl.Series | None = None) -> Tracks:
        """The named vessels, or else those with a `fishing` value, out of a fleet of any size."""
        if names is None:
            chosen = np.isin(np.arange(len(self.positions.vessels)), list(self.positions.labelled))
        else:
            chosen = self.positions.vessels.is_in(names.implode()).to_numpy()
        if not chosen.any():
            raise InputError(
                "No vessel in the positions has labels. Give a `fishing` column, or --labels with the same ids."
            )
        return self._tracks_of(chosen)

    def _tracks_of(self, chosen: Flags) -> Tracks:
        part = self.records.select(chosen)
        if len(part) > MAX_PINGS_IN_MEMORY:
            raise InputError(
                f"{len(part):,} pings are past this command's limit of {MAX_PINGS_IN_MEMORY:,}. Give fewer vessels."
            )
        (batch,) = _batches(self.positions, self.vessels, [part])
        return load_tracks(batch, self.survey.ports, self.rules)[0]


@contextmanager
def open_fleet(
    source: Source,
    options: ReadOptions,
    *,
    vessels: Source | None = None,
    by: str | None = None,
    ports: Source | None = None,
    rules: TrackRules | None = None,
    workers: Workers | None = None,
    scratch: Path | None = None,
    progress: Progress = silent,
) -> Iterator[Fleet]:
    """Read and survey positions. The scratch copy of the tracks is removed when the block ends."""
    rules, workers = rules or TrackRules(), workers or Workers()
    listed = None if ports is None else read_ports(ports)
    with closing(Spill(PING, scratch, shared=workers.is_cluster)) as spill:
        positions = read_positions(source, options, spill, progress)
        register = read_vessels(vessels, positions.vessels, positions.headers["vessel"], by)
        batches = _batches(positions, register, spill.slices(BATCH_PINGS))
        stops, samples, speed_hours, spans = [], [], np.zeros((len(GEAR_KINDS), SPEED_BINS)), []
        kept = 0
        for found, sample, hours, span, pings in workers.map(
            _survey_batch, batches, rules, partial(progress, "Finding ports")
        ):
            stops.append(found)
            samples.append(sample)
            speed_hours += hours
            spans += span
            kept += pings
        if not spans:
            raise InputError(
                f"{describe_source(source)}: every longitude is 181, which in AIS means no position."
            )
        if not speed_hours.any() and positions.rows > 4 * kept and rules.max_gap_hours is None:
            raise InputError(
                f"{describe_source(source)}: the column {positions.headers['time']!r} seems to hold days without "
                "a clock. Name the one with the clock, as in --column time=HEADER."
            )
        _refuse_swapped(pl.concat(samples), source)
        survey = Survey(
            find_ports(pl.concat(stops), listed), speed_hours.round(6), min(spans), max(spans)
        )
        yield Fleet(positions, spill, batches, survey, rules, workers, register)


def load_tracks(batch: Batch, ports: Ports, rules: TrackRules) -> tuple[Tracks, pl.DataFrame]:
    """A batch's tracks, and the rows set aside on the way."""
    pings, rejected = clean(batch)
    tracks = place_tracks(measure_motion(pings, rules.max_gap_hours), ports)
    if rules.min_segment_pings > 1:
        segment = np.cumsum(~tracks.observed | (tracks.in_port != np.roll(tracks.in_port, 1)))
        short = (np.bincount(segment)[segment] < rules.min_segment_pings) & ~tracks.in_port
        counts = np.bincount(pings.vessel[short], minlength=len(pings.names))
        rejected = pl.concat([rejected, count_rejected(pings.names, counts, "short segment")])
        motion = measure_motion(pings.keep(~short), rules.max_gap_hours)
        unbroken = (tracks.observed & ~np.roll(short, 1))[~short]
        tracks = place_tracks(replace(motion, observed=motion.observed & unbroken), ports)
    return tracks, rejected


def _batches(positions: Positions, register: pl.DataFrame, parts: Iterable[Slice]) -> list[Batch]:
    gears, listed_gears = gear_kinds(positions.gears), gear_kinds(register["gear"])
    return [
        Batch(
            part,
            positions.vessels[part.first : part.stop],
            gears,
            listed_gears[part.first : part.stop],
            positions.counts_to_360,
        )
        for part in parts
    ]


def _survey_batch(
    batch: Batch, rules: TrackRules
) -> tuple[pl.DataFrame, pl.DataFrame, Floats, list[int], int]:
    motion = measure_motion(clean(batch)[0], rules.max_gap_hours)
    sizes = np.diff(motion.starts)
    rows = (motion.starts[:-1, None] + sizes[:, None] * np.arange(1, 8) // 8)[sizes >= 20].ravel()
    sample = pl.DataFrame(
        {
            "vessel": motion.names.gather(motion.vessel[rows]),
            "lon": motion.lon[rows],
            "lat": motion.lat[rows],
        }
    )
    span = [int(motion.time.min()), int(motion.time.max())] if len(motion) else []
    return find_stops(motion), sample, hours_by_gear_and_speed(motion), span, len(motion)


def _refuse_swapped(sample: pl.DataFrame, source: Source) -> None:
    """Below 90 degrees a swap still gives valid numbers, but it may put the whole fleet far inland."""
    sample = sample.sort(pl.all()).head(7 * _SAMPLED_VESSELS)
    lon, lat = sample["lon"].to_numpy(), sample["lat"].to_numpy()
    is_inland = (
        len(lon) and np.abs(lon).max() <= 90 and np.mean(coast_distance_km(lon, lat) < -20) > 0.9
    )
    if is_inland and np.mean(coast_distance_km(lat, lon) > -1) > 0.9:
        raise InputError(
            f"{describe_source(source)}: longitude and latitude look swapped: the vessels are far inland, and at sea "
            "the other way round. Swap the headers, or use --column."
        )
