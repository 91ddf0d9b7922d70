"""Months and cells as whole numbers, so that a lag is a subtraction and a look-up is a search."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fishgrounds.geo import Grid
from fishgrounds.months import month_numbers

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]

_ROWS = 1 << 20  # more than the finest grid has


def cell_key(grid: Grid) -> pl.Expr:
    column, row = grid.index(pl.col("lon") % 360), grid.index(pl.col("lat")) + _ROWS // 2
    return (column * _ROWS + row).cast(pl.Int64).alias("cell")


def with_keys(rows: pl.DataFrame, grid: Grid) -> pl.DataFrame:
    """Add `month_number` and `cell` to rows of `month, lon, lat`."""
    return rows.with_columns(cell_key(grid), month_number=month_numbers(pl.col("month")))


def cell_places(cells: Integers, grid: Grid) -> Floats:
    """Cells as points on a cylinder, one unit apart, so that no meridian is a seam. The last axis runs north."""
    column, row = np.divmod(cells, _ROWS)
    radius = 360 / grid.size / (2 * np.pi)
    return np.column_stack(
        [radius * np.cos(column / radius), radius * np.sin(column / radius), row - _ROWS // 2]
    )


def find(wanted: Integers, among: Integers) -> Integers:
    """Where each of `wanted` stands in `among`, whose items differ, or -1."""
    if not len(among):
        return np.full(len(wanted), -1)
    order = np.argsort(among)
    nearest = order[np.minimum(np.searchsorted(among, wanted, sorter=order), len(among) - 1)]
    return np.where(among[nearest] == wanted, nearest, -1)
