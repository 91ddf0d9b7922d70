"""Measuring something slow once per patch of water instead of once per ping."""

from collections.abc import Callable

import numpy as np

from fishgrounds.geo.sphere import Floats, wrap_longitude


def on_lattice(lon: Floats, lat: Floats, step: float, measure: Callable[[Floats, Floats], Floats]) -> Floats:
    """For each position, what `measure` gives at the middle of its square of `step` degrees."""
    if not len(lon):
        return np.empty(0)
    square = ((lon + 360) * (1 / step)).astype(np.int64) << 20 | ((lat + 90) * (1 / step)).astype(np.int64)
    entries = np.flatnonzero(np.r_[True, square[1:] != square[:-1]])
    squares, which = np.unique(square[entries], return_inverse=True)
    middle_lon, middle_lat = ((squares >> 20) + 0.5) * step - 360, ((squares & 0xFFFFF) + 0.5) * step - 90
    values = measure(wrap_longitude(middle_lon), np.minimum(middle_lat, 90))
    return np.repeat(values[which], np.diff(entries, append=len(lon)))
