"""Values of a covariate that lie far from the rest: typing mistakes, and marks for unknown."""

import numpy as np
import polars as pl

from fishgrounds.geo.sphere import Floats

_MARKS = (-99999, -9999, -999.9, -999, -99.99, -99.9, -99, 99.9, 99.99, 999, 999.9, 9999, 99999)
_BULK_TAIL = 0.05
_REACH_IN_BULK_WIDTHS = 2


def plausible_range(values: Floats) -> tuple[float, float]:
    """The middle 90% of the values, and twice its width to each side.

    >>> plausible_range(np.arange(101.0))
    (-175.0, 275.0)
    """
    low, high = np.quantile(values, [_BULK_TAIL, 1 - _BULK_TAIL])
    reach = _REACH_IN_BULK_WIDTHS * (high - low)
    return float(low - reach), float(high + reach)


def is_measured(values: pl.Series) -> pl.Series:
    """False for a blank, and for a mark such as -9999 that lies far from the other values.

    >>> is_measured(pl.Series([700, 999, 1200, -9999, None])).to_list()
    [True, True, True, False, False]
    """
    numbers = values.cast(pl.Float64)
    is_number = numbers.is_finite().fill_null(False)
    is_like_mark = numbers.round(3).is_in(np.array(_MARKS, float))
    others = numbers.filter(is_number & ~is_like_mark)
    if others.is_empty():
        return is_number
    is_plausible = numbers.is_between(*plausible_range(others.to_numpy()))
    return is_number & (is_plausible | ~is_like_mark)
