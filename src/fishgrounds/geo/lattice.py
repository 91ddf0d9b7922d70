"""Measuring something slow once per patch of water instead of once per ping."""

from collections.abc import Callable

import numpy as np

from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import Floats, wrap_longitude

# A square's key is its column, counted from 360 W, followed by its row, counted from 90 S.
_ROW_BITS = 20
_ROW_MASK = (1 << _ROW_BITS) - 1


def on_lattice(
    lon: Floats, lat: Floats, step: float, measure: Callable[[Floats, Floats], Floats]
) -> Floats:
    """For each position, what `measure` gives at the middle of its square of `step` degrees."""
    if not len(lon):
        return np.empty(0)
    entries, entered = _squares_entered(lon, lat, step)
    squares, which = np.unique(entered, return_inverse=True)
    middle_lon = ((squares >> _ROW_BITS) + 0.5) * step - 360
    middle_lat = ((squares & _ROW_MASK) + 0.5) * step - 90
    values = measure(wrap_longitude(middle_lon), np.minimum(middle_lat, 90))
    return np.repeat(values[which], np.diff(entries, append=len(lon)))


@kernel
def _squares_entered(lon: Floats, lat: Floats, step: float) -> tuple[np.ndarray, np.ndarray]:
    """The positions whose square differs from the one before, and those squares."""
    entries = np.empty(len(lon), np.int64)
    squares = np.empty(len(lon), np.int64)
    per_degree = 1 / step
    count = 0
    previous = -1
    for position in range(len(lon)):
        column = int((lon[position] + 360) * per_degree)
        row = int((lat[position] + 90) * per_degree)
        square = column << _ROW_BITS | row
        # Always writing, and moving on only for a new square, is faster than a branch.
        entries[count] = position
        squares[count] = square
        count += square != previous
        previous = square
    return entries[:count], squares[:count]
