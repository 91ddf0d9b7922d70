"""One sitting at the labelling page: the fleet, its labels and the model's latest guess."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import sha256
from threading import Lock
from typing import Any

import numpy as np
import polars as pl

from fishgrounds.activity.labels import with_labels
from fishgrounds.errors import InputError
from fishgrounds.labeller.guess import Guess
from fishgrounds.labeller.intervals import Labels, relabel
from fishgrounds.labeller.store import LabelFile
from fishgrounds.labeller.trips import Trips
from fishgrounds.language import _
from fishgrounds.report.track import track_json, utc_offset_ms
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.read import UNLABELLED
from fishgrounds.tracks.steps import MS_PER_HOUR, Flags

Run = tuple[int, int, int]
"""A first and last ping, counted within their trip, and a label."""

MAX_LISTED_NEW_TRIPS = 200


class Session:
    """The public methods answer the page's requests, from any thread, with its JSON."""

    def __init__(self, tracks: Tracks, file: LabelFile, timezone: str) -> None:
        self.file = file
        self.trips = Trips.of(tracks)
        self._tracks = tracks
        self._timezone = timezone
        self._state_lock = Lock()
        self._training_lock = Lock()

        file.refresh()
        self._take_labels_from_file()
        self._guess = Guess.without_labels(tracks)
        self._hours_without_labels = self._guess.hours
        self._hours_of_last_model = self._guess.hours
        self._labels_at_training = self._labels.copy()
        with suppress(InputError):  # too few labels so far
            self._guess = Guess.from_labels(replace(tracks, label=self._labels_at_training))
        self._reorder(open_trip=None)
        self.trip(int(self._order[0]))  # loads the shoreline now, so that the page opens at once

    def fleet(self) -> dict[str, Any]:
        """The list of trips, and what training found."""
        with self._up_to_date():
            return self._fleet()

    def trip(self, trip: int) -> dict[str, Any]:
        """A trip's track, guess and labels."""
        pings = self.trips.pings(trip)
        names = ("time", "lon", "lat", "knots", "observed")
        rows = pl.DataFrame({name: getattr(self._tracks, name)[pings] for name in names})
        track = track_json(rows, self._timezone)
        with self._up_to_date():
            return {
                "id": trip,
                "vessel": self._vessel(trip),
                "guess": self._guess.fishing[pings].astype(int).tolist(),
                "isUnjudged": bool(self._guess.unjudged[pings].any()),
                **track,
                **self._labels_and_fleet(trip),
            }

    def change(self, trip: int, runs: Sequence[Run], revision: str) -> dict[str, Any]:
        """Save `runs`, unless the trip's labels are no longer the `revision` that the page saw."""
        first_in_trip, labels = _labels_of_runs(runs, self.trips.sizes[trip])
        first = self.trips.first[trip] + first_in_trip
        with self.file.locked(), self._up_to_date():
            if revision != self._revision(trip):
                conflict = _("This trip was changed elsewhere, and is now shown as it was saved.")
                return self._labels_and_fleet(trip) | {"conflict": conflict}
            self.file.save(relabel(self.file.rows, self._tracks, first, labels))
            self._labels[first : first + len(labels)] = labels
            self._labelled_pings[trip] = (self._labels_of(trip) != UNLABELLED).sum()
            return self._labels_and_fleet(trip)

    def retrain(self, open_trip: int | None = None) -> dict[str, Any]:
        """Renew the guess and the order of the trips. Labels can be saved meanwhile."""
        with self._training_lock:
            with self._up_to_date():
                labels = self._labels.copy()
            try:
                guess = Guess.from_labels(replace(self._tracks, label=labels))
            except InputError:
                advice = _("Training needs more labels at sea, of both fishing and not fishing.")
                raise InputError(advice) from None
            with self._up_to_date():
                self._hours_of_last_model = self._guess.hours
                self._labels_at_training = labels
                self._guess = guess
                self._reorder(open_trip)
                return self._fleet()

    @contextmanager
    def _up_to_date(self) -> Iterator[None]:
        """Keep other threads out, and take in what other programs have saved."""
        with self._state_lock:
            try:
                has_changed = self.file.refresh()
            except InputError as error:
                advice = _("The labels file was changed, and can no longer be read.")
                raise InputError(f"{advice} {error}") from error
            if has_changed:
                self._take_labels_from_file()
            yield

    def _take_labels_from_file(self) -> None:
        self._labels = with_labels(self._tracks, self.file.rows).label.copy()
        self._labelled_pings = self.trips.total(self._labels != UNLABELLED)

    @property
    def _is_done(self) -> Flags:
        return self._labelled_pings == self.trips.sizes

    def _reorder(self, open_trip: int | None) -> None:
        """Trips that are done, the open one, those begun, and then the rest, least sure first."""
        ranked = self.trips.by_doubt(self._tracks, self._guess.doubt, self._is_done)
        is_open = ranked == open_trip
        is_begun = self._labelled_pings[ranked] > 0
        groups = [
            np.flatnonzero(self._is_done),
            ranked[is_open],
            ranked[~is_open & is_begun],
            ranked[~is_open & ~is_begun],
        ]
        self._order = np.concatenate(groups)

    def _labels_of(self, trip: int) -> Labels:
        return self._labels[self.trips.pings(trip)]

    def _revision(self, trip: int) -> str:
        return sha256(self._labels_of(trip).tobytes()).hexdigest()

    def _vessel(self, trip: int) -> str:
        return self._tracks.names[int(self._tracks.vessel[self.trips.first[trip]])]

    def _labels_and_fleet(self, trip: int) -> dict[str, Any]:
        return {
            "labels": self._labels_of(trip).tolist(),
            "revision": self._revision(trip),
            "fleet": self._fleet(),
        }

    def _fleet(self) -> dict[str, Any]:
        is_done = self._is_done
        is_new = self._labelled_pings[self._order] == 0
        is_listed = ~is_new | (is_new.cumsum() <= MAX_LISTED_NEW_TRIPS)
        listed = self._order[is_listed].tolist()
        return {
            "file": self.file.path.name,
            "count": len(self.trips),
            "done": int(is_done.sum()),
            "trips": [self._list_entry(trip, is_done[trip]) for trip in listed],
            "hours": {
                "now": self._guess.hours,
                "before": self._hours_of_last_model,
                "first": self._hours_without_labels,
            },
            "training": self._training(),
        }

    def _list_entry(self, trip: int, is_done: bool) -> dict[str, Any]:
        start_ms = int(self._tracks.time[self.trips.first[trip]])
        end_ms = int(self._tracks.time[self.trips.last[trip]])
        if is_done:
            state = "done"
        elif self._labelled_pings[trip]:
            state = "begun"
        else:
            state = "new"
        return {
            "id": trip,
            "vessel": self._vessel(trip),
            "start": start_ms + utc_offset_ms(start_ms, self._timezone),
            "hours": (end_ms - start_ms) / MS_PER_HOUR,
            "state": state,
        }

    def _training(self) -> dict[str, Any] | None:
        scores = self._guess.scores
        if scores is None:
            return None
        return {
            "accuracy": scores.get("accuracy"),
            "hoursError": scores.get("effort_error"),
            "isCurrent": np.array_equal(self._labels, self._labels_at_training),
        }


def _labels_of_runs(runs: Sequence[Run], trip_size: int) -> tuple[int, Labels]:
    """The first ping that the runs cover, and a label for each ping from there to their end."""
    first, last, label = np.array(runs).T
    are_consecutive = (first <= last).all() and (first[1:] == last[:-1] + 1).all()
    are_within_trip = first[0] >= 0 and last[-1] < trip_size
    are_labels = set(label) <= {0, 1, UNLABELLED}
    if not (are_consecutive and are_within_trip and are_labels):
        raise InputError("Runs must follow one another within the trip, with labels of 1, 0 or -1.")
    return first[0], np.repeat(label, last + 1 - first).astype(np.int8)
