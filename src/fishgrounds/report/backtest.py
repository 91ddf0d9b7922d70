"""The backtest's report: how each model would have done."""

from pathlib import Path

import polars as pl
from markupsafe import Markup

from fishgrounds.forecast.results import BacktestOutcome
from fishgrounds.forecast.scores import VERDICTS
from fishgrounds.geo import Grid
from fishgrounds.language import _
from fishgrounds.report import forecast_figures as figures
from fishgrounds.report.basis import describe_basis
from fishgrounds.report.cpue_maps import Scale, large_map
from fishgrounds.report.explanation import describe_explanation, out_of_range_rows
from fishgrounds.report.page import write_page

_SCORE_COLUMNS = (
    "lead",
    "model",
    "n",
    "rmse",
    "gain",
    "verdict",
    "mae",
    "bias",
    "r",
    "weighted_rmse",
    "coverage",
    "top5_cpue",
)


def write_backtest_report(backtest: BacktestOutcome, path: Path) -> None:
    """The headline, and most figures, are of the first model at the shortest lead."""
    table = backtest.basis.table
    unit = _(table.cpue_unit)
    headline = backtest.scores.row(0, named=True)
    at_shortest_lead = backtest.predictions.filter(lead=headline["lead"])
    headline_predictions = at_shortest_lead.filter(model=backtest.model)
    write_page(
        "backtest.html",
        path,
        backtest=backtest,
        notes=backtest.notes,
        basis=describe_basis(backtest.basis),
        first_month=backtest.predictions["month"].min(),
        last_month=backtest.predictions["month"].max(),
        headline=headline,
        scores=_score_rows(backtest.scores),
        lead_figure=lead_figure(backtest),
        year_figure=figures.error_by_year(at_shortest_lead, unit),
        series_figure=_series_figure(headline_predictions, backtest.model, unit),
        scatter_figure=figures.predicted_against_observed(headline_predictions, unit),
        bias_map=_bias_map(headline_predictions, table.grid, unit),
        explanations=describe_explanation(backtest.explanation, unit),
        out_of_range=out_of_range_rows(backtest.predictions),
    )


def lead_figure(backtest: BacktestOutcome) -> Markup:
    return figures.error_by_lead(backtest.scores, _(backtest.basis.table.cpue_unit))


def _score_rows(scores: pl.DataFrame) -> list[tuple]:
    in_percent = scores.with_columns(
        pl.col("coverage", "gain") * 100,
        pl.col("verdict").replace({verdict: _(verdict) for verdict in VERDICTS}),
    )
    return in_percent.sort("lead", maintain_order=True).select(_SCORE_COLUMNS).rows()


def _series_figure(predictions: pl.DataFrame, model: str, unit: str) -> Markup:
    lines = {
        _("Reported"): figures.fleet_cpue_by_month(predictions, "observed"),
        model: figures.fleet_cpue_by_month(predictions, "predicted"),
    }
    return figures.monthly_series(lines, unit)


def _bias_map(predictions: pl.DataFrame, grid: Grid, unit: str) -> Markup:
    error = pl.col("predicted") - pl.col("observed")
    by_cell = predictions.group_by("lon", "lat").agg(bias=error.mean())
    scale = Scale.around_zero(by_cell, "bias", _("Forecast less reported, {unit}", unit=unit))
    return large_map(by_cell, grid, scale, _("Mean error by cell"))
