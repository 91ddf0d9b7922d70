"""Each vessel's track, reduced to a profile whose size does not depend on the track's length."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fishgrounds.activity.gears.movement import Steps, describe_movement
from fishgrounds.activity.gears.statistics import ratio
from fishgrounds.progress import Progress
from fishgrounds.tracks.fleet import Fleet
from fishgrounds.tracks.gear_table import Family
from fishgrounds.tracks.gears import family_names
from fishgrounds.tracks.guessed_gears import without_guesses
from fishgrounds.tracks.pings import Batch
from fishgrounds.tracks.ports import Ports
from fishgrounds.tracks.prepare import Tracks, load_tracks
from fishgrounds.tracks.rules import TrackRules
from fishgrounds.tracks.steps import Ints

Matrix = NDArray[np.float32]
"""A row for each vessel."""

_SAMPLED_POSITIONS = 256
# Multiples of the golden ratio spread evenly, and never fall into step with a daily routine.
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_SAMPLED_SHARES_OF_TIME = np.arange(1, _SAMPLED_POSITIONS + 1, dtype=float) * _GOLDEN_RATIO % 1


@dataclass(frozen=True)
class Profiles:
    vessels: pl.DataFrame
    """`vessel, named, named_share, hours_observed, hours_at_sea, listed_gear, power_kw`."""
    movement: Matrix
    lon: Matrix
    """With `lat`, a sample of the vessel's positions, evenly over its observed time."""
    lat: Matrix

    def __len__(self) -> int:
        return len(self.vessels)

    def take(self, rows: Ints) -> "Profiles":
        return Profiles(self.vessels[rows], self.movement[rows], self.lon[rows], self.lat[rows])


def profile_fleet(fleet: Fleet, progress: Progress) -> Profiles:
    """In order of name, so that the order of the files never matters."""
    shared = (fleet.survey.ports, fleet.rules)
    report_progress = partial(progress, "Describing tracks")
    parts = list(fleet.workers.map(_profile_batch, fleet.batches, shared, report_progress))
    profiles = Profiles(
        vessels=pl.concat(part.vessels for part in parts),
        movement=np.concatenate([part.movement for part in parts]),
        lon=np.concatenate([part.lon for part in parts]),
        lat=np.concatenate([part.lat for part in parts]),
    )
    parts.clear()
    return profiles.take(profiles.vessels["vessel"].arg_sort().to_numpy())


def _profile_batch(batch: Batch, shared: tuple[Ports, TrackRules]) -> Profiles:
    ports, rules = shared
    # An earlier run's guesses are no licences, and must not be learned from.
    batch = replace(batch, register=without_guesses(batch.register))
    tracks, _ = load_tracks(batch, ports, rules)
    steps = Steps(tracks)
    return Profiles(
        vessels=_list_vessels(tracks, steps),
        movement=describe_movement(tracks, steps).astype(np.float32),
        lon=steps.observed.sample(tracks.lon, _SAMPLED_SHARES_OF_TIME).astype(np.float32),
        lat=steps.observed.sample(tracks.lat, _SAMPLED_SHARES_OF_TIME).astype(np.float32),
    )


def _list_vessels(tracks: Tracks, steps: Steps) -> pl.DataFrame:
    """A vessel whose trips name several families counts as the one that most of its pings have."""
    pings = _pings_by_named_family(tracks)
    listed_family = tracks.gear_names.families[tracks.gear_names.places(tracks.register["gear"])]
    named = np.where(pings.any(axis=1), pings.argmax(axis=1), listed_family)
    return tracks.register.select(
        "vessel",
        named=family_names(named),
        named_share=ratio(pings.max(axis=1), pings.sum(axis=1)),
        hours_observed=steps.observed.hours(),
        hours_at_sea=steps.at_sea.hours(),
        listed_gear=pl.when(pl.Series(listed_family != Family.UNKNOWN)).then("gear"),
        power_kw="power_kw",
    )


def _pings_by_named_family(tracks: Tracks) -> Ints:
    slot = tracks.vessel * len(Family) + tracks.family
    pings = np.bincount(slot, minlength=len(tracks.register) * len(Family))
    pings = pings.reshape(-1, len(Family))
    pings[:, Family.UNKNOWN] = 0
    return pings
