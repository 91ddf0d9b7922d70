"""The figures of the effort reports."""

from typing import Any

import numpy as np
import polars as pl
from markupsafe import Markup
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.image import AxesImage
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from fishgrounds.effort.overview import Overview
from fishgrounds.effort.states import FISHING, IDLE, STEAMING, UNJUDGED
from fishgrounds.geo import Region
from fishgrounds.geo.sphere import Floats
from fishgrounds.language import _
from fishgrounds.report.figures import BLUE, GREY, ORANGE, PURPLE, embed, new_figure
from fishgrounds.report.interactive import Shading, cell_map
from fishgrounds.report.maps import draw_base, draw_cells, frame_cells, map_shape
from fishgrounds.tracks.steps import SPEED_BIN_KNOTS

HEAT = ListedColormap(colormaps["inferno_r"](np.linspace(0.04, 0.88, 256)))
MAX_PANELS = 24
_WIDTH = 9.5


def unit_of(overview: Overview) -> str:
    return _("kWh") if overview.measure == "kw_hours" else _("fishing hours")


def heat_scale(values: pl.Series) -> LogNorm:
    """Up to three powers of ten below the busiest cell."""
    most = float(values.to_numpy().max())
    return LogNorm(min(max(float(np.quantile(values, 0.02)), most / 1000), most / 10), most)


def whole_map(overview: Overview, hotspots: pl.DataFrame) -> Markup:
    cells = overview.whole_period()
    region = frame_cells(cells["lon"], cells["lat"], overview.grid)
    with new_figure(_WIDTH, min(7.5 * map_shape(region) + 0.6, 7.4), None) as figure:
        axes = figure.add_axes((0.07, 0.06, 0.8, 0.92))
        draw_base(axes, region)
        image = _heat(axes, region, overview, cells, heat_scale(cells[overview.measure]))
        for number, (lon, lat) in enumerate(hotspots.select("lon", "lat").rows(), 1):
            badge = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "linewidth": 0.6}
            line = {"arrowstyle": "-", "linewidth": 0.6, "shrinkB": 0}
            axes.annotate(
                str(number),
                (region.unwrap(lon), lat),
                (12, -16),
                textcoords="offset points",
                size=8,
                bbox=badge,
                arrowprops=line,
            )
        _legend(image, axes.inset_axes((1.03, 0.15, 0.025, 0.7)), overview, "vertical")
        return embed(figure, _("Map of fishing effort over the whole period"))


def interactive_map(overview: Overview, hotspots: pl.DataFrame) -> dict[str, Any]:
    cells, measure, label = overview.cells, overview.measure, _scale_label(overview)
    values = {"kw_hours": _("kWh")} if measure == "kw_hours" else {}
    has_months = cells["month"].n_unique() > 1
    spots = enumerate(hotspots.select("lon", "lat").rows(), 1)
    return cell_map(
        cells.with_columns(pl.col("fishing_hours").round(4), pl.col("kw_hours").round(2)),
        overview.grid,
        values | {"fishing_hours": _("Fishing hours")},
        Shading(label, HEAT, heat_scale(cells[measure])),
        total=Shading(label, HEAT, heat_scale(overview.whole_period()[measure]))
        if has_months
        else None,
        markers=[
            (None if has_months else cells["month"][0], number, lon, lat)
            for number, (lon, lat) in spots
        ],
    )


def monthly_maps(overview: Overview) -> Markup:
    """The latest months, on one scale."""
    cells = overview.cells
    months = cells.sort("month").partition_by("month")[-MAX_PANELS:]
    region, scale = (
        frame_cells(cells["lon"], cells["lat"], overview.grid),
        heat_scale(cells[overview.measure]),
    )
    columns = 2 if len(months) in (2, 4) else 3 if len(months) <= 9 else 4
    rows = -(-len(months) // columns)
    height = rows * (_WIDTH / columns * map_shape(region) * 0.95 + 0.3) + 0.7
    with new_figure(_WIDTH, height, None) as figure:
        space = {
            "left": 0.01,
            "right": 0.99,
            "top": 1 - 0.3 / height,
            "bottom": 0.75 / height,
            "wspace": 0.04,
            "hspace": 0.14,
        }
        panels = figure.add_gridspec(rows, columns, **space)
        for place, month in enumerate(months):
            axes = figure.add_subplot(panels[place])
            draw_base(axes, region, labelled=False)
            image = _heat(axes, region, overview, month, scale)
            axes.set_title(f"{month['month'][0]:%Y-%m}", y=1, pad=3)
        _legend(
            image, figure.add_axes((0.3, 0.45 / height, 0.4, 0.12 / height)), overview, "horizontal"
        )
        return embed(figure, _("Maps of fishing effort by month"))


def speed_histogram(speed_hours: Floats) -> Markup:
    """Bars are half a knot wide, since many terminals report speed in coarser steps than a tenth."""
    hours = speed_hours.reshape(len(speed_hours), -1, 5).sum(axis=2)
    edges, below = np.arange(hours.shape[1] + 1) * 5 * SPEED_BIN_KNOTS, np.zeros(hours.shape[1])
    layers = (
        (FISHING, _("fishing"), ORANGE),
        (STEAMING, _("steaming"), BLUE),
        (IDLE, _("idle"), GREY),
        (UNJUDGED, _("not judged"), PURPLE),
    )
    with new_figure(_WIDTH, 2.8, None) as figure:
        axes = figure.add_axes((0.09, 0.17, 0.89, 0.8))
        for state, label, colour in layers:
            if hours[state].any() or state == FISHING:
                axes.stairs(
                    below + hours[state],
                    edges,
                    baseline=below,
                    fill=True,
                    color=colour,
                    label=label,
                )
                below = below + hours[state]
        axes.set(xlim=(0, edges[-1]), xlabel=_("speed (knots)"), ylabel=_("hours at sea"))
        axes.yaxis.set_major_formatter(FuncFormatter(_plain))
        axes.legend(loc="upper right")
        return embed(figure, _("Hours at sea by speed and state"))


def _heat(
    axes: Axes, region: Region, overview: Overview, cells: pl.DataFrame, scale: LogNorm
) -> AxesImage:
    return draw_cells(
        axes,
        region,
        overview.grid,
        cells["lon"],
        cells["lat"],
        cells[overview.measure],
        HEAT,
        scale,
    )


def _scale_label(overview: Overview) -> str:
    return _("{unit} per {size:.3g}° cell", unit=unit_of(overview), size=overview.grid.size)


def _legend(image: AxesImage, axes: Axes, overview: Overview, orientation: str) -> None:
    bar = axes.figure.colorbar(
        image,
        axes,
        label=_scale_label(overview),
        orientation=orientation,
        extend="min",
        ticks=LogLocator(subs=(1, 3)),
        format=FuncFormatter(_plain),
    )
    bar.long_axis.set_minor_locator(NullLocator())


def _plain(value: float, place: int) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
