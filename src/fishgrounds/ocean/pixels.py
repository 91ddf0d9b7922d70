"""Where a grid's pixels begin and end, and how much of each cell they cover."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy import sparse

# Single precision blurs a longitude by up to 3e-5 degrees. Smaller overlaps than this are that blur.
BLUR = 1e-4
POINT = 1e-6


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
        # A global grid may repeat its first column as its last. The repeat gets no width.
        place = centres % 360 if is_longitude else centres
        order = np.argsort(place, kind="stable")
        order = order[np.diff(place[order], prepend=place[order[-1]] - 360) > BLUR]
        before, after = np.zeros((2, len(centres)))
        if bounds is not None:
            reach = (bounds - centres[:, None] + 180) % 360 - 180
            before[order], after[order] = -reach[order].min(axis=1), reach[order].max(axis=1)
        elif len(order) == 1:  # a station belongs to the cell that owns its position
            after[order] = POINT
        else:
            before[order], after[order] = _halfway(place[order])
        return cls(centres - before, centres + after, is_longitude)

    def __len__(self) -> int:
        return len(self.low)

    @property
    def centres(self) -> np.ndarray:
        return (self.low + self.high) / 2

    @property
    def width(self) -> float:
        return float(np.median(self.high - self.low))

    def holds(self, other: "Spans") -> np.ndarray:
        """Which of the other's spans have their middle in one of these."""
        return (
            Spans(other.centres, other.centres + POINT, self.is_longitude).shares(self).sum(axis=1)
            > 0
        )

    def shares(self, pixels: "Spans") -> sparse.csc_array:
        """The share of each of these spans (rows) that each pixel (columns) covers, by area on the sphere."""
        low, high, pixel = pixels.low, pixels.high, np.arange(len(pixels))
        start, stop = self.low, self.high
        if self.is_longitude:  # lay the pixels out three times, so that no seam falls within a span
            start, stop = start % 360, start % 360 + (stop - start)
            low = np.concatenate([low % 360 + turn for turn in (-360, 0, 360)])
            high, pixel = low + np.tile(pixels.high - pixels.low, 3), np.tile(pixel, 3)
        order = np.argsort(low)
        low, high, pixel = low[order], high[order], pixel[order]

        first = np.searchsorted(np.maximum.accumulate(high), start)
        counts = np.maximum(np.searchsorted(low, stop) - first, 0)
        row = np.repeat(np.arange(len(self)), counts)
        column = np.arange(counts.sum()) + np.repeat(first - (counts.cumsum() - counts), counts)
        begin, end = np.maximum(start[row], low[column]), np.minimum(stop[row], high[column])
        narrowest = np.minimum((stop - start)[row], (high - low)[column])
        real = end - begin > np.minimum(BLUR, narrowest / 2)
        share = self._area(begin, end) / self._area(start, stop)[row]
        return sparse.csc_array(
            (share[real], (row[real], pixel[column[real]])), shape=(len(self), len(pixels))
        )

    def _area(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        if self.is_longitude:
            return high - low
        south, north = np.sin(np.radians(np.clip([low, high], -90, 90)))
        return np.maximum(north - south, np.finfo(float).tiny)


@lru_cache(maxsize=32)
def pixel_spans(
    centres: bytes, dtype: np.dtype, bounds: bytes | None, *, is_longitude: bool
) -> Spans:
    """`Spans.of_pixels`, shared among the thousands of files that may have the same long axis."""
    # Through text, so that the single-precision 120.1 is 120.1 and not 120.09999847.
    degrees = np.frombuffer(centres, dtype).astype(str).astype(float)
    edges = None if bounds is None else np.frombuffer(bounds).reshape(-1, 2)
    return Spans.of_pixels(degrees, edges, is_longitude=is_longitude)


def _halfway(centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each of these ascending centres reaches back and forward.

    A gap much wider than those beside it is the outside of the grid, and no pixel stretches over it: a Pacific
    extract stored in -180..180 has such a gap in its middle.
    """
    after = np.diff(centres, append=centres[0] + 360)
    before = np.roll(after, 1)
    outside = after > 1.5 * np.maximum(before, np.roll(after, -1))
    return np.where(np.roll(outside, 1), after, before) / 2, np.where(outside, before, after) / 2
