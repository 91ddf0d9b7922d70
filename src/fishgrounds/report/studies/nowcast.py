"""What the reports of the two CPUE studies share."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from markupsafe import Markup

from fishgrounds.language import _
from fishgrounds.report.figures import BLUE, GREY, ORANGE, embed, new_figure
from fishgrounds.studies.nowcast import Nowcasts
from fishgrounds.studies.parts import TEST


def describe(result: Nowcasts) -> dict[str, Any]:
    """For study_nowcast.html."""
    table, rows = result.stock.table, result.split
    kinds = result.inputs.group_by("source", "timing", maintain_order=True).agg(
        "variable", pl.max("filled")
    )
    return {
        "species": table.species,
        "unit": _(table.cpue_unit),
        "source": Path(table.source).name,
        "first": rows["month"][0],
        "last": rows["month"][-1],
        "cells": rows.n_unique(["lon", "lat"]),
        "parts": dict(rows["part"].value_counts().iter_rows()),
        "warnings": list(warnings(result)),
        "input_notes": list(input_notes(result)),
        "inputs": [
            (
                ", ".join(names),
                source or "",
                _(timing) if timing else _("absent"),
                filled and 100 * filled,
            )
            for source, timing, names, filled in kinds.iter_rows()
        ],
        "notes": [*table.notes, *(result.stock.ocean.notes if result.stock.ocean else ())],
    }


def warnings(result: Nowcasts) -> Iterator[str]:
    stock = result.stock
    if not stock.covers_its_years:
        yield _(
            "The study was asked for {first} to {last}, but the catch data covers only {start} to {end}.",
            first=stock.years[0],
            last=stock.years[-1],
            start=f"{result.split['month'][0]:%Y-%m}",
            end=f"{result.split['month'][-1]:%Y-%m}",
        )
    if stock.zeros_added:
        yield _(
            "{count} cell-months without a report count as a CPUE of zero, so these scores partly measure where the "
            "fleet went.",
            count=f"{stock.zeros_added:,}",
        )
    if len(patchy := result.inputs.filter(pl.col("filled") > 0.2)):
        yield _(
            "Over a fifth of the rows lack these inputs: {names}.",
            names=", ".join(patchy["variable"]),
        )


def input_notes(result: Nowcasts) -> Iterator[str]:
    """How the inputs fall short of the paper's, in which every one varies by year."""
    timing = pl.col("timing")
    if len(same := result.inputs.filter(timing != "dated")):
        yield _("Climatologies, the same every year: {names}.", names=", ".join(same["variable"]))
    if len(absent := result.inputs.filter(timing.is_null())):
        yield _("Absent inputs: {names}.", names=", ".join(absent["variable"]))
    if not len(same) + len(absent):
        yield _("No input is absent or a climatology.")


def scatter_figure(predictions: pl.DataFrame, models: Sequence[str], unit: str) -> Markup:
    """The test rows of each model, with the least-squares line."""
    tested = predictions.filter(part=TEST)
    top = float(np.quantile(tested["observed"].to_numpy(), 0.995)) or 1.0
    down = -(-len(models) // 4)
    with new_figure(9.5, 2.4 * down + 0.3) as figure:
        panels = figure.subplots(down, 4, sharex=True, sharey=True)
        for axes, model in zip(panels.flat, models, strict=True):
            observed, predicted = (
                tested.filter(model=model).select("observed", "predicted").to_numpy().T
            )
            dots = observed.clip(0, top), predicted.clip(0, top)
            axes.scatter(
                *dots,
                4,
                BLUE,
                alpha=min(0.6, 14 / len(observed) ** 0.5),
                linewidths=0,
                rasterized=True,
            )
            axes.axline((0, 0), slope=1, color=GREY, linewidth=1)
            if np.ptp(observed):
                slope, intercept = np.polyfit(observed, predicted, 1)
                axes.axline((0, intercept), slope=slope, color=ORANGE, linewidth=1.2)
                axes.text(
                    0.04,
                    0.92,
                    f"y = {slope:.2f}x {intercept:+.3g}",
                    transform=axes.transAxes,
                    size=8,
                )
            axes.set(title=model, xlim=(0, 1.02 * top), ylim=(0, 1.02 * top))
        figure.supxlabel(_("Observed, {unit}", unit=unit), size=9)
        figure.supylabel(_("Predicted"), size=9)
        return embed(figure, _("Predicted against observed CPUE"))
