"""Ocean data as it was known at an origin."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from fishgrounds.forecast.keys import Floats, Integers, cell_key, find
from fishgrounds.geo import Grid
from fishgrounds.months import (
    MONTHS_PER_YEAR,
    month_number,
    month_of_year,
    month_start,
    months_of,
    year_of,
)
from fishgrounds.progress import Progress, silent

if TYPE_CHECKING:
    from fishgrounds.ocean import Ocean


@dataclass(frozen=True)
class OceanSettings:
    record_months: int
    """How far back from the first target the ocean is read. Usual values are means over this."""
    anomaly_memory_months: float
    """The time in which an anomaly fades to 1/e of its size."""
    reads_past_catch: bool
    """Whether months after the newest catch are used."""

    def first_month_needed(self, first_catch_month: int, first_target_month: int) -> int:
        return max(first_catch_month, first_target_month - self.record_months)


OCEAN_SETTINGS = OceanSettings(
    # 20 years of training, 3 of errors for the intervals, and the longest lead before each of them
    record_months=29 * MONTHS_PER_YEAR,
    # As is usual for the upper ocean
    anomaly_memory_months=6.0,
    reads_past_catch=True,
)


@dataclass(frozen=True, eq=False)
class _Cube:
    values: Floats
    """By month, cell, square of the cell, and variable. The months are whole calendar years."""

    @cached_property
    def means_so_far(self) -> Floats:
        """Each month's mean with the same month of all earlier years."""
        by_year = self.values.reshape(-1, MONTHS_PER_YEAR, *self.values.shape[1:])
        years_with_data = np.isfinite(by_year).cumsum(axis=0, dtype=np.float32)
        sums = np.nancumsum(by_year, axis=0)
        means = sums / np.where(years_with_data > 0, years_with_data, np.nan)
        return means.reshape(self.values.shape)


class OceanRecord:
    """An ocean over the given cells (`lon, lat`) and months, matched once, when first needed.

    It holds the future of most origins, so models read it only through `KnownOcean`.
    """

    def __init__(
        self,
        ocean: "Ocean",
        cells: pl.DataFrame,
        grid: Grid,
        first: int,
        last: int,
        progress: Progress = silent,
        settings: OceanSettings = OCEAN_SETTINGS,
    ) -> None:
        self.ocean = ocean
        self.grid = grid
        self.progress = progress
        self.settings = settings
        self.cells = cells.select("lon", "lat", cell_key(grid)).unique().sort("cell")
        variables = ocean.variables.values()
        self.delay_months = np.array([variable.delay for variable in variables])
        self.is_climatology = np.array([variable.is_climatology for variable in variables])
        self.last_months = np.array(
            [max(map(month_number, variable.months), default=first) for variable in variables]
        )
        # Whole years, and one more at the start, so that every season has a usual value
        self.months = months_of(range(year_of(first) - 1, year_of(last) + 1))

    @cached_property
    def means(self) -> _Cube:
        """Each cell as one square."""
        matched = self.ocean.cell_means(self._cell_months(), self.grid.size, self.progress)
        return self._cube(matched.select(list(self.ocean.variables)).to_numpy())

    @cached_property
    def patches(self) -> _Cube:
        """Each cell as its 1 degree squares."""
        return self._cube(self.ocean.patches(self._cell_months(), self.grid.size, self.progress))

    def _cell_months(self) -> pl.DataFrame:
        months = pl.DataFrame({"month": [month_start(month) for month in self.months]})
        return months.join(self.cells, how="cross", maintain_order="left_right")

    def _cube(self, values: Floats) -> _Cube:
        shape = (len(self.months), len(self.cells), -1, len(self.ocean.variables))
        return _Cube(values.astype(np.float32).reshape(shape))


@dataclass(frozen=True)
class OceanCut:
    """How much of the ocean is known at an origin."""

    months_ahead: int = 0
    """How far the ocean runs past the newest catch."""
    hides_anomalies: bool = False
    """Every year looks like the usual one. This shows what the ocean adds to a forecast."""


class KnownOcean:
    """The ocean up to an origin. Later months are NaN, except in a climatology.

    Only `expected` and `expected_anomaly` read on past the origin, as far as the cut allows, and
    they stop before each row's own month.

    Results are by row and variable. With `patches` they are by row, 1 degree square (west to east,
    then south to north) and variable.
    """

    def __init__(self, record: OceanRecord, origin: int, cut: OceanCut) -> None:
        self.names = list(record.ocean.variables)
        self.is_climatology = record.is_climatology
        self._record = record
        self._newest_months = origin - record.delay_months  # by variable
        self._cut = cut

    def observed(self, cells: Integers, months: Integers, patches: bool = False) -> Floats:
        return self._look_up(self._cube(patches).values, cells, months[:, None], patches)

    def usual(self, cells: Integers, months: Integers, patches: bool = False) -> Floats:
        """The mean for that time of year, over the years that are known."""
        months_since_that_season = (self._newest_months - months[:, None]) % MONTHS_PER_YEAR
        newest_of_that_season = self._newest_months - months_since_that_season
        means = self._cube(patches).means_so_far
        return self._look_up(means, cells, newest_of_that_season, patches)

    def anomaly(self, cells: Integers, patches: bool = False) -> Floats:
        """How far the newest known month lay from the usual."""
        return self._anomaly_in(cells, self._newest_months[None], patches)

    def expected_anomaly(self, cells: Integers, months: Integers, patches: bool = False) -> Floats:
        """By damped persistence: the latest anomaly * exp(-months since then / memory)."""
        record = self._record
        before_row = months[:, None] - 1 - record.delay_months
        at_cut = np.minimum(self._newest_months + self._cut.months_ahead, record.last_months)
        latest = np.maximum(np.minimum(before_row, at_cut), self._newest_months)
        persistence = np.exp((latest - months[:, None]) / record.settings.anomaly_memory_months)
        if patches:
            persistence = persistence[:, None]
        return np.nan_to_num(self._anomaly_in(cells, latest, patches)) * persistence

    def expected(self, cells: Integers, months: Integers, patches: bool = False) -> Floats:
        """A coming month: the usual, and the anomaly to expect."""
        return self.usual(cells, months, patches) + self.expected_anomaly(cells, months, patches)

    def _anomaly_in(self, cells: Integers, months: Integers, patches: bool) -> Floats:
        cube = self._cube(patches)
        months_ahead = self._cut.months_ahead
        usual = self._look_up(cube.means_so_far, cells, months, patches, months_ahead)
        if self._cut.hides_anomalies:
            return np.zeros_like(usual)
        return self._look_up(cube.values, cells, months, patches, months_ahead) - usual

    def _cube(self, patches: bool) -> _Cube:
        return self._record.patches if patches else self._record.means

    def _look_up(
        self,
        values: Floats,
        cells: Integers,
        months: Integers,
        patches: bool,
        months_ahead: int = 0,
    ) -> Floats:
        """Read a cube's values. `months` is by row and variable, or broadcasts to that."""
        record = self._record
        cell_index = find(cells, record.cells["cell"].to_numpy())[:, None]
        month_index = np.where(
            self.is_climatology, month_of_year(months), months - record.months.start
        )
        is_past = self.is_climatology | (months <= self._newest_months + months_ahead)
        is_known = is_past & (month_index >= 0) & (cell_index >= 0)
        month_index = np.where(is_known, month_index, 0)

        found = values[month_index, cell_index, :, np.arange(len(self.names))]
        found = np.where(is_known[..., None], found, np.nan)
        by_square = found.transpose(0, 2, 1)  # from row, variable and square
        return by_square if patches else by_square[:, 0]
