"""Splitting labelled tracks into folds, and thinning them."""

from dataclasses import replace

import numpy as np

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.tracks.prepare import NO_TRIP, Tracks
from fishgrounds.tracks.read import UNLABELLED
from fishgrounds.tracks.steps import MS_PER_MINUTE, Flags, Ints

FOLDS = 5
LEAST_PINGS_OF_EACH = 10


def check_labels(tracks: Tracks) -> None:
    fishing = int((tracks.label == 1).sum())
    other = int((tracks.label == 0).sum())
    if min(fishing, other) < LEAST_PINGS_OF_EACH:
        raise InputError(
            f"Training needs at least {LEAST_PINGS_OF_EACH} pings labelled fishing and as many "
            f"labelled not, and there are {fishing:,} and {other:,}. Give a `fishing` column or "
            f"{Argument('labels')}, and check the labels' time zone."
        )


def labelled_vessels(tracks: Tracks) -> Ints:
    return np.unique(tracks.vessel[tracks.label != UNLABELLED])


def labelled_trips(tracks: Tracks) -> Ints:
    return np.unique(tracks.trip[(tracks.label != UNLABELLED) & (tracks.trip != NO_TRIP)])


def only_labelled_vessels(tracks: Tracks) -> Tracks:
    has_labels = tracks.sum_by_vessel(tracks.label != UNLABELLED) > 0
    labelled, _ = tracks.of_vessels(has_labels)
    return labelled


def assign_folds(tracks: Tracks, folds: int = FOLDS) -> Ints:
    """Each ping's fold. Labelled vessels are dealt out in turn.

    A lone vessel's trips are dealt out instead, and a lone trip is cut into blocks of time.
    """
    vessels = labelled_vessels(tracks)
    if len(vessels) > 1:
        return np.searchsorted(vessels, tracks.vessel) % min(folds, len(vessels))
    trips = labelled_trips(tracks)
    if len(trips) > 1:
        latest_trip = np.maximum.accumulate(tracks.trip)  # time in port goes with the trip before
        return np.searchsorted(trips, latest_trip) % min(folds, len(trips))
    labelled_so_far = np.cumsum(tracks.label != UNLABELLED)
    return np.maximum(labelled_so_far - 1, 0) * folds // labelled_so_far[-1]


def only_labels(tracks: Tracks, kept: Flags) -> Tracks:
    return replace(tracks, label=np.where(kept, tracks.label, np.int8(UNLABELLED)))


def first_in_each_period(tracks: Tracks, minutes: float, phase: float = 0) -> Flags:
    """Each vessel's first ping in every period. `phase` shifts the periods by a share of one."""
    period = (tracks.time / (minutes * MS_PER_MINUTE) + phase) // 1
    return (period != np.roll(period, 1)) | ~tracks.has_step
