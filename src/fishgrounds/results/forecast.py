"""The results of `forecast_cpue` and `backtest_cpue`. Drawing is imported only when it is used."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl
from markupsafe import Markup

from fishgrounds.catch import CatchTable
from fishgrounds.forecast.netcdf import fits_in_netcdf, to_dataset, write_netcdf
from fishgrounds.forecast.results import BacktestOutcome, ForecastOutcome
from fishgrounds.results.base import Result
from fishgrounds.tables import write_csv

if TYPE_CHECKING:
    import xarray as xr

_USUAL_DECIMALS = 6
_TINY_CPUE = 0.01
_DECIMALS_FOR_TINY_CPUE = 12


@dataclass(kw_only=True, repr=False, eq=False)
class Forecast(ForecastOutcome, Result):
    """CPUE by cell and month in `table`, and the model's trial scores in `skill`.

    Read `summary` before you use the numbers. `save` writes the files and the report.
    """

    command = "forecast"

    def to_xarray(self) -> "xr.Dataset":
        """`predicted`, `lower`, `upper` and `anomaly` by time, lat and lon, as in forecast.nc."""
        return to_dataset(self)

    def write_files(self, folder: Path) -> None:
        from fishgrounds.report.forecast import write_forecast_report

        decimals = _decimals_for(self.basis.table)
        write_csv(self.table, folder / "forecast.csv", decimals)
        write_csv(self.skill, folder / "skill.csv", decimals)
        if fits_in_netcdf(self):
            write_netcdf(self, folder / "forecast.nc")
        write_forecast_report(self, folder / "report.html")

    def picture(self) -> Markup:
        from fishgrounds.report.forecast import captioned_map

        return captioned_map(self)


@dataclass(kw_only=True, repr=False, eq=False)
class Backtest(BacktestOutcome, Result):
    """Forecasts of past years in `predictions`, and their `scores` by model and lead.

    Read `summary` before you use the numbers. `save` writes the files and the report.
    """

    command = "backtest"

    def write_files(self, folder: Path) -> None:
        from fishgrounds.report.backtest import write_backtest_report

        decimals = _decimals_for(self.basis.table)
        write_csv(self.predictions, folder / "predictions.csv", decimals)
        write_csv(self.scores, folder / "scores.csv", decimals)
        if self.explanation is not None:
            write_csv(self.explanation.importance, folder / "importance.csv", decimals)
            write_csv(self.explanation.responses, folder / "responses.csv", decimals)
        write_backtest_report(self, folder / "report.html")

    def picture(self) -> Markup:
        from fishgrounds.report.backtest import lead_figure

        return lead_figure(self)


def _decimals_for(catch: CatchTable) -> int:
    """Some units, such as tonnes per hook, make CPUE tiny."""
    mean_cpue = catch.rows.select(pl.mean("cpue")).item()
    return _USUAL_DECIMALS if mean_cpue > _TINY_CPUE else _DECIMALS_FOR_TINY_CPUE
