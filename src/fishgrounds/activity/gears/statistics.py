"""Statistics of each vessel's time. Weighting by time keeps a burst of pings from counting more."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.steps import MS_PER_HOUR, Flags, Ints


@dataclass(frozen=True)
class Spans:
    """Spans of time, such as steps or stops, in order of vessel.

    Each method takes a value for each span, and gives a result for each vessel. Values that are
    NaN are left out, and a vessel that has none gets NaN.

    >>> spans = Spans(np.array([0, 0, 1]), ms=np.array([3, 1, 5]), vessels=3)
    >>> spans.mean(np.array([2.0, 6.0, 7.0])).tolist()
    [3.0, 7.0, nan]
    """

    vessel: Ints
    ms: Ints
    """Whole numbers, so that one vessel's rounding errors never reach the next."""
    vessels: int

    def during(self, chosen: Flags) -> Self:
        """The same spans, of which only the chosen ones count."""
        return type(self)(self.vessel, self.ms * chosen, self.vessels)

    def hours(self) -> Floats:
        return np.bincount(self.vessel, self.ms, self.vessels) / MS_PER_HOUR

    def mean(self, values: np.ndarray) -> Floats:
        counted = self._counted(values)
        vessel = self.vessel[counted]
        ms = self.ms[counted]
        totals = np.bincount(vessel, ms * values[counted], self.vessels)
        return ratio(totals, np.bincount(vessel, ms, self.vessels))

    def shares(self, values: Floats, edges: Sequence[float]) -> Floats:
        """The share of time below the first edge, between each two, and from the last one up."""
        counted = self._counted(values)
        bins = len(edges) + 1
        slot = self.vessel[counted] * bins + np.digitize(values[counted], edges)
        ms = np.bincount(slot, self.ms[counted], self.vessels * bins).reshape(-1, bins)
        return ratio(ms, ms.sum(axis=1, keepdims=True))

    def quantiles(self, values: Floats, levels: Sequence[float]) -> Floats:
        """For each level, the lowest value at or below which that share of the time was spent."""
        counted = self._counted(values)
        ranked = counted[np.lexsort((values[counted], self.vessel[counted]))]
        return self._read_off(values, ranked, np.array(levels))

    def sample(self, values: Floats, levels: Floats) -> Floats:
        """For each level, the value at the moment when that share of the time had passed."""
        return self._read_off(values, self._counted(values), levels)

    def _read_off(self, values: Floats, spans: Ints, levels: Floats) -> Floats:
        """Lay each vessel's spans end to end in the given order, and look at shares of the way."""
        ms_so_far = np.cumsum(self.ms[spans])
        total_ms = np.bincount(self.vessel[spans], self.ms[spans], self.vessels).astype(np.int64)
        has_time = total_ms > 0
        ms_before = (np.cumsum(total_ms) - total_ms)[has_time, None]
        ms_wanted = np.ceil(total_ms[has_time, None] * levels).astype(np.int64)
        found = np.searchsorted(ms_so_far, ms_before + ms_wanted.clip(min=1))
        results = np.full((self.vessels, len(levels)), np.nan)
        results[has_time] = values[spans[found]]
        return results

    def _counted(self, values: np.ndarray) -> Ints:
        return np.flatnonzero((self.ms > 0) & ~np.isnan(values))


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> Floats:
    """NaN where the denominator is zero."""
    return numerator / np.where(denominator > 0, denominator, np.nan)
