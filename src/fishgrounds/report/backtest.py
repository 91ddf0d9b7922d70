"""The backtest's report: how each model would have done."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from fishgrounds.forecast.results import Backtest
from fishgrounds.language import _
from fishgrounds.report import forecast_figures as figures
from fishgrounds.report.explanation import describe_explanation, describe_out_of_range
from fishgrounds.report.forecast import describe_basis, pooled
from fishgrounds.report.forecast_figures import Scale
from fishgrounds.report.page import write_page

_COVERAGE_SLACK = 0.07


def write_backtest_report(backtest: Backtest, path: Path) -> None:
    scores, predictions, table = backtest.scores, backtest.predictions, backtest.basis.table
    headline, unit = scores.row(0, named=True), _(table.cpue_unit)
    shortest = predictions.filter(lead=headline["lead"])
    first = shortest.filter(model=headline["model"])
    by_cell = first.group_by("lon", "lat").agg(
        bias=(pl.col("predicted") - pl.col("observed")).mean()
    )
    bias = Scale.around_zero(by_cell, "bias", _("Forecast less reported, {unit}", unit=unit))
    by_month = first.group_by("month")
    series = [
        (_("Reported"), by_month.agg(pooled("observed"))),
        (headline["model"], by_month.agg(pooled("predicted"))),
    ]
    percent = pl.col("coverage", "skill") * 100
    columns = (
        "lead",
        "model",
        "n",
        "rmse",
        "skill",
        "mae",
        "bias",
        "r",
        "weighted_rmse",
        "coverage",
        "top5_cpue",
    )
    write_page(
        "backtest.html",
        path,
        backtest=backtest,
        basis=describe_basis(backtest.basis),
        warnings=list(warnings(backtest)),
        first_month=predictions["month"].min(),
        last_month=predictions["month"].max(),
        headline=headline,
        scores=scores.with_columns(percent)
        .sort("lead", maintain_order=True)
        .select(columns)
        .rows(),
        lead_figure=figures.error_by_lead(scores, unit),
        year_figure=figures.error_by_year(shortest, unit),
        series_figure=figures.monthly_series(series, unit),
        scatter_figure=figures.predicted_against_observed(first, unit),
        explanations=describe_explanation(backtest.explanation, unit),
        out_of_range=describe_out_of_range(predictions),
        bias_map=figures.cell_map(by_cell, table.grid, bias, _("Mean error by cell")),
    )


def warnings(backtest: Backtest) -> Iterator[str]:
    """What would make the scores mislead."""
    own = backtest.scores.filter(model=backtest.scores["model"][0])
    for lead, count in own.select("lead", "n").iter_rows():
        if count < backtest.cell_months:
            yield _(
                "At lead {lead}, {count} of {total} cell-months come too early in the data to be forecast.",
                lead=lead,
                count=backtest.cell_months - count,
                total=backtest.cell_months,
            )
    for model, lead, coverage in own.select("model", "lead", "coverage").iter_rows():
        if coverage < backtest.level - _COVERAGE_SLACK:
            yield _(
                "At lead {lead}, the {level} intervals of {model} held only {coverage} of outcomes.",
                lead=lead,
                level=f"{backtest.level:.0%}",
                model=model,
                coverage=f"{coverage:.0%}",
            )
