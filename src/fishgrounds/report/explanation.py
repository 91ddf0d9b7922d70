"""What each model's forecasts rest on, and which of them met an ocean unlike any in training."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

from fishgrounds.forecast.explain import Explanation
from fishgrounds.geo.sphere import wrap_longitude
from fishgrounds.language import _
from fishgrounds.report.figures import BLUE, GREY, embed, new_figure
from fishgrounds.report.page import show

_CURVES, _ACROSS = 8, 4


def describe_explanation(explanation: Explanation | None, unit: str) -> list[dict[str, Any]]:
    """For explanation.html, a model at a time."""
    if explanation is None:
        return []
    sections = []
    for (model,), groups in explanation.importance.group_by("model", maintain_order=True):
        used, curves = groups.filter("is_used"), explanation.responses.filter(model=model)
        sections.append(
            {
                "model": model,
                "origins": groups["origins"][0],
                "unused": [
                    _group_name(group) for group in groups.filter(~pl.col("is_used"))["group"]
                ],
                "importance_figure": len(used) and _importance_figure(used, unit),
                "response_figure": len(curves) and _response_figure(curves, unit),
            }
        )
    return sections


def describe_out_of_range(predictions: pl.DataFrame) -> list[tuple]:
    """For each model that has flagged forecasts: their count and share, and its RMSE on them and on the rest."""
    is_flagged, squared = (
        pl.col("ocean_out_of_range").is_not_null(),
        (pl.col("predicted") - pl.col("observed")) ** 2,
    )
    models = predictions.group_by("model", maintain_order=True).agg(
        count=is_flagged.sum(),
        percent=100 * is_flagged.mean(),
        outside=squared.filter(is_flagged).mean().sqrt(),
        inside=squared.filter(~is_flagged).mean().sqrt(),
    )
    return models.filter(pl.col("count") > 0).rows()


def out_of_range_warnings(forecast: pl.DataFrame) -> Iterator[str]:
    if len(flagged := forecast.drop_nulls("ocean_out_of_range")):
        names = flagged["ocean_out_of_range"].str.split(" ").explode().unique(maintain_order=True)
        yield _(
            "In {count} of {total} forecasts, {best} of them among a month's ten best, the ocean is outside the range "
            "that the model learnt from ({names}). See ocean_out_of_range in forecast.csv.",
            count=show(len(flagged)),
            total=show(len(forecast)),
            best=show(len(flagged.filter(pl.col("rank") <= 10))),
            names=", ".join(names),
        )


def _group_name(group: str) -> str:
    return {
        "longitude and latitude": _("longitude and latitude"),
        "time of year": _("time of year"),
        "surface temperature": _("surface temperature"),
        "chlorophyll": _("chlorophyll"),
        "surface height": _("surface height"),
        "surface salinity and density": _("surface salinity and density"),
        "El Niño indices": _("El Niño indices"),
        "temperature at depth": _("temperature at depth"),
        "salinity at depth": _("salinity at depth"),
        "CPUE in the last year": _("CPUE in the last year"),
        "CPUE in earlier years": _("CPUE in earlier years"),
        "effort and other species": _("effort and other species"),
    }.get(group, group)


def _importance_figure(groups: pl.DataFrame, unit: str) -> Markup:
    with new_figure(9.5, 0.25 * len(groups) + 0.7) as figure:
        axes = figure.subplots()
        names, errors = (
            [_group_name(group) for group in groups["group"]],
            groups["standard_error"].fill_null(0),
        )
        axes.barh(names, groups["rmse_rise"], xerr=errors, color=BLUE, error_kw={"elinewidth": 1})
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.invert_yaxis()
        axes.set_xlabel(_("Rise in RMSE when shuffled, {unit}", unit=unit))
        return embed(figure, _("Permutation importance"))


def _response_figure(curves: pl.DataFrame, unit: str) -> Markup:
    shown = sorted(
        curves.partition_by("variable", "of"), key=lambda curve: -curve["effect"].to_numpy().std()
    )[:_CURVES]
    down = -(-len(shown) // _ACROSS)
    with new_figure(9.5, 2 * down + 0.2) as figure:
        panels = figure.subplots(down, _ACROSS, sharey=True).ravel()
        for axes, curve in zip(panels, shown, strict=False):
            variable = curve["variable"][0]
            axes.axhline(0, color=GREY, linewidth=0.6)
            axes.plot(curve["value"], curve["effect"], ".-", color=BLUE)
            axes.set_xlabel(
                variable
                if curve["of"][0] == "level"
                else _("{variable} anomaly", variable=variable)
            )
            axes.xaxis.set_major_locator(MaxNLocator(4))
            if variable == "lon":
                axes.xaxis.set_major_formatter(lambda lon, place: f"{wrap_longitude(lon):g}")
        for axes in panels[len(shown) :]:
            axes.axis("off")
        figure.supylabel(_("Effect, {unit}", unit=unit), size=9)
        return embed(figure, _("Response curves"))
