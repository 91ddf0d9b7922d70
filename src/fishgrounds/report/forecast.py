"""The forecast's report: where fishing should be good, how sure that is, and what it rests on."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from fishgrounds.forecast.netcdf import fits_in_netcdf
from fishgrounds.forecast.results import Basis, Forecast
from fishgrounds.language import _
from fishgrounds.months import month_start
from fishgrounds.report import forecast_figures as figures
from fishgrounds.report.explanation import out_of_range_warnings
from fishgrounds.report.forecast_figures import Scale
from fishgrounds.report.interactive import Shading
from fishgrounds.report.interactive_forecast import interactive_forecast
from fishgrounds.report.page import position, show, write_page

_MONTHS_SHOWN = 12
_YEARS_OF_CONTEXT = 10


def write_forecast_report(forecast: Forecast, path: Path, notice: str = "") -> None:
    rows, grid, unit = forecast.table, forecast.basis.table.grid, _(forecast.basis.table.cpue_unit)
    opening, months = forecast.opening_month, rows["month"].unique().sort().to_list()
    leading = months[months.index(opening) :][:_MONTHS_SHOWN]
    is_leading = pl.col("month").is_in(leading)
    cpue = Scale.from_zero(rows, "predicted", unit)
    anomaly = Scale.around_zero(
        rows.filter(is_leading), "anomaly", _("Forecast less the usual, {unit}", unit=unit)
    )
    other_months = rows.filter(~is_leading)
    write_page(
        "forecast.html",
        path,
        forecast=forecast,
        basis=describe_basis(forecast.basis),
        warnings=[*([notice] if notice else []), *warnings(forecast)],
        months=months,
        opening=opening,
        opening_lead=rows.filter(month=opening)["lead"][0],
        cells=len(rows) // len(months),
        has_zones="zone" in rows.columns,
        opening_map=figures.cell_map(rows.filter(month=opening), grid, cpue, _("Forecast CPUE")),
        interactive=interactive_forecast(forecast, Shading(unit, cpue.colours, cpue.norm)),
        best=_best_rows(forecast, opening, 10),
        best_later=[
            (month, _best_rows(forecast, month, 5)) for month in months if month != opening
        ],
        maps=figures.monthly_maps(rows.filter(is_leading), grid, cpue, _("Forecast CPUE by month")),
        other_maps=len(other_months)
        and figures.monthly_maps(other_months, grid, cpue, _("Forecast CPUE by month")),
        anomaly_maps=figures.monthly_maps(
            rows.filter(is_leading), grid, anomaly, _("Anomaly by month")
        ),
        skill_figure=figures.error_by_lead(forecast.skill, unit),
        skill=_skill_rows(forecast),
    )


def warnings(forecast: Forecast) -> Iterator[str]:
    """What a reader must know before acting on the forecast."""
    basis, last = forecast.basis, forecast.table.row(-1, named=True)
    origin = month_start(basis.history.origin)
    if not forecast.coming_months:
        yield _(
            "Every month of this forecast is already past. It rests on catch data up to {origin} and ends in {last}.",
            origin=show(origin),
            last=show(last["month"]),
        )
    if origin < basis.table.rows["month"][-1]:
        yield _("The catch data after {origin} was hidden from the model.", origin=show(origin))
    if last["lead"] > forecast.longest_tested_lead:
        yield _(
            "The data is too short to test leads over {lead} months. Later forecasts and intervals are unproven.",
            lead=forecast.longest_tested_lead,
        )
    own = forecast.skill.filter(pl.col("model") == forecast.model, pl.col("lead") <= last["lead"])
    if len(worse := own.filter(pl.col("skill") < 0)):
        leads = ", ".join(map(str, worse["lead"]))
        yield _(
            "In its trial this model did worse than climatology at these leads: {leads}.",
            leads=leads,
        )
    yield from out_of_range_warnings(forecast.table)
    if not fits_in_netcdf(forecast.table, basis.table.grid):
        yield _("The cells are too small and far apart for one grid, so forecast.nc is left out.")


def describe_basis(basis: Basis) -> dict[str, Any]:
    """The part that both reports share."""
    rows, table = basis.history.catch, basis.table
    recent = basis.history.recent(12 * _YEARS_OF_CONTEXT).group_by("month")
    return {
        "species": table.species,
        "unit": _(table.cpue_unit),
        "effort_unit": _(table.effort_unit) or _("units of effort"),
        "source": Path(table.source).name,
        "cell": f"{table.grid.size:.4g}",
        "first": rows["month"][0],
        "last": rows["month"][-1],
        "months": rows["month"].n_unique(),
        "rows": len(rows),
        "notes": basis.notes,
        "ocean": [
            (name, source, _(timing), *span)
            for name, source, timing, *span in basis.ocean.iter_rows()
        ],
        "cpue_figure": figures.monthly_series(
            [("", recent.agg(pooled("cpue")))], _(table.cpue_unit)
        ),
        "cells_figure": figures.monthly_series([("", recent.len())], _("Cells fished")),
    }


def pooled(cpue: str) -> pl.Expr:
    return (pl.col(cpue) * pl.col("effort")).sum() / pl.col("effort").sum()


def _best_rows(forecast: Forecast, month: date, count: int) -> list[tuple]:
    return [
        (
            row["rank"],
            position(row["lon"], row["lat"]) + (f" ({_(row['flag'])})" if row["flag"] else ""),
            *([row["zone"]] if "zone" in row else []),
            *(
                row[name]
                for name in (
                    "predicted",
                    "lower",
                    "upper",
                    "usual",
                    "recent_effort",
                    "months_fished",
                )
            ),
        )
        for row in forecast.best_cells(month, count).iter_rows(named=True)
    ]


def _skill_rows(forecast: Forecast) -> list[tuple]:
    own = forecast.skill.filter(model=forecast.model)
    return own.select("lead", "n", "rmse", 100 * pl.col("skill"), "top5_cpue", "mean_cpue").rows()
