"""The figures of the forecast and backtest reports."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator

from fishgrounds.geo import Grid
from fishgrounds.language import _
from fishgrounds.report.figures import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, embed, new_figure
from fishgrounds.report.maps import draw_base, draw_cells, frame_cells, map_shape

_WIDTH = 9.5


@dataclass(frozen=True)
class Scale:
    """How one column is coloured, the same on every map of it."""

    column: str
    label: str
    colours: str
    norm: Normalize
    extend: str

    @classmethod
    def from_zero(cls, rows: pl.DataFrame, column: str, label: str) -> "Scale":
        return cls(column, label, "YlGnBu", Normalize(0, _extreme(rows[column])), "max")

    @classmethod
    def around_zero(cls, rows: pl.DataFrame, column: str, label: str) -> "Scale":
        return cls(column, label, "BrBG", CenteredNorm(halfrange=_extreme(rows[column])), "both")


def cell_map(
    rows: pl.DataFrame, grid: Grid, scale: Scale, description: str, width: float = _WIDTH
) -> Markup:
    """One map. Where `rows` has `rank` and `flag`, the ten best cells are numbered and flagged ones dotted."""
    region = frame_cells(rows["lon"], rows["lat"], grid)
    with new_figure(width, min((width - 1.4) * map_shape(region) + 0.4, 6)) as figure:
        figure.set_layout_engine("compressed")  # keeps a tall map in the middle
        axes = figure.subplots()
        draw_base(axes, region)
        image = draw_cells(
            axes,
            region,
            grid,
            rows["lon"],
            rows["lat"],
            rows[scale.column],
            scale.colours,
            scale.norm,
        )
        figure.colorbar(image, label=scale.label, extend=scale.extend, shrink=0.8, pad=0.02)
        if "rank" in rows.columns:
            flagged, cell_points = rows.drop_nulls("flag"), 72 * width * grid.size / region.width
            lon, dot = region.unwrap(flagged["lon"].to_numpy()), min(0.2 * cell_points, 2.5) ** 2
            axes.scatter(lon, flagged["lat"], dot, "#444", linewidths=0, rasterized=True)
            badge = {
                "boxstyle": "circle,pad=0.15",
                "facecolor": "white",
                "edgecolor": RED,
                "linewidth": 0.8,
            }
            best = rows.filter(pl.col("rank") <= (10 if cell_points > 12 else 5)).sort(
                "rank", descending=True
            )
            for lon, lat, rank in best.select("lon", "lat", "rank").iter_rows():
                axes.text(
                    region.unwrap(lon),
                    lat,
                    rank,
                    ha="center",
                    va="center",
                    size=7,
                    bbox=badge,
                    zorder=4,
                )
        return embed(figure, description)


def monthly_maps(rows: pl.DataFrame, grid: Grid, scale: Scale, description: str) -> Markup:
    """A small map for each month of `rows`."""
    region, months = frame_cells(rows["lon"], rows["lat"], grid), rows.partition_by("month")
    across = 3 if map_shape(region) < 0.6 else 4
    down = -(-len(months) // across)
    height = down * (_WIDTH / across * map_shape(region) + 0.25) + 0.65
    with new_figure(
        _WIDTH, height, layout=None
    ) as figure:  # laid out by hand, which is several times faster
        margins = {"left": 0.003, "right": 0.997, "top": 1 - 0.22 / height, "bottom": 0.65 / height}
        places = figure.add_gridspec(
            down, across, wspace=0.03, hspace=0.22 * down / (height - 0.87) * 1.25, **margins
        )
        for place, month in zip(places, months, strict=False):  # type: ignore[call-overload]
            axes = figure.add_subplot(place)
            draw_base(axes, region, labelled=False)
            values = month[scale.column]
            image = draw_cells(
                axes, region, grid, month["lon"], month["lat"], values, scale.colours, scale.norm
            )
            axes.set_title(f"{month['month'][0]:%Y-%m}", y=1, pad=3)
        bar = figure.add_axes((0.3, 0.42 / height, 0.4, 0.11 / height))
        figure.colorbar(
            image, bar, orientation="horizontal", label=scale.label, extend=scale.extend
        )
        return embed(figure, description)


def error_by_lead(scores: pl.DataFrame, unit: str) -> Markup:
    with new_figure(4.8, 3) as figure:
        axes = figure.subplots()
        for (model,), rows in scores.group_by("model", maintain_order=True):
            axes.plot(
                rows["lead"],
                rows["rmse"],
                marker="o",
                markersize=4,
                **_style(model, scores["model"]),
            )
        axes.set(xlabel=_("Lead in months"), ylabel=_("RMSE, {unit}", unit=unit))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 3, 6, 10]))
        _from_zero(axes)
        axes.legend(loc="lower right")
        return embed(figure, _("Forecast error by lead"))


def error_by_year(predictions: pl.DataFrame, unit: str) -> Markup:
    rmse = ((pl.col("predicted") - pl.col("observed")) ** 2).mean().sqrt()
    years = predictions.group_by("model", year=pl.col("month").dt.year(), maintain_order=True).agg(
        rmse=rmse
    )
    with new_figure(4.8, 3) as figure:
        axes = figure.subplots()
        for (model,), rows in years.group_by("model", maintain_order=True):
            axes.plot(
                rows["year"],
                rows["rmse"],
                marker="o",
                markersize=4,
                **_style(model, years["model"]),
            )
        shown = years["year"].unique().sort()
        axes.set(
            xticks=shown.gather_every(len(shown) // 8 + 1), ylabel=_("RMSE, {unit}", unit=unit)
        )
        _from_zero(axes)
        return embed(figure, _("Forecast error by year"))


def predicted_against_observed(predictions: pl.DataFrame, unit: str) -> Markup:
    top = _extreme(predictions["observed"], 0.995)
    with new_figure(4.8, 3) as figure:
        axes = figure.subplots()
        points = predictions["predicted"].clip(0, top), predictions["observed"].clip(0, top)
        axes.scatter(
            *points,
            5,
            BLUE,
            alpha=min(0.6, 20 / len(predictions) ** 0.5),
            linewidths=0,
            rasterized=True,
        )
        axes.axline((0, 0), slope=1, color=GREY, linewidth=1)
        axes.set(xlabel=_("Forecast, {unit}", unit=unit), ylabel=_("Reported"))
        axes.set(xlim=(0, 1.02 * top), ylim=(0, 1.02 * top))
        return embed(figure, _("Reported against forecast CPUE"))


def monthly_series(
    lines: Sequence[tuple[str, pl.DataFrame]], label: str, width: float = 4.8
) -> Markup:
    """Each line is a name and a table of `month` and one more column. Months without a row are left as gaps."""
    with new_figure(width, 3) as figure:
        axes = figure.subplots()
        for (name, rows), colour in zip(lines, ("#39454e", BLUE), strict=False):
            months, values = rows.sort("month").upsample("month", every="1mo").get_columns()
            axes.plot(months, values, ".-", color=colour, label=name, linewidth=1, markersize=2.5)
        locator = AutoDateLocator(minticks=3, maxticks=8)
        axes.xaxis.set(
            major_locator=locator, major_formatter=ConciseDateFormatter(locator, **_NUMERIC_DATES)
        )
        axes.set_ylabel(label)
        _from_zero(axes)
        if len(lines) > 1:
            axes.legend(loc="lower left", ncols=2)
        return embed(figure, label)


_NUMERIC_DATES: dict = {"formats": ["%Y", "%Y-%m", "%m-%d", "", "", ""], "show_offset": False}
_NUMERIC_DATES["zero_formats"] = _NUMERIC_DATES["formats"]


def _style(model: str, models: pl.Series) -> dict:
    baselines = {"climatology": "--", "last-value": ":"}
    if model in baselines:
        return {"color": GREY, "linestyle": baselines[model], "label": model}
    number = models.unique(maintain_order=True).to_list().index(model)
    colours = (BLUE, ORANGE, GREEN, RED, PURPLE)
    return {"color": colours[number % 5], "linestyle": "-" if number < 5 else "-.", "label": model}


def _from_zero(axes: Axes) -> None:
    axes.set_ylim(0, 1.05 * max(axes.get_ylim()[1], 1e-12))


def _extreme(values: pl.Series, share: float = 0.99) -> float:
    """A size that few values exceed, so that one fluke does not wash out a map."""
    sizes = values.drop_nulls().abs().to_numpy()
    return float(np.quantile(sizes, share) or sizes.max() or 1) if len(sizes) else 1.0
