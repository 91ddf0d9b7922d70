"""Tell a table of cells from a table of single sets, by whether its positions lie on a grid."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import polars as pl

_USUAL_SIZES = (
    *(10, 5, 2, 1, 0.5, 0.25, 0.2, 1 / 6, 0.125),
    *(0.1, 1 / 12, 0.05, 0.025, 0.02, 1 / 60, 0.01),
)
_PARTS_OF_A_DEGREE = (1000, 120)  # thousandths and half-minutes
_LARGEST_SIZE_DEGREES = 30
_ALL_SIZES = sorted(
    {
        parts / per_degree
        for per_degree in _PARTS_OF_A_DEGREE
        for parts in range(1, _LARGEST_SIZE_DEGREES * per_degree + 1)
        if 180 * per_degree % parts == 0  # the cells fit evenly around the globe
    },
    reverse=True,
)
# So many distinct positions do not fall on a grid by chance.
_CONVINCING_COUNT = 10
# Positions of single sets are often rounded. Multiples of less than this say nothing.
_SMALLEST_CORNER_STEP_DEGREES = 0.1
_SMALLEST_CORNER_STEP_OF_FEW_DEGREES = 0.25
_FLOAT_ERROR_DEGREES = 2e-5
_LARGEST_ERROR_IN_CELLS = 1 / 40
_FIRST_LOOK_COUNT = 10


class Positions:
    """The distinct positions of some rows.

    >>> Positions(pl.DataFrame({"lon": [152.5, 157.5], "lat": [-2.5, -2.5]})).size_as_centres()
    5
    """

    def __init__(self, rows: pl.DataFrame) -> None:
        distinct = rows.select("lon", "lat").unique()
        self.count = len(distinct)
        self.are_many = self.count >= _CONVINCING_COUNT
        self._degrees = np.unique(distinct.to_numpy())
        self._rounding_degrees = _rounding_error(self._degrees)

    def are_centres_of(self, size: float) -> bool:
        return self._are_multiples(size, offset=size / 2)

    def are_corners_of(self, size: float) -> bool:
        return self._are_multiples(size, offset=0)

    def size_as_centres(self) -> float | None:
        """The largest cells with these centres. Cells a third or a fifth as wide always fit too."""
        sizes = _ALL_SIZES if self.are_many else _USUAL_SIZES
        return next(filter(self.are_centres_of, self._likely_centred(sizes)), None)

    def size_as_corners(self) -> float | None:
        """The largest cells with these corners, unless rounded positions would look the same."""
        smallest = _SMALLEST_CORNER_STEP_OF_FEW_DEGREES
        if self.are_many:
            smallest = _SMALLEST_CORNER_STEP_DEGREES
        sizes = (size for size in _USUAL_SIZES if size >= smallest)
        return next(filter(self.are_corners_of, sizes), None)

    def chance_of_fitting(self, size: float, true_size: float) -> float:
        """The probability that so many centres of smaller cells are all centres of larger ones."""
        return float((true_size / size) ** (2 * self.count))

    def _likely_centred(self, sizes: Sequence[float]) -> list[float]:
        """Most sizes fail on the first few values, which spares a look at the rest."""
        size = np.array(sizes)[:, np.newaxis]
        error = abs(self._degrees[:_FIRST_LOOK_COUNT] % size - size / 2)
        fits = (error <= self._rounding_degrees).all(axis=1)
        return list(compress(sizes, fits))

    def _are_multiples(self, size: float, offset: float) -> bool:
        tolerance = min(self._rounding_degrees, size * _LARGEST_ERROR_IN_CELLS)
        error = (self._degrees - offset + size / 2) % size - size / 2
        return bool((abs(error) <= tolerance).all())


def _rounding_error(degrees: np.ndarray) -> float:
    """The centre of a 10 minute cell has endless decimals, of which a file keeps only some."""
    for decimals in (2, 3, 4):
        if np.allclose(degrees, degrees.round(decimals), rtol=0, atol=1e-9):
            return 0.51 * 10.0**-decimals
    return _FLOAT_ERROR_DEGREES
