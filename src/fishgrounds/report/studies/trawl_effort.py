"""The report of the trawl effort study."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from markupsafe import Markup

from fishgrounds.language import _
from fishgrounds.report.effort_figures import MAX_PANELS, monthly_maps, unit_of, whole_map
from fishgrounds.report.figures import BLUE, ORANGE, embed, new_figure
from fishgrounds.report.page import position, write_page
from fishgrounds.report.studies.claims import Claim, claim
from fishgrounds.studies.parts import TEST
from fishgrounds.studies.trawl_effort import (
    NO_COAST,
    PUBLISHED,
    PUBLISHED_INTERNAL,
    SPEED_RULE,
    TrawlEffort,
)

_COMPARED = ("xgboost", "random-forest", "elm", SPEED_RULE)
_SAME_POINTS = 0.01  # of accuracy


def write_report(result: TrawlEffort, path: Path) -> None:
    ours = result.internal | result.model.training
    labels = _("Cross-validated accuracy"), _("Accuracy"), _("Sensitivity"), _("Specificity")
    write_page(
        "study_trawl_effort.html",
        path,
        notes=result.notes,
        facts=result.facts,
        parts={
            part: (rows["vessel"].n_unique(), len(rows))
            for (part,), rows in result.split.group_by("part")
        },
        scores=[_score_row(row) for row in result.scores.iter_rows(named=True)],
        in_kwh=not result.scores["kw_hours_error"].has_nulls(),
        internal=[
            (label, _percent(ours[name]), _percent(figure))
            for label, (name, figure) in zip(labels, PUBLISHED_INTERNAL.items(), strict=True)
        ],
        settings=", ".join(f"{name} {value}" for name, value in result.model.settings.items()),
        claims=claims(result),
        confusion_figure=confusion_figure(result.scores),
        ablation_figure=_ablation_figure(result.predictions.filter(part=TEST)),
        maps=_maps(result),
    )


def claims(result: TrawlEffort) -> list[Claim]:
    ours = dict(result.scores.select("model", "accuracy").iter_rows())
    theirs = {model: scores["accuracy"] for model, scores in PUBLISHED.items()}

    def ahead_of(text: str, other: str) -> Claim:
        published, found = (accuracy["xgboost"] - accuracy[other] for accuracy in (theirs, ours))
        return claim(text, _points(published), _points(found), found > 0)

    published_fall = theirs["xgboost"] - PUBLISHED_INTERNAL["accuracy"]
    fall = ours["xgboost"] - (result.internal["accuracy"] or 0)
    return [
        ahead_of(_("XGBoost beats the speed rule"), SPEED_RULE),
        ahead_of(_("XGBoost beats the extreme learning machine"), "elm"),
        ahead_of(_("XGBoost beats the random forest"), "random-forest"),
        ahead_of(_("Distance to the coast helps"), NO_COAST),
        claim(
            _("Unseen vessels cost under a point against the internal test"),
            _points(published_fall),
            _points(fall),
            fall > -_SAME_POINTS,
        ),
    ]


def _score_row(ours: dict[str, Any]) -> tuple:
    theirs = PUBLISHED.get(ours["model"], {})
    error = ours["effort_error"] if ours["kw_hours_error"] is None else ours["kw_hours_error"]
    return (
        ours["model"],
        *map(
            _percent,
            [ours["accuracy"], theirs.get("accuracy"), ours["sensitivity"], ours["specificity"]],
        ),
        *(ours["mcc"], theirs.get("mcc")),
        *map(_percent, [error, theirs.get("effort_error")]),
    )


def _percent(share: float | None) -> float | None:
    return None if share is None else 100 * share


def _points(difference: float) -> str:
    return f"{100 * difference:+.2f}"


def _maps(result: TrawlEffort) -> dict | None:
    overview = result.overview
    if overview.cells.is_empty():
        return None
    spots, months = overview.hotspots(), overview.cells["month"].unique().sort().to_list()
    listed = spots.select("lon", "lat", "peak", "cells", overview.measure).rows()
    return {
        "whole": whole_map(overview, spots),
        "months": months,
        "monthly": monthly_maps(overview) if len(months) > 1 else None,
        "most_panels": MAX_PANELS,
        "hotspots": [
            (number, position(lon, lat), *rest)
            for number, (lon, lat, *rest) in enumerate(listed, 1)
        ],
        "unit": unit_of(overview),
    }


def confusion_figure(scores: pl.DataFrame) -> Markup:
    classes = [_("Fishing"), _("Other")]
    with new_figure(9.5, 2.6) as figure:
        for axes, model in zip(
            figure.subplots(1, len(_COMPARED), sharey=True), _COMPARED, strict=True
        ):
            row = scores.filter(model=model).select(
                "true_fishing", "missed_fishing", "false_fishing", "true_other"
            )
            counts = row.to_numpy().reshape(2, 2)
            shares = counts / counts.sum(axis=1, keepdims=True)
            axes.pcolormesh(
                [-0.5, 0.5, 1.5], [-0.5, 0.5, 1.5], shares, cmap="Blues", vmin=0, vmax=1
            )
            for (down, across), share in np.ndenumerate(shares):
                text, colour = (
                    f"{counts[down, across]:,}\n{share:.1%}",
                    "white" if share > 0.5 else "black",
                )
                axes.text(across, down, text, ha="center", va="center", color=colour)
            axes.set(title=model, xlabel=_("Called"), ylim=(1.5, -0.5))
            axes.set_xticks([0, 1], classes)
            axes.set_yticks([0, 1], classes)
        figure.supylabel(_("Labelled"), size=9)
        return embed(figure, _("Confusion matrices"))


def _ablation_figure(tested: pl.DataFrame) -> Markup:
    right, right_without = (pl.col(model) == pl.col("fishing") for model in ("xgboost", NO_COAST))
    gain = (100 * (right.mean() - right_without.mean())).alias("gain")
    vessels = tested.group_by("vessel").agg(gain).sort("gain", "vessel")
    with new_figure(9.5, 2.8) as figure:
        axes = figure.subplots()
        axes.bar(vessels["vessel"], vessels["gain"], color=BLUE)
        axes.axhline(tested.select(gain).item(), color=ORANGE, label=_("All test pings"))
        axes.set_ylabel(_("Gain in accuracy, points"))
        axes.tick_params("x", labelrotation=90, labelbottom=len(vessels) <= 50)
        axes.legend(loc="upper left")
        return embed(figure, _("What distance to the coast adds"))
