"""Values that stand for land or for no data, though the file has no `_FillValue` for them."""

import numpy as np
import xarray as xr

_HUGE = 1e19  # NetCDF's own fill value for floats is 1e37
_UNWRITTEN_SHORT = -32767  # and this is its fill value for 16-bit integers

# Larger marks, such as -999, are values that the sea cannot have, and are refused.
_SMALL_MARKS = (-1.0, -9.0, -9.9, -9.99)
_SINGLE_PRECISION = 1e-6

_WIDE_RANGE_STEPS = 1_000
_WIDE_RANGE_STEPS_IN_A_BYTE = 100

# How many more zeros than neighbouring values a measured field may have by chance.
_CHANCE_FACTOR = 4
_CHANCE_COUNT = 8
_NEIGHBOURING_VALUES = 10  # a field that was packed twice skips some values and favours others


def valid_range(variable: xr.Variable) -> tuple[float, float]:
    """The lowest and the highest valid value, once unpacked.

    CF gives the range of a packed variable in packed integers, but many files give it unpacked.
    Integers that span much of their type are taken as packed. Where a range may be in either
    scale, a value is valid if it fits one of them.
    """
    attributes = variable.attrs
    declared = attributes.get("valid_range", ())
    if np.shape(declared) != (2,):
        declared = [attributes.get("valid_min"), attributes.get("valid_max")]
    limits = np.array([-_HUGE, _HUGE])
    given = []
    for end, limit in enumerate(map(np.asarray, declared)):
        if limit.dtype.kind in "iuf" and limit.size == 1:
            limits[end] = limit.item()
            given.append(limit.dtype)
    if limits[0] >= limits[1]:  # as when unsigned bytes are written as signed ones
        limits = np.array([-_HUGE, _HUGE])
    if not _is_packed(variable):
        return float(limits[0]), float(limits[1])

    packed_type = np.dtype(variable.encoding.get("dtype", "i2"))
    wide = _WIDE_RANGE_STEPS_IN_A_BYTE if packed_type.itemsize == 1 else _WIDE_RANGE_STEPS
    may_be_packed = np.ptp(limits) >= wide and (limits == limits.round()).all()
    are_integers = len(given) == 2 and all(dtype.kind in "iu" for dtype in given)
    readings = []
    if may_be_packed:
        readings.append(_unpack(limits, variable))
    if not (may_be_packed and (are_integers or given == [packed_type])):
        readings.append(limits)

    margin = packing_step(variable) / 2
    low = np.min(readings) - margin
    high = np.max(readings) + margin
    is_undeclared = not {"_FillValue", "missing_value"} & variable.encoding.keys()
    if is_undeclared and variable.encoding.get("dtype") == np.int16 and _scale(variable) > 0:
        low = max(low, _unpack(np.array(_UNWRITTEN_SHORT), variable) + margin)
    return float(low), float(high)


def packing_step(variable: xr.Variable) -> float:
    """The difference between neighbouring values of a packed variable, or else 0."""
    return abs(_scale(variable)) if _is_packed(variable) else 0.0


def blank_zero_fill(values: np.ndarray, near_zero: float, tolerance: float) -> None:
    """Set exact zeros to NaN if they stand for land or for no data.

    A measured field passes through zero, so it holds zero about as often as the next values.
    Zeros are fill if they are far more common than those, or if no value comes within `near_zero`.
    Values within `tolerance` of zero count as exact.
    """
    reach = max(near_zero, tolerance)
    near = np.abs(values[(values >= -reach) & (values <= reach)])
    zeros = np.count_nonzero(near <= tolerance)
    if not zeros:
        return
    _, counts = np.unique(near[near > tolerance], return_counts=True)
    commonest = counts[:_NEIGHBOURING_VALUES].max(initial=0)
    if not commonest or zeros > _CHANCE_FACTOR * commonest + _CHANCE_COUNT:
        values[np.abs(values) <= tolerance] = np.nan


def blank_marked_fill(values: np.ndarray, near_mark: float, tolerance: float) -> None:
    """As `blank_zero_fill`, for a lowest value such as -1 or -9.99."""
    lowest = np.fmin.reduce(values, axis=None)
    if any(abs(lowest - mark) <= max(tolerance, _SINGLE_PRECISION) for mark in _SMALL_MARKS):
        above_mark = values - lowest
        blank_zero_fill(above_mark, near_mark, tolerance)
        values[np.isnan(above_mark)] = np.nan


def _scale(variable: xr.Variable) -> float:
    return float(variable.encoding.get("scale_factor", 1))


def _is_packed(variable: xr.Variable) -> bool:
    return _scale(variable) != 1 or variable.encoding.get("add_offset", 0) != 0


def _unpack(packed: np.ndarray, variable: xr.Variable) -> np.ndarray:
    return packed * _scale(variable) + float(variable.encoding.get("add_offset", 0))
