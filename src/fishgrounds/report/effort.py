"""The data holder's effort report, and the public one."""

from pathlib import Path
from typing import Any

import polars as pl

from fishgrounds.effort.cells import LEAST_VESSELS
from fishgrounds.effort.overview import Overview
from fishgrounds.effort.result import Effort
from fishgrounds.report import effort_notes
from fishgrounds.report.effort_figures import (
    MAX_PANELS,
    interactive_map,
    monthly_maps,
    speed_histogram,
    unit_of,
    whole_map,
)
from fishgrounds.report.page import write_page

LISTED_ROWS = 20


def write_effort_report(
    result: Effort, overview: Overview, inputs: dict[str, list[str]], path: Path
) -> None:
    by_zone = None
    if result.zones is not None:
        kwh = pl.when(pl.col("hours_without_power").sum() == 0).then(pl.sum("kw_hours"))
        by_zone = (
            result.zones.group_by("zone")
            .agg(pl.sum("fishing_hours"), kwh)
            .sort("fishing_hours", "zone", descending=True)
        )
    write_page(
        "effort.html",
        path,
        **_maps(overview),
        result=result,
        inputs=inputs,
        findings=effort_notes.findings(result),
        assumptions=effort_notes.assumptions(result),
        cautions=effort_notes.cautions(result),
        speeds=speed_histogram(result.facts["speed_hours"]),
        account=result.hours.drop("vessel").sum().row(0, named=True),
        busiest=result.hours.sort("fishing_hours", descending=True, maintain_order=True).drop(
            "of_which_unjudged"
        ),
        reasons=result.rejected.group_by("reason")
        .agg(pl.sum("rows"), pl.col("vessel").count())
        .sort("rows", "reason", descending=True),
        by_zone=by_zone,
        listed=LISTED_ROWS,
    )


def write_public_report(
    overview: Overview, model: str, timezone: str, path: Path, notice: str = ""
) -> None:
    """It is given only the published rows, so not even a map's extent or a total can reveal a hidden cell."""
    about = {"model": model, "timezone": timezone, "least": LEAST_VESSELS, "notice": notice}
    write_page("effort_public.html", path, **_maps(overview), **about)


def _maps(overview: Overview) -> dict[str, Any]:
    if overview.cells.is_empty():
        return {"maps": None}
    months = overview.cells.group_by("month").agg(pl.sum("fishing_hours", "kw_hours")).sort("month")
    hotspots = overview.hotspots()
    maps = {
        "whole": whole_map(overview, hotspots),
        "interactive": interactive_map(overview, hotspots),
        "monthly": monthly_maps(overview) if len(months) > 1 else None,
        "months": months,
        "most_panels": MAX_PANELS,
        "hotspots": hotspots,
        "unit": unit_of(overview),
        "has_power": overview.measure == "kw_hours",
        "cell": overview.grid.size,
    }
    return {"maps": maps}
