"""The forecast's interactive map, and the history behind each of its cells."""

from datetime import date
from typing import Any

import polars as pl

from fishgrounds.forecast.evidence import FLAGS
from fishgrounds.forecast.results import Forecast
from fishgrounds.language import _
from fishgrounds.report.interactive import Shading, cell_map, list_cells

MAX_FORECAST_ROWS, MAX_HISTORY_ROWS = 60_000, 120_000  # together under 5 MB
_HISTORY_MONTHS = 120
_NUMBERED = 10


def interactive_forecast(forecast: Forecast, shading: Shading) -> dict[str, Any] | None:
    """`map` and `history` for the macro `interactive_map`. None if even one month has too many cells."""
    months = _months_that_fit(forecast)
    if not months:
        return None
    level = f"{forecast.level:.0%}"
    values = {
        "predicted": _("Forecast"),
        "lower": _("Lower ({level})", level=level),
        "upper": _("Upper ({level})", level=level),
        "usual": _("Usual"),
        "note": "",
    }
    rows = forecast.table.filter(pl.col("month").is_in(months))
    rows = rows.with_columns(
        _shortened(pl.col("predicted", "lower", "upper", "usual")),
        note=pl.col("flag").replace_strict({flag: _(flag) for flag in FLAGS}, default=""),
        dotted=pl.col("flag").is_not_null(),
    )
    best = (
        rows.filter(pl.col("rank") <= _NUMBERED)
        .sort("month", "rank")
        .select("month", "rank", "lon", "lat")
    )
    drawn = cell_map(
        rows,
        forecast.basis.table.grid,
        values,
        shading,
        opening=forecast.opening_month,
        markers=best.rows(),
    )
    return {"map": drawn, "history": cell_history(forecast, list_cells(rows))}


def cell_history(forecast: Forecast, cells: pl.DataFrame) -> dict[str, Any]:
    """For each of the map's cells, pairs of months since `first` and CPUE. `first` and `last` count from year 0."""
    month = 12 * pl.col("month").dt.year() + pl.col("month").dt.month() - 1
    known = forecast.basis.history.recent(_HISTORY_MONTHS).select(
        "lon", "lat", _shortened(pl.col("cpue")), number=month
    )
    counts = known["number"].value_counts().sort("number", descending=True)
    fitting = counts.filter(pl.col("count").cum_sum() <= MAX_HISTORY_ROWS)["number"].to_list() or [
        counts["number"][0]
    ]
    first, last = fitting[-1], fitting[0]
    pairs: list[list[tuple[int, float]]] = [[] for _cell in range(len(cells))]
    shown = known.filter(pl.col("number") >= first).join(cells, on=["lon", "lat"]).sort("number")
    for cell, number, cpue in shown.select("cell", "number", "cpue").iter_rows():
        pairs[cell].append((number - first, cpue))
    return {"first": first, "last": last, "cells": pairs, "unit": _(forecast.basis.table.cpue_unit)}


def _months_that_fit(forecast: Forecast) -> list[date]:
    """The coming months matter most, and then the latest of those already past."""
    months = forecast.table["month"].unique().sort().to_list()
    opening = months.index(forecast.opening_month)
    return [*months[opening:], *months[:opening][::-1]][
        : MAX_FORECAST_ROWS * len(months) // len(forecast.table)
    ]


def _shortened(values: pl.Expr) -> pl.Expr:
    return values.cast(pl.Float64).fill_nan(None).round_sig_figs(6)
