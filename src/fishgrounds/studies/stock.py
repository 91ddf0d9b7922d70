"""The rows and the ocean that a CPUE study works on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from fishgrounds.catch import CatchTable
from fishgrounds.errors import InputError
from fishgrounds.forecast.cells import MAX_CELLS, fished_cells
from fishgrounds.forecast.history import History
from fishgrounds.forecast.known_ocean import OceanRecord
from fishgrounds.geo import Region
from fishgrounds.months import month_name
from fishgrounds.ocean import Ocean
from fishgrounds.progress import Progress, silent

SPECIES, REGION = "ALB", Region(110, -130, -40, 0)
"""Those of both studies: albacore in 192 cells of 5 degrees."""

KEY = ["month", "lon", "lat"]
_LEAST_ROWS = 40
_INPUT_COLUMNS = {
    "variable": pl.String,
    "source": pl.String,
    "timing": pl.String,
    "filled": pl.Float64,
}


@dataclass(frozen=True, eq=False)
class Stock:
    table: CatchTable
    history: History
    """The study's years only."""
    years: range
    ocean: Ocean | None
    zeros_added: int
    """How many cell-months without a report were given a CPUE of zero."""

    @classmethod
    def of(
        cls,
        table: CatchTable,
        years: range,
        ocean: Ocean | None,
        zeros_within: Region | None = None,
        progress: Progress = silent,
    ) -> Self:
        in_years = pl.col("month").dt.year().is_between(years[0], years[-1])
        reported = table.rows.filter(in_years)
        if len(reported) < _LEAST_ROWS:
            raise InputError(
                f"{table.source}: has {len(reported)} fished cell-months in {years[0]}-{years[-1]}, and the study "
                f"needs {_LEAST_ROWS}. Its rows run from {table.rows['month'][0]:%Y-%m} to "
                f"{table.rows['month'][-1]:%Y-%m}. Choose other --years or a larger --region."
            )
        rows = (
            reported
            if zeros_within is None
            else _with_zeros(replace(table, rows=reported), zeros_within)
        )
        history = History.from_table(
            replace(table, rows=rows, others=table.others.filter(in_years))
        )
        if ocean is not None:
            span = history.first_month, history.origin
            history = history.with_ocean(
                OceanRecord(ocean, fished_cells(history), table.grid, *span, progress)
            )
        return cls(table, history, years, ocean, len(rows) - len(reported))

    @property
    def covers_its_years(self) -> bool:
        return (month_name(self.history.first_month), month_name(self.history.origin)) == (
            f"{self.years[0]}-01",
            f"{self.years[-1]}-12",
        )

    def ocean_means(self, variables: Sequence[str]) -> pl.DataFrame:
        """Those of the variables that the ocean has, row for row with the history's catch."""
        rows, known = self.history.catch, self.history.ocean
        if known is None:
            return pl.DataFrame()
        values = known.observed(rows["cell"].to_numpy(), rows["month_number"].to_numpy())
        means = pl.DataFrame(values, known.names, orient="row").fill_nan(None)
        return means.select(name for name in variables if name in means)

    def inputs(self, variables: Sequence[str]) -> pl.DataFrame:
        """`variable, source, timing, filled`. The last is the share of rows with a gap; all are null if absent."""
        means, rows = self.ocean_means(variables), []
        for name in variables:
            if self.ocean is not None and name in means and means[name].count():
                variable = self.ocean.variables[name]
                rows.append(
                    (
                        name,
                        variable.source,
                        variable.timing.words,
                        means[name].null_count() / len(means),
                    )
                )
            else:
                rows.append((name, None, None, None))  # type: ignore[arg-type]
        return pl.DataFrame(rows, _INPUT_COLUMNS, orient="row")


def _with_zeros(table: CatchTable, region: Region) -> pl.DataFrame:
    """Every cell of the region, on land too, in every month. Only the baselines read effort; a zero gets the median."""
    rows, grid = table.rows, table.grid
    if region.width * (region.north - region.south) / grid.size**2 > MAX_CELLS:
        raise InputError(
            f"--empty-as-zero would make over {MAX_CELLS:,} cells. Choose a smaller --region."
        )
    lon, lat = (
        pl.DataFrame({name: grid.centre(np.arange(grid.index(start), grid.index(stop) + 1))})
        for name, start, stop in [
            ("lon", region.west, region.west + region.width),
            ("lat", region.south, region.north),
        ]
    )
    snapped_lon, snapped_lat = grid.snap(pl.col("lon"), pl.col("lat"))
    cells = lon.join(lat, how="cross").select(lon=snapped_lon, lat=snapped_lat).unique()
    cells = cells.filter(region.contains(pl.col("lon"), pl.col("lat")))
    months = rows.select(
        pl.date_range(pl.col("month").min(), pl.col("month").max(), "1mo").alias("month")
    )
    everywhere = months.join(cells, how="cross").join(rows, KEY, "left").sort(KEY)
    effort = pl.col("effort")
    return everywhere.with_columns(
        pl.col("catch", "cpue").fill_null(0), effort.fill_null(effort.median())
    )
