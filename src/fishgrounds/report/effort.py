"""The data holder's effort report, and the public one."""

from pathlib import Path
from typing import Any

import polars as pl

from fishgrounds.effort.disclosure import LARGEST_SHARE, LEAST_VESSELS
from fishgrounds.effort.landings.totals import CatchTotals
from fishgrounds.effort.outputs.effort import EffortByCell
from fishgrounds.effort.outputs.public import PublicEffort
from fishgrounds.effort.outputs.rejected import Rejected
from fishgrounds.effort.outputs.speeds import Speeds
from fishgrounds.effort.overview import Overview
from fishgrounds.effort.result import MeasuredEffort
from fishgrounds.language import _
from fishgrounds.report.effort_figures import (
    MAX_PANELS,
    interactive_map,
    monthly_maps,
    speed_histogram,
    swept_area_maps,
    unit_of,
    whole_map,
)
from fishgrounds.report.page import write_page

LISTED_ROWS = 20


def write_effort_report(result: MeasuredEffort, inputs: dict[str, list[str]], path: Path) -> None:
    effort = result.output(EffortByCell)
    hours = result.hours.drop("of_which_unjudged")
    reasons = result.rejected.group_by("reason").agg(pl.sum("rows"), pl.col("vessel").count())
    write_page(
        "effort.html",
        path,
        result=result,
        inputs=inputs,
        effort=effort,
        pings=result.output(Rejected).pings_kept,
        maps=_maps(effort.overview),
        speeds=speed_histogram(result.output(Speeds).tally.hours),
        all_hours=list(hours.drop("vessel").sum().row(0)),
        busiest=hours.sort("fishing_hours", descending=True, maintain_order=True),
        reasons=reasons.sort("rows", "reason", descending=True),
        by_zone=None if result.zones is None else _whole_period(result.zones),
        swept=_swept_area(result.swept_area),
        unmatched=_unmatched_by_reason(result),
        problems=_problems_by_kind(result.logbook_problems),
        trained_models=_trained_models(result.model),
        listed=LISTED_ROWS,
    )


def write_public_report(
    public: PublicEffort, model: str, timezone: str, path: Path, notice: str = ""
) -> None:
    """It gets only the published rows, so not even a map's extent can reveal a hidden cell."""
    families = public.table("public_by_family").group_by("family").agg(pl.sum("fishing_hours"))
    write_page(
        "effort_public.html",
        path,
        maps=_maps(public.overview()),
        families=_largest_first(families, "fishing_hours"),
        model=model,
        timezone=timezone,
        least=LEAST_VESSELS,
        largest=LARGEST_SHARE,
        notice=notice,
    )


def _swept_area(squares: pl.DataFrame | None) -> dict[str, Any] | None:
    """The map is of the year with the most, since the first and the last may be a few days."""
    if squares is None or squares.is_empty():
        return None
    years = squares.group_by("year").agg(
        pl.sum("swept_km2"), squares=pl.len(), over_once=(pl.col("surface_ratio") > 1).sum()
    )
    year = years.sort("swept_km2", "year")["year"][-1]
    return {
        "year": year,
        "maps": swept_area_maps(squares.filter(year=year)),
        "years": years.sort("year").cast({"year": pl.String}).rows(),
    }


def _unmatched_by_reason(result: MeasuredEffort) -> list[tuple[Any, ...]]:
    if not any(isinstance(output, CatchTotals) for output in result.outputs):
        return []
    by_vessel = pl.concat(
        rows.group_by("reason", "vessel").agg(pl.sum("kg"))
        for rows in result.chunks("unmatched_landings")
    )
    totals = by_vessel.group_by("reason").agg(pl.sum("kg"), pl.n_unique("vessel"))
    return _largest_first(totals, "kg")


def _problems_by_kind(problems: pl.DataFrame | None) -> list[tuple[Any, ...]]:
    if problems is None:
        return []
    return _largest_first(problems.group_by("problem").agg(pl.len(), pl.sum("kg")), "len")


def _largest_first(totals: pl.DataFrame, amount: str) -> list[tuple[Any, ...]]:
    """The rows of a table whose first column is a phrase to translate."""
    rows = totals.sort(-pl.col(amount).cast(pl.Float64), pl.first()).rows()
    return [(_(phrase), *numbers) for phrase, *numbers in rows]


def _whole_period(zones: pl.DataFrame) -> pl.DataFrame:
    whole_kwh = pl.when(pl.col("hours_without_power").sum() == 0).then(pl.sum("kw_hours"))
    totals = zones.group_by("zone").agg(pl.sum("fishing_hours"), whole_kwh)
    return totals.sort("fishing_hours", "zone", descending=True)


def _trained_models(model: dict[str, Any]) -> list[dict[str, Any]]:
    models = [*model.get("by_family", {}).values(), model.get("others", model)]
    return [one for one in models if "training" in one]


def _maps(overview: Overview) -> dict[str, Any] | None:
    if overview.cells.is_empty():
        return None
    months = overview.cells.group_by("month").agg(pl.sum("fishing_hours", "kw_hours"))
    hotspots = overview.hotspots()
    return {
        "whole": whole_map(overview, hotspots),
        "interactive": interactive_map(overview, hotspots),
        "monthly": monthly_maps(overview) if len(months) > 1 else None,
        "months": months.sort("month"),
        "most_panels": MAX_PANELS,
        "hotspots": hotspots,
        "unit": unit_of(overview),
        "has_power": overview.measure == "kw_hours",
    }
