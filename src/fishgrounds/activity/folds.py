"""Splitting labelled tracks, and thinning them."""

from dataclasses import replace

import numpy as np

from fishgrounds.errors import InputError
from fishgrounds.tracks.prepare import Tracks, measure_motion, place_tracks
from fishgrounds.tracks.read import UNLABELLED
from fishgrounds.tracks.steps import Flags, Ints

FOLDS = 5
LEAST_PINGS_OF_EACH = 10


def check_labels(tracks: Tracks) -> None:
    fishing, other = int((tracks.label == 1).sum()), int((tracks.label == 0).sum())
    if min(fishing, other) < LEAST_PINGS_OF_EACH:
        raise InputError(
            f"Training needs at least {LEAST_PINGS_OF_EACH} pings labelled fishing and as many labelled not, and there "
            f"are {fishing:,} and {other:,}. Give a `fishing` column or --labels, and check the labels' time zone."
        )


def labelled_vessels(tracks: Tracks) -> Ints:
    return np.flatnonzero(np.bincount(tracks.vessel[tracks.label != UNLABELLED]))


def assign_folds(tracks: Tracks, folds: int = FOLDS) -> Ints:
    """Each ping's fold. Labelled vessels are dealt out in turn; a lone one is cut into blocks of time."""
    vessels = labelled_vessels(tracks)
    if len(vessels) > 1:
        return np.searchsorted(vessels, tracks.vessel) % min(folds, len(vessels))
    count = np.cumsum(tracks.label != UNLABELLED)
    return np.maximum(count - 1, 0) * folds // count[-1]


def only_labels(tracks: Tracks, kept: Flags) -> Tracks:
    return replace(tracks, label=np.where(kept, tracks.label, np.int8(UNLABELLED)))


def subset(tracks: Tracks, kept: Flags, with_speed: bool = True) -> Tracks:
    """The tracks as they would have been read with only these pings."""
    pings = tracks.keep(kept)
    pings = pings if with_speed else replace(pings, speed=np.full_like(pings.speed, np.nan))
    return place_tracks(measure_motion(pings), tracks.ports)


def first_in_each(tracks: Tracks, minutes: float, phase: float = 0) -> Flags:
    """Each vessel's first ping in every period of that length. `phase` shifts the periods by a share of one."""
    period = (tracks.time / (minutes * 60_000) + phase) // 1
    return (period != np.roll(period, 1)) | (tracks.hours == 0)
