"""Tell a table of cells from a table of single sets, by whether its positions lie on a grid."""

import numpy as np

USUAL_SIZES = (
    10,
    5,
    2,
    1,
    0.5,
    0.25,
    0.2,
    1 / 6,
    0.125,
    0.1,
    1 / 12,
    0.05,
    0.025,
    0.02,
    1 / 60,
    0.01,
)
ALL_SIZES = sorted(
    # Whole thousandths of a degree, or whole half-minutes, that fit evenly around the globe.
    {
        parts / unit
        for unit in (1000, 120)
        for parts in range(1, 30 * unit + 1)
        if 180 * unit % parts == 0
    },
    reverse=True,
)
CONVINCING = 10
"""So many distinct positions do not fall on a grid by chance."""


class Positions:
    def __init__(self, lon: np.ndarray, lat: np.ndarray) -> None:
        distinct = np.unique(lon + 1j * lat)
        self.degrees = np.unique([distinct.real, distinct.imag])
        self.are_many = len(distinct) >= CONVINCING
        # The centre of a 10 minute cell has endless decimals, of which a file keeps some.
        decimals = next(
            (n for n in (2, 3, 4) if np.allclose(self.degrees, self.degrees.round(n), 0, 1e-9)),
            None,
        )
        self.rounding = 0.51 * 10.0**-decimals if decimals else 2e-5

    def are_centres_of(self, size: float) -> bool:
        return self._are_multiples(size, after=size / 2)

    def size_as_centres(self) -> float | None:
        """The largest cells that have these as centres. Those of a third or a fifth the size always do too."""
        return next(filter(self.are_centres_of, ALL_SIZES if self.are_many else USUAL_SIZES), None)

    def size_as_corners(self) -> float | None:
        """The largest cells that have these as corners, unless rounding positions would do the same."""
        sizes = (size for size in USUAL_SIZES if size >= (0.1 if self.are_many else 0.25))
        return next(filter(self._are_multiples, sizes), None)

    def _are_multiples(self, size: float, after: float = 0) -> bool:
        tolerance = min(self.rounding, size / 40)
        parts = self.degrees[:100], self.degrees  # most sizes fail at once
        return all(
            (abs((part - after + size / 2) % size - size / 2) <= tolerance).all() for part in parts
        )
