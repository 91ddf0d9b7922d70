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
_TOKEN_HOURS = (
    6.0  # added to each trip's length, so that a few odd pings do not outrank a doubtful week
)


@dataclass(frozen=True)
class Trips:
    """Each trip's first and last ping at sea. A longer one than a page can draw comes in equal parts."""

    first: Ints
    last: Ints

    @classmethod
    def of(cls, tracks: Tracks) -> Self:
        first, last = tracks.trip_ends
        first, size = first[last > first], (last + 1 - first)[last > first]
        parts = -(-size // MAX_TRIP_PINGS)
        part = np.arange(parts.sum()) - np.repeat(parts.cumsum() - parts, parts)
        first, size, parts = (np.repeat(values, parts) for values in (first, size, parts))
        return cls(first + size * part // parts, first + size * (part + 1) // parts - 1)

    def __len__(self) -> int:
        return len(self.first)

    @property
    def sizes(self) -> Ints:
        return self.last + 1 - self.first

    def pings(self, trip: int) -> slice:
        return slice(int(self.first[trip]), int(self.last[trip]) + 1)

    def total(self, values: np.ndarray) -> np.ndarray:
        return sum_runs(values, self.first, self.last)

    def by_doubt(self, tracks: Tracks, doubt: Floats, done: Flags) -> Ints:
        """The trips not yet done, least sure first. No vessel gets another turn until all have had as many."""
        hours = tracks.hours * tracks.observed
        trips = pl.DataFrame(
            {
                "vessel": tracks.vessel[self.first],
                "done": done,
                "doubt": self.total(doubt * hours) / (self.total(hours) + _TOKEN_HOURS),
            }
        )
        return (
            trips.with_row_index("trip")
            .sort("done", "doubt", descending=True, maintain_order=True)
            .with_columns(turn=pl.int_range(pl.len()).over("vessel"))
            .filter(~pl.col("done"))
            .sort("turn", maintain_order=True)["trip"]
            .cast(pl.Int64)
            .to_numpy()
        )
