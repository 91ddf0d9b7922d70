"""Measuring something slow once per patch of water instead of once per ping."""

from collections.abc import Callable

import numpy as np

from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import Floats, wrap_longitude


def on_lattice(
    lon: Floats, lat: Floats, step: float, measure: Callable[[Floats, Floats], Floats]
) -> Floats:
    """For each position, what `measure` gives at the middle of its square of `step` degrees."""
    if not len(lon):
        return np.empty(0)
    entries, entered = _squares_entered(lon, lat, step)
    squares, which = np.unique(entered, return_inverse=True)
    middle_lon, middle_lat = (
        ((squares >> 20) + 0.5) * step - 360,
        ((squares & 0xFFFFF) + 0.5) * step - 90,
    )
    values = measure(wrap_longitude(middle_lon), np.minimum(middle_lat, 90))
    return np.repeat(values[which], np.diff(entries, append=len(lon)))


@kernel
def _squares_entered(lon: Floats, lat: Floats, step: float) -> tuple[np.ndarray, np.ndarray]:
    """The positions whose square differs from the one before, and those squares."""
    entries, squares = np.empty(len(lon), np.int64), np.empty(len(lon), np.int64)
    count, previous, per_degree = 0, -1, 1 / step
    for row in range(len(lon)):
        square = int((lon[row] + 360) * per_degree) << 20 | int((lat[row] + 90) * per_degree)
        entries[count], squares[count] = row, square
        count += square != previous
        previous = square
    return entries[:count], squares[:count]
