"""One sitting at the labelling page: the fleet, its labels and the model's latest guess."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from hashlib import sha256
from threading import Lock
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from fishgrounds.activity.labels import with_labels
from fishgrounds.errors import InputError
from fishgrounds.geo import Grid
from fishgrounds.labeller.guess import Guess
from fishgrounds.labeller.store import LabelFile, relabel
from fishgrounds.labeller.trips import Trips
from fishgrounds.language import _
from fishgrounds.report.interactive import base_map
from fishgrounds.report.maps import frame_cells
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.read import UNLABELLED
from fishgrounds.tracks.steps import MS_PER_HOUR

Run = tuple[int, int, int]
"""A first and last ping, counted within their trip, and a label."""

LISTED_AHEAD = 200


class Session:
    """The public methods answer the page's requests, from any thread."""

    def __init__(self, tracks: Tracks, file: LabelFile, timezone: str) -> None:
        self.file, self.trips, self._tracks, self._zone = (
            file,
            Trips.of(tracks),
            tracks,
            ZoneInfo(timezone),
        )
        self._labels = np.full(len(tracks), UNLABELLED, np.int8)
        self._labelled = np.zeros(len(self.trips), int)
        self._lock, self._training = Lock(), Lock()
        with file.locked():
            self._read_labels()
        self._guess = Guess.without_labels(tracks)
        self._first_hours = self._hours_before = self._guess.hours
        with suppress(InputError):  # too few labels so far
            self._guess = Guess.from_labels(replace(tracks, label=self._labels))
        self._reorder(None)
        for trip in self._order[:1].tolist():
            self.trip(trip)  # loads the shoreline now, so that the page opens at once

    def fleet(self) -> dict[str, Any]:
        with self._up_to_date():
            return self._fleet()

    def trip(self, trip: int) -> dict[str, Any]:
        tracks, pings = self._tracks, self.trips.pings(trip)
        view = frame_cells(tracks.lon[pings], tracks.lat[pings], Grid(0.001), least_margin=0.01)
        track = {
            "id": trip,
            "vessel": self._vessel(trip),
            "zone": f"UTC{self._departure(trip).isoformat()[-6:]}".removesuffix("+00:00"),
            "time": (tracks.time[pings] + self._offset_ms(trip)).tolist(),
            "lon": view.unwrap(tracks.lon[pings]).round(5).tolist(),
            "lat": tracks.lat[pings].round(5).tolist(),
            "knots": pl.Series(tracks.knots[pings], dtype=pl.Float64)
            .round(2)
            .fill_nan(None)
            .to_list(),
            "observed": tracks.observed[pings].astype(int).tolist(),
            "base": base_map(view),
        }
        with self._up_to_date():
            guess = {"guess": self._guess.fishing[pings].astype(int).tolist()}
            return (
                track
                | guess
                | {"isUnjudged": bool(self._guess.unjudged[pings].any())}
                | self._state(trip)
            )

    def change(self, trip: int, runs: Sequence[Run], revision: str) -> dict[str, Any]:
        """Save `runs`, which follow one another, unless the trip's labels are no longer those that the page showed."""
        first, last, label = np.array(runs).T
        follows_on = (first[1:] == last[:-1] + 1).all() and (first <= last).all()
        if not (
            follows_on
            and first[0] >= 0
            and last[-1] < self.trips.sizes[trip]
            and set(label) <= {0, 1, UNLABELLED}
        ):
            raise InputError(
                "Runs must follow one another within the trip, with labels of 1, 0 or -1."
            )
        start, labels = (
            self.trips.first[trip] + first[0],
            np.repeat(label, last + 1 - first).astype(np.int8),
        )
        with self._up_to_date():
            if revision != self._revision(trip):
                conflict = _(
                    "This trip was changed elsewhere, so your last action was not saved. Check it again."
                )
                return self._state(trip) | {"conflict": conflict}
            self.file.save(relabel(self.file.rows, self._tracks, start, labels))
            self._labels[start : start + len(labels)] = labels
            self._labelled[trip] = (self._labels[self.trips.pings(trip)] != UNLABELLED).sum()
            return self._state(trip)

    def retrain(self, open_trip: int | None = None) -> dict[str, Any]:
        """Labels can still be saved while it runs."""
        with self._training:
            with self._up_to_date():
                labelled = replace(self._tracks, label=self._labels.copy())
            try:
                guess = Guess.from_labels(labelled)
            except InputError:
                raise InputError(
                    _("Training needs more labels at sea, of both fishing and not fishing.")
                ) from None
            with self._up_to_date():
                self._hours_before, self._guess = self._guess.hours, guess
                self._reorder(open_trip)
                return self._fleet()

    @contextmanager
    def _up_to_date(self) -> Iterator[None]:
        with self._lock, self.file.locked() as has_changed:
            if has_changed:
                self._read_labels()
            yield

    def _read_labels(self) -> None:
        self._labels = with_labels(self._tracks, self.file.rows).label.copy()
        self._labelled = self.trips.total(self._labels != UNLABELLED)

    def _reorder(self, open_trip: int | None) -> None:
        """What has been started goes first, so that the trips after the open one are the least sure."""
        done = self._labelled == self.trips.sizes
        ranked = self.trips.by_doubt(self._tracks, self._guess.doubt, done)
        stage = np.where(ranked == open_trip, 0, np.where(self._labelled[ranked] > 0, 1, 2))
        self._order = np.r_[np.flatnonzero(done), ranked[np.argsort(stage, kind="stable")]]

    def _state(self, trip: int) -> dict[str, Any]:
        labels = self._labels[self.trips.pings(trip)].tolist()
        return {"labels": labels, "revision": self._revision(trip), "fleet": self._fleet()}

    def _revision(self, trip: int) -> str:
        return sha256(self._labels[self.trips.pings(trip)].tobytes()).hexdigest()

    def _fleet(self) -> dict[str, Any]:
        done, scores, time = (
            self._labelled == self.trips.sizes,
            self._guess.scores,
            self._tracks.time,
        )
        is_new = self._labelled[self._order] == 0
        listed = self._order[~is_new | (is_new.cumsum() <= LISTED_AHEAD)]
        return {
            "file": self.file.path.name,
            "count": len(self.trips),
            "done": int(done.sum()),
            "trips": [
                {
                    "id": trip,
                    "vessel": self._vessel(trip),
                    "start": int(time[self.trips.first[trip]]) + self._offset_ms(trip),
                    "hours": (time[self.trips.last[trip]] - time[self.trips.first[trip]])
                    / MS_PER_HOUR,
                    "state": "done" if done[trip] else "begun" if self._labelled[trip] else "new",
                }
                for trip in listed.tolist()
            ],
            "hours": {
                "now": self._guess.hours,
                "before": self._hours_before,
                "first": self._first_hours,
            },
            "training": None
            if scores is None
            else {"accuracy": scores.get("accuracy"), "hoursError": scores.get("effort_error")},
        }

    def _vessel(self, trip: int) -> str:
        return self._tracks.names[int(self._tracks.vessel[self.trips.first[trip]])]

    def _departure(self, trip: int) -> datetime:
        return datetime.fromtimestamp(self._tracks.time[self.trips.first[trip]] / 1000, self._zone)

    def _offset_ms(self, trip: int) -> int:
        """A trip keeps the clock that it left with, so its timeline never runs backwards."""
        return (self._departure(trip).utcoffset() or timedelta()) // timedelta(milliseconds=1)
