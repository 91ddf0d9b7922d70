"""Noticing that all the positions of a file are wrong in the same way."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fishgrounds.errors import InputError
from fishgrounds.tables.table import Table

_MISSING_MARKS = (0, -1, -9, -9.9, -99, -99.9, -99.99, -999, -999.9, -9999, 999, 999.9, 9999)
_AIS_NO_LATITUDE = 91

# Written as degrees.minutes, 30°45' is 30.45, so no fraction passes this.
_LARGEST_MINUTES = 0.6 + 1e-5
_MIN_DISTINCT_MINUTES = 8  # fewer may be the centres of a grid
# If decimal, each degree would hold a fraction past 0.6 with a chance of 0.4 or more.
_MIN_DEGREES_WITHOUT_LARGE_FRACTION = 14
_MIN_SKIPPED_GAPS = 2
# Between .59 and the next .00 lies 0.4 of a degree, which no fishing vessel covers in this time.
_MAX_LEAP_MINUTES = 30
_MAX_STEP_HOURS = 6
_MIN_SLOW_LEAPS = 6


def is_missing_mark(lon: pl.Expr, lat: pl.Expr) -> pl.Expr:
    """Whether a position is what software writes for none, such as (0, 0) or (-9, -9)."""
    return (lon == lat) & pl.any_horizontal(lon == mark for mark in _MISSING_MARKS)


def check_coordinates(table: Table) -> None:
    """Refuse a table whose `lon` and `lat` are projected, swapped, or degrees and minutes."""
    columns = f"the columns {table.headers['lon']!r} and {table.headers['lat']!r}"
    lon = pl.col("lon").abs()
    lat = pl.col("lat").abs()
    is_huge = (lon > 360) | (lat > 360)
    is_swapped = (lat > 90) & (lat != _AIS_NO_LATITUDE) & (lon <= 90)
    if _holds_for_most(table, is_huge):
        raise InputError(
            f"{table.place(0)}: {columns} are not degrees. They look projected, in metres, or "
            "scaled, or like 3012.5 for 30°12.5'. Convert them to degrees on WGS84."
        )
    if _holds_for_most(table, is_swapped):
        raise InputError(
            f"{table.place(0)}: {columns} look swapped: the latitudes are beyond 90. "
            "Swap the headers."
        )
    for span in table.spans():
        if _is_in_minutes(table.rows[span]):
            raise InputError(
                f"{table.file_of(span.start)}: {columns} look like degrees and minutes, as in "
                "30.45 for 30°45', because no decimal part is above .60. "
                "Convert them to decimal degrees, or write them as in 30 45.0."
            )


def _holds_for_most(table: Table, condition: pl.Expr) -> bool:
    """Of the rows that have a position."""
    count = table.rows.select(condition.sum()).item()
    if not count:
        return False
    placed = table.rows.filter(~is_missing_mark(pl.col("lon"), pl.col("lat")))
    return bool((placed.select(condition.mean()).item() or 0) > 0.5)


def _is_in_minutes(rows: pl.DataFrame) -> bool:
    # A few hundred rows clear almost any file.
    some_rows = rows.gather_every(len(rows) // 500 + 1)
    if _has_large_fraction(some_rows) or _has_large_fraction(rows):
        return False
    rows = rows.filter(pl.col("lon").abs() <= 360, pl.col("lat").abs() <= 90)
    sizes = [np.abs(rows[axis].to_numpy()) for axis in ("lon", "lat")]
    minutes = np.unique(np.concatenate([_hundredths(size) % 100 for size in sizes]))
    if len(minutes) < _MIN_DISTINCT_MINUTES:
        return False
    if "vessel" in rows and "time" in rows:
        return _tracks_leap_gaps(rows)
    fills_all_tenths = len(np.unique(minutes // 10)) >= 6
    return fills_all_tenths and _points_avoid_gaps(sizes)


def _has_large_fraction(rows: pl.DataFrame) -> bool:
    for axis, limit in (("lon", 360), ("lat", 90)):
        size = np.abs(rows[axis].to_numpy())
        if np.any((size % 1 > _LARGEST_MINUTES) & (size <= limit)):
            return True
    return False


def _hundredths(size: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.floor(size * 100 + 1e-6).astype(np.int64)


def _points_avoid_gaps(sizes: list[NDArray[np.float64]]) -> bool:
    """Whether points spread over many degrees, or lie on both sides of the empty bands."""
    degrees = 0
    skipped_gaps = 0
    for size in sizes:
        tenths = np.unique(_hundredths(size) // 10)
        degrees += len(np.unique(tenths // 10))
        below_gaps = tenths[tenths % 10 == 5]
        skipped_gaps += int(np.isin(below_gaps + 5, tenths).sum())
    return degrees >= _MIN_DEGREES_WITHOUT_LARGE_FRACTION or skipped_gaps >= _MIN_SKIPPED_GAPS


def _tracks_leap_gaps(rows: pl.DataFrame) -> bool:
    """Whether a vessel leaps from .5 to the next .0 and sails on, or often changes degree."""
    rows = rows.drop_nulls(["vessel", "time"]).sort("vessel", "time")
    is_same_vessel = pl.col("vessel") == pl.col("vessel").shift()
    step = pl.when(is_same_vessel).then(pl.col("time").diff())
    for axis in ("lon", "lat"):
        degree = pl.col(axis).abs().floor()
        # One wild ping changes degree twice running, which does not count.
        is_lasting = (degree.diff().shift() == 0) & (degree.diff().shift(-1) == 0)
        changes_degree = (degree.diff().abs() == 1) & is_lasting
        is_just_across = pl.col(axis).diff().abs().is_between(0.39, 0.55)
        leaps = rows.select(
            fast=changes_degree & is_just_across & (step <= pl.duration(minutes=_MAX_LEAP_MINUTES)),
            slow=changes_degree & (step <= pl.duration(hours=_MAX_STEP_HOURS)),
        ).sum()
        if leaps["fast"].item() or leaps["slow"].item() >= _MIN_SLOW_LEAPS:
            return True
    return False
