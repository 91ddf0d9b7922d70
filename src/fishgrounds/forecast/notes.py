"""What a forecast and a backtest found, and what a reader must know before acting on them."""

from collections.abc import Iterator

import polars as pl

from fishgrounds.display import Rounded, position
from fishgrounds.forecast.netcdf import fits_in_netcdf
from fishgrounds.forecast.results import LISTED_CELLS, BacktestOutcome, ForecastOutcome
from fishgrounds.months import month_start
from fishgrounds.notes import Note, finding, warning

_CELLS_IN_SUMMARY = 3
_COVERAGE_TOLERANCE = 0.07  # how far below their level intervals may fall without a warning


def forecast_notes(forecast: ForecastOutcome) -> list[Note]:
    return [
        *_forecast_findings(forecast),
        *_period_warnings(forecast),
        *_trial_warnings(forecast),
        *_ocean_range_warnings(forecast.table),
        *_netcdf_warnings(forecast),
    ]


def backtest_notes(backtest: BacktestOutcome) -> list[Note]:
    own_scores = backtest.scores.filter(model=backtest.model)
    return [
        *_score_findings(backtest),
        *_untested_warnings(own_scores, backtest.cell_months),
        *_coverage_warnings(own_scores, backtest.level),
    ]


def _forecast_findings(forecast: ForecastOutcome) -> Iterator[Note]:
    yield finding(
        "Forecast {cells:,} cells from {first:%Y-%m} to {last:%Y-%m} with {model}.",
        cells=forecast.cell_count,
        first=forecast.months[0],
        last=forecast.months[-1],
        model=forecast.model,
    )
    best = forecast.best_cells(forecast.opening_month, _CELLS_IN_SUMMARY)
    for cell in best.iter_rows(named=True):
        yield finding(
            "Rank {rank} in {month:%Y-%m} is {cell}, with a CPUE of {predicted} ({level:.0%} "
            "interval {lower} to {upper}).",
            rank=cell["rank"],
            month=cell["month"],
            cell=position(cell["lon"], cell["lat"]),
            predicted=Rounded(cell["predicted"]),
            level=forecast.level,
            lower=Rounded(cell["lower"]),
            upper=Rounded(cell["upper"]),
        )


def _period_warnings(forecast: ForecastOutcome) -> Iterator[Note]:
    origin = month_start(forecast.basis.history.origin)
    if not forecast.coming_months:
        yield warning(
            "Every month of this forecast is already past. It rests on catch data up to "
            "{origin:%Y-%m} and ends in {last:%Y-%m}.",
            origin=origin,
            last=forecast.months[-1],
        )
    newest_reported = forecast.basis.table.rows["month"][-1]
    if origin < newest_reported:
        yield warning(
            "The catch data after {origin:%Y-%m} was hidden from the model.", origin=origin
        )


def _trial_warnings(forecast: ForecastOutcome) -> Iterator[Note]:
    longest_lead = forecast.table["lead"][-1]
    if longest_lead > forecast.longest_tested_lead:
        yield warning(
            "The data is too short to test leads over {lead} months. Later forecasts and "
            "intervals are unproven.",
            lead=forecast.longest_tested_lead,
        )
    own_skill = forecast.skill.filter(model=forecast.model)
    lost = own_skill.filter(pl.col("lead") <= longest_lead, pl.col("skill") < 0)
    if not lost.is_empty():
        yield warning(
            "In its trial this model did worse than climatology at these leads: {leads}.",
            leads=", ".join(map(str, lost["lead"])),
        )


def _ocean_range_warnings(table: pl.DataFrame) -> Iterator[Note]:
    flagged = table.drop_nulls("ocean_out_of_range")
    if flagged.is_empty():
        return
    variables = flagged["ocean_out_of_range"].str.split(" ").explode()
    yield warning(
        "In {count:,} of {total:,} forecasts, {best:,} of them among a month's ten best, the "
        "ocean is outside the range that the model learnt from ({names}). See ocean_out_of_range "
        "in forecast.csv.",
        count=len(flagged),
        total=len(table),
        best=len(flagged.filter(pl.col("rank") <= LISTED_CELLS)),
        names=", ".join(variables.unique(maintain_order=True)),
    )


def _netcdf_warnings(forecast: ForecastOutcome) -> Iterator[Note]:
    if not fits_in_netcdf(forecast):
        yield warning(
            "The cells are too small and far apart for one grid, so forecast.nc is left out."
        )


def _score_findings(backtest: BacktestOutcome) -> Iterator[Note]:
    climatology = backtest.scores.filter(model="climatology")
    climatology_rmse = dict(climatology.select("lead", "rmse").iter_rows())
    for score in backtest.scores.filter(model=backtest.model).iter_rows(named=True):
        yield finding(
            "At lead {lead}, {model} has an RMSE of {rmse}, against {climatology} for climatology.",
            lead=score["lead"],
            model=score["model"],
            rmse=Rounded(score["rmse"]),
            climatology=Rounded(climatology_rmse[score["lead"]]),
        )


def _untested_warnings(scores: pl.DataFrame, fished_cell_months: int) -> Iterator[Note]:
    for lead, forecast_count in scores.select("lead", "n").iter_rows():
        if forecast_count < fished_cell_months:
            yield warning(
                "At lead {lead}, {count} of {total} cell-months come too early in the data to be "
                "forecast.",
                lead=lead,
                count=fished_cell_months - forecast_count,
                total=fished_cell_months,
            )


def _coverage_warnings(scores: pl.DataFrame, level: float) -> Iterator[Note]:
    for model, lead, coverage in scores.select("model", "lead", "coverage").iter_rows():
        if coverage < level - _COVERAGE_TOLERANCE:
            yield warning(
                "At lead {lead}, the {level:.0%} intervals of {model} held only {coverage:.0%} of "
                "outcomes.",
                lead=lead,
                level=level,
                model=model,
                coverage=coverage,
            )
