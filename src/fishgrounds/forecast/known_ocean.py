"""Ocean data as it was known at an origin."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from fishgrounds.forecast.keys import Floats, Integers, cell_key, find
from fishgrounds.geo import Grid
from fishgrounds.months import month_start
from fishgrounds.progress import Progress, silent

if TYPE_CHECKING:
    from fishgrounds.ocean import Ocean

ANOMALY_MEMORY = 6.0
"""Months in which an anomaly fades to a third, as is usual for the upper ocean."""


@dataclass(frozen=True, eq=False)
class _Cube:
    """Values by month, cell, square of the cell, and variable."""

    values: Floats

    @cached_property
    def means_so_far(self) -> Floats:
        """Each month's mean with the same month of all earlier years."""
        by_year = self.values.reshape(-1, 12, *self.values.shape[1:])
        years = np.isfinite(by_year).cumsum(axis=0, dtype=np.float32)
        return (np.nancumsum(by_year, axis=0) / np.where(years > 0, years, np.nan)).reshape(
            self.values.shape
        )


class OceanRecord:
    """An ocean over the given cells (`lon, lat`) and months, matched once, when first needed."""

    def __init__(
        self,
        ocean: "Ocean",
        cells: pl.DataFrame,
        grid: Grid,
        first: int,
        last: int,
        progress: Progress = silent,
    ) -> None:
        self.ocean, self.grid, self.progress = ocean, grid, progress
        self.cells = cells.select("lon", "lat", cell_key(grid)).unique().sort("cell")
        self.delays = np.array([variable.delay for variable in ocean.variables.values()])
        self.is_climatology = np.array(
            [variable.is_climatology for variable in ocean.variables.values()]
        )
        self.first = (
            first - first % 12 - 12
        )  # whole years, and one more so that every season has a usual value
        months = [month_start(month) for month in range(self.first, last - last % 12 + 12)]
        self._rows = pl.DataFrame({"month": months}).join(
            self.cells, how="cross", maintain_order="left_right"
        )

    @cached_property
    def means(self) -> _Cube:
        matched = self.ocean.cell_means(self._rows, self.grid.size, self.progress)
        return self._cube(matched.select(list(self.ocean.variables)).to_numpy())

    @cached_property
    def patches(self) -> _Cube:
        return self._cube(self.ocean.patches(self._rows, self.grid.size, self.progress))

    def _cube(self, values: Floats) -> _Cube:
        months = len(self._rows) // len(self.cells)
        return _Cube(
            values.astype(np.float32).reshape(months, len(self.cells), -1, len(self.delays))
        )


class KnownOcean:
    """The ocean up to an origin. Later months are NaN, except in a climatology.

    Results are by row and variable. With `patches` they are by row, 1 degree square (west to east, then south to
    north) and variable.
    """

    def __init__(self, record: OceanRecord, origin: int) -> None:
        self._record, self._newest = record, origin - record.delays
        self.names = list(record.ocean.variables)
        self.is_climatology = record.is_climatology

    def observed(self, cells: Integers, months: Integers, patches: bool = False) -> Floats:
        return self._look_up(self._cube(patches).values, cells, months[:, None], patches)

    def usual(self, cells: Integers, months: Integers, patches: bool = False) -> Floats:
        """The mean for that time of year, over the years that are known."""
        latest_such = self._newest - (self._newest - months[:, None]) % 12
        return self._look_up(self._cube(patches).means_so_far, cells, latest_such, patches)

    def anomaly(self, cells: Integers, patches: bool = False) -> Floats:
        """How far the newest known month lay from the usual."""
        cube, newest = self._cube(patches), self._newest[None]
        latest, usual = (
            self._look_up(values, cells, newest, patches)
            for values in (cube.values, cube.means_so_far)
        )
        return latest - usual

    def expected(self, cells: Integers, months: Integers, patches: bool = False) -> Floats:
        """A guess at a coming month: the usual, and what is left by then of the newest anomaly."""
        left = np.exp((self._newest - months[:, None]) / ANOMALY_MEMORY)
        anomaly = np.nan_to_num(self.anomaly(cells, patches))
        return self.usual(cells, months, patches) + anomaly * (left[:, None] if patches else left)

    def _cube(self, patches: bool) -> _Cube:
        return self._record.patches if patches else self._record.means

    def _look_up(self, values: Floats, cells: Integers, months: Integers, patches: bool) -> Floats:
        record = self._record
        cell = find(cells, record.cells["cell"].to_numpy())[:, None]
        step = np.where(self.is_climatology, months % 12, months - record.first)
        known = (self.is_climatology | (months <= self._newest)) & (step >= 0) & (cell >= 0)
        found = values[np.where(known, step, 0), cell, :, np.arange(len(self.names))]
        found = np.where(known[..., None], found, np.nan).transpose(0, 2, 1)
        return found if patches else found[:, 0]
