"""Where a grid's pixels begin and end, and how much of each cell they cover."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from scipy import sparse

from fishgrounds.geo.sphere import wrap_longitude

ROUNDING_DEGREES = 1e-4
"""Single precision moves a longitude by up to 3e-5 degrees. Smaller overlaps than this are that."""
_POINT_DEGREES = 1e-6
_WIDEST_GAP_RATIO = 1.5
"""A gap between pixels that is so much wider than those beside it lies outside the grid."""


@dataclass(frozen=True, eq=False)
class Spans:
    """The stretches of longitude or latitude that pixels or cells occupy, in any order."""

    low: np.ndarray
    high: np.ndarray
    is_longitude: bool

    @classmethod
    def of_cells(cls, centres: np.ndarray, size: float, *, is_longitude: bool) -> Self:
        return cls(centres - size / 2, centres + size / 2, is_longitude)

    @classmethod
    def of_pixels(
        cls, centres: np.ndarray, bounds: np.ndarray | None, *, is_longitude: bool
    ) -> Self:
        """Let each pixel reach its declared bounds, or else halfway to its neighbours."""
        places = centres % 360 if is_longitude else centres
        ascending = np.argsort(places, kind="stable")
        # A global grid may repeat its first column as its last. The repeat gets no width.
        gaps = np.diff(places[ascending], prepend=places[ascending[-1]] - 360)
        distinct = ascending[gaps > ROUNDING_DEGREES]

        reach_back = np.zeros(len(centres))
        reach_forward = np.zeros(len(centres))
        if bounds is not None:
            reach = wrap_longitude(bounds - centres[:, None])[distinct]
            reach_back[distinct] = -reach.min(axis=1)
            reach_forward[distinct] = reach.max(axis=1)
        elif len(distinct) == 1:  # a station belongs to the cell that owns its position
            reach_forward[distinct] = _POINT_DEGREES
        else:
            reach_back[distinct], reach_forward[distinct] = _halfway(places[distinct])
        return cls(centres - reach_back, centres + reach_forward, is_longitude)

    def __len__(self) -> int:
        return len(self.low)

    @property
    def centres(self) -> np.ndarray:
        return (self.low + self.high) / 2

    @property
    def width(self) -> float:
        return float(np.median(self.high - self.low))

    @cached_property
    def key(self) -> bytes:
        """Equal for axes that have the same pixels."""
        return self.low.round(4).tobytes()

    def holds(self, other: "Spans") -> np.ndarray:
        """Which of the other's spans have their middle in one of these."""
        middles = Spans(other.centres, other.centres + _POINT_DEGREES, self.is_longitude)
        return middles.shares(self).sum(axis=1) > 0

    def shares(self, pixels: "Spans") -> sparse.csc_array:
        """The share of each of these spans (rows) that each pixel (columns) covers, by area."""
        start = self.low % 360 if self.is_longitude else self.low
        stop = start + (self.high - self.low) if self.is_longitude else self.high
        low, high, pixel = pixels._laid_out()

        # List each span with each pixel that may overlap it.
        first = np.searchsorted(np.maximum.accumulate(high), start)
        counts = np.maximum(np.searchsorted(low, stop) - first, 0)
        span = np.repeat(np.arange(len(self)), counts)
        pairs_before = counts.cumsum() - counts
        candidate = np.arange(counts.sum()) + np.repeat(first - pairs_before, counts)

        overlap_start = np.maximum(start[span], low[candidate])
        overlap_stop = np.minimum(stop[span], high[candidate])
        narrowest = np.minimum((stop - start)[span], (high - low)[candidate])
        is_real = overlap_stop - overlap_start > np.minimum(ROUNDING_DEGREES, narrowest / 2)
        share = self._area(overlap_start, overlap_stop) / self._area(start, stop)[span]
        places = (span[is_real], pixel[candidate[is_real]])
        return sparse.csc_array((share[is_real], places), shape=(len(self), len(pixels)))

    def _laid_out(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The low edges in ascending order, the high edges, and the span that each pair is of."""
        low = self.low
        high = self.high
        number = np.arange(len(self))
        if self.is_longitude:  # three times round, so that no seam falls within a cell
            low = np.concatenate([self.low % 360 + turn for turn in (-360, 0, 360)])
            high = low + np.tile(self.high - self.low, 3)
            number = np.tile(number, 3)
        order = np.argsort(low)
        return low[order], high[order], number[order]

    def _area(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """On a sphere, area is proportional to (east - west) * (sin north - sin south)."""
        if self.is_longitude:
            return high - low
        south, north = np.sin(np.radians(np.clip([low, high], -90, 90)))
        return np.maximum(north - south, np.finfo(float).tiny)


def pixel_spans(centres: np.ndarray, bounds: np.ndarray | None, *, is_longitude: bool) -> Spans:
    """`Spans.of_pixels`, shared among the thousands of files that may have the same long axis."""
    bounds_bytes = None if bounds is None else bounds.astype(float).tobytes()
    return _shared_spans(centres.tobytes(), centres.dtype, bounds_bytes, is_longitude)


@lru_cache(maxsize=32)
def _shared_spans(
    centres: bytes, dtype: np.dtype, bounds: bytes | None, is_longitude: bool
) -> Spans:
    # Through text, so that the single-precision 120.1 is 120.1 and not 120.09999847.
    degrees = np.frombuffer(centres, dtype).astype(str).astype(float)
    edges = None if bounds is None else np.frombuffer(bounds).reshape(-1, 2)
    return Spans.of_pixels(degrees, edges, is_longitude=is_longitude)


def _halfway(centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each of these ascending centres reaches back and forward.

    No pixel stretches over the outside of the grid, which in a Pacific extract stored from -180
    to 180 lies in the middle.
    """
    gap_after = np.diff(centres, append=centres[0] + 360)
    gap_before = np.roll(gap_after, 1)
    is_last = gap_after > _WIDEST_GAP_RATIO * np.maximum(gap_before, np.roll(gap_after, -1))
    is_first = np.roll(is_last, 1)
    reach_back = np.where(is_first, gap_after, gap_before) / 2
    reach_forward = np.where(is_last, gap_before, gap_after) / 2
    return reach_back, reach_forward
