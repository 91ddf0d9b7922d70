"""The forecast's report: where fishing should be good, how sure that is, and what it rests on."""

from datetime import date
from pathlib import Path
from typing import Any

import polars as pl
from markupsafe import Markup

from fishgrounds.display import position, show
from fishgrounds.forecast.evidence import NO_HISTORY
from fishgrounds.forecast.results import LISTED_CELLS, ForecastOutcome
from fishgrounds.language import _
from fishgrounds.report.basis import describe_basis
from fishgrounds.report.cpue_maps import Scale, large_map, monthly_maps
from fishgrounds.report.forecast_figures import error_by_lead
from fishgrounds.report.interactive import Shading
from fishgrounds.report.interactive_forecast import interactive_forecast
from fishgrounds.report.page import write_page

_MONTHS_UNFOLDED = 12
_CELLS_LISTED_IN_OTHER_MONTHS = 5
_CELL_COLUMNS = ("predicted", "lower", "upper", "usual", "recent_effort", "months_fished")


def write_forecast_report(forecast: ForecastOutcome, path: Path) -> None:
    opening = forecast.opening_month
    other_months = [month for month in forecast.months if month != opening]
    scale = _cpue_scale(forecast)
    write_page(
        "forecast.html",
        path,
        forecast=forecast,
        notes=forecast.notes,
        basis=describe_basis(forecast.basis),
        opening_lead=forecast.table.filter(month=opening)["lead"][0],
        has_zones="zone" in forecast.table.columns,
        opening_map=opening_map(forecast),
        interactive=interactive_forecast(forecast, Shading(scale.label, scale.colours, scale.norm)),
        best=_best_cell_rows(forecast, opening, LISTED_CELLS),
        best_by_month={
            month: _best_cell_rows(forecast, month, _CELLS_LISTED_IN_OTHER_MONTHS)
            for month in other_months
        },
        maps=_maps_by_month(forecast, scale),
        skill_figure=error_by_lead(forecast.skill, _(forecast.basis.table.cpue_unit)),
        skill=_skill_rows(forecast),
    )


def opening_map(forecast: ForecastOutcome) -> Markup:
    """The map of the month that is shown first."""
    rows = _painted(forecast).filter(month=forecast.opening_month)
    title = _opening_title(forecast)
    return large_map(rows, forecast.basis.table.grid, _cpue_scale(forecast), title)


def captioned_map(forecast: ForecastOutcome) -> Markup:
    """For a notebook, where nothing else says which month the map shows."""
    return Markup("{}<p>{}</p>").format(opening_map(forecast), _opening_title(forecast))


def _painted(forecast: ForecastOutcome) -> pl.DataFrame:
    """Water with no history gets no colour, so that it cannot be taken for a known ground."""
    has_history = pl.col("flag").ne_missing(NO_HISTORY)
    return forecast.table.with_columns(predicted=pl.when(has_history).then("predicted"))


def _opening_title(forecast: ForecastOutcome) -> str:
    return _("Forecast CPUE in {month}", month=show(forecast.opening_month))


def _cpue_scale(forecast: ForecastOutcome) -> Scale:
    return Scale.from_zero(_painted(forecast), "predicted", _(forecast.basis.table.cpue_unit))


def _maps_by_month(forecast: ForecastOutcome, cpue_scale: Scale) -> dict[str, Markup | None]:
    """The year from the opening month is shown. Any other months are in a folded section."""
    grid = forecast.basis.table.grid
    opening = forecast.months.index(forecast.opening_month)
    is_shown = pl.col("month").is_in(forecast.months[opening : opening + _MONTHS_UNFOLDED])
    rows = _painted(forecast)
    shown = rows.filter(is_shown)
    folded = rows.filter(~is_shown)

    unit = _(forecast.basis.table.cpue_unit)
    anomaly_label = _("Forecast less the usual, {unit}", unit=unit)
    anomaly_scale = Scale.around_zero(shown, "anomaly", anomaly_label)
    title = _("Forecast CPUE by month")
    return {
        "shown": monthly_maps(shown, grid, cpue_scale, title),
        "folded": None if folded.is_empty() else monthly_maps(folded, grid, cpue_scale, title),
        "anomaly": monthly_maps(shown, grid, anomaly_scale, _("Anomaly by month")),
    }


def _best_cell_rows(forecast: ForecastOutcome, month: date, count: int) -> list[list[Any]]:
    rows = []
    for cell in forecast.best_cells(month, count).iter_rows(named=True):
        name = position(cell["lon"], cell["lat"])
        if cell["flag"]:
            name += f" ({_(cell['flag'])})"
        row = [cell["rank"], name]
        if "zone" in cell:
            row.append(cell["zone"])
        rows.append(row + [cell[column] for column in _CELL_COLUMNS])
    return rows


def _skill_rows(forecast: ForecastOutcome) -> list[tuple]:
    own_skill = forecast.skill.filter(model=forecast.model)
    scores = own_skill.with_columns(pl.col("gain") * 100)
    columns = ("lead", "n", "rmse", "gain", "top5_cpue", "mean_cpue", "verdict")
    return [(*numbers, _(verdict)) for *numbers, verdict in scores.select(columns).rows()]
