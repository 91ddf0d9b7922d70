"""The trips that the page offers, and their order."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.runs import sum_runs
from fishgrounds.tracks.steps import Flags, Ints

MAX_TRIP_PINGS = 30_000
# Added to each trip's length, so that a few odd pings do not outrank a doubtful week.
_ADDED_HOURS = 6.0


@dataclass(frozen=True)
class Trips:
    """Each trip's first and last ping at sea."""

    first: Ints
    last: Ints

    @classmethod
    def of(cls, tracks: Tracks) -> Self:
        """The trips of two pings or more. One too long for a page comes in equal parts."""
        first, last = tracks.trip_ends
        has_steps = last > first
        return cls(first[has_steps], last[has_steps])._in_parts()

    def __len__(self) -> int:
        return len(self.first)

    @property
    def sizes(self) -> Ints:
        return self.last + 1 - self.first

    def pings(self, trip: int) -> slice:
        return slice(int(self.first[trip]), int(self.last[trip]) + 1)

    def total(self, values: np.ndarray) -> np.ndarray:
        """For each trip, the sum over its pings."""
        return sum_runs(values, self.first, self.last)

    def by_doubt(self, tracks: Tracks, doubt: Floats, done: Flags) -> Ints:
        """The trips not yet done, least sure first.

        No vessel gets another turn until all have had as many. Trips that are done count as turns.
        """
        doubtful_hours = self.total(doubt * tracks.observed_hours)
        hours = self.total(tracks.observed_hours)
        trips = pl.DataFrame(
            {
                "trip": np.arange(len(self)),
                "vessel": tracks.vessel[self.first],
                "done": done,
                "doubt": doubtful_hours / (hours + _ADDED_HOURS),
            }
        )
        ranked = trips.sort("done", "doubt", descending=True, maintain_order=True)
        with_turns = ranked.with_columns(turn=pl.int_range(pl.len()).over("vessel"))
        waiting = with_turns.filter(~pl.col("done"))
        return waiting.sort("turn", maintain_order=True)["trip"].to_numpy()

    def _in_parts(self) -> Self:
        part_counts = np.ceil(self.sizes / MAX_TRIP_PINGS).astype(int)
        trip = np.repeat(np.arange(len(self)), part_counts)
        parts_before_trip = part_counts.cumsum() - part_counts
        part = np.arange(len(trip)) - parts_before_trip[trip]

        def first_ping_of(number: Ints) -> Ints:
            return self.first[trip] + self.sizes[trip] * number // part_counts[trip]

        return type(self)(first_ping_of(part), first_ping_of(part + 1) - 1)
