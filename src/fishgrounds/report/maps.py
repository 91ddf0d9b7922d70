"""Printed maps: cells in colour, with land, graticule labels and a scale bar."""

from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize
from matplotlib.image import AxesImage
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import ArrayLike

from fishgrounds.geo import Grid, Region
from fishgrounds.geo.shoreline import land_outlines
from fishgrounds.geo.sphere import KM_PER_DEGREE, wrap_longitude

SEA, LAND, SHORE = "#eef5f9", "#e4e0d5", "#8d8a80"
_MAX_PIXELS = 900


def frame_cells(lon: ArrayLike, lat: ArrayLike, grid: Grid, least_margin: float = 0.1) -> Region:
    """A region that shows the cells with some sea around them, and is neither a strip nor a sliver."""
    tight = Region.around(lon, lat, grid.size / 2)
    squeeze = _squeeze(tight)
    width, height = tight.width * squeeze, tight.north - tight.south
    margin = max(0.06 * max(width, height), least_margin)
    sideways = min((max(height * 0.9 - width, 0) / 2 + margin) / squeeze, (360 - tight.width) / 2)
    upward = max(width * 0.4 - height, 0) / 2 + margin
    west, south, north = (
        tight.west - sideways,
        max(tight.south - upward, -90),
        min(tight.north + upward, 90),
    )
    return Region(west, west + tight.width + 2 * sideways, south, north)


def map_shape(region: Region) -> float:
    """Height over width on the page."""
    return (region.north - region.south) / (region.width * _squeeze(region))


def draw_base(axes: Axes, region: Region, labelled: bool = True) -> None:
    """Sea and land. Draw other things at `region.unwrap(lon)`."""
    axes.set(
        xlim=(region.west, region.west + region.width),
        ylim=(region.south, region.north),
        facecolor=SEA,
    )
    axes.set_aspect(1 / _squeeze(region))
    axes.spines[:].set_visible(True)
    if (land := _land(region)) is not None:
        axes.add_artist(
            PathPatch(
                land, facecolor=LAND, edgecolor=SHORE, linewidth=0.35, zorder=2, rasterized=True
            )
        )
    if not labelled:
        axes.set(xticks=[], yticks=[])
        return
    for axis, sides in ((axes.xaxis, "WE"), (axes.yaxis, "SN")):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(
            FuncFormatter(lambda degrees, _, sides=sides: _degrees(degrees, sides))
        )
    _draw_scale(axes, region)


def draw_cells(
    axes: Axes,
    region: Region,
    grid: Grid,
    lon: ArrayLike,
    lat: ArrayLike,
    values: ArrayLike,
    colours: str | Colormap,
    norm: Normalize,
) -> AxesImage:
    """Colour each cell. Where cells are smaller than a pixel, the pixel shows the largest of them."""
    step = grid.size * np.ceil(
        max(region.width, region.north - region.south) / grid.size / _MAX_PIXELS
    )
    west, south = np.floor(region.west / step) * step, np.floor(region.south / step) * step
    column = ((region.unwrap(np.asarray(lon)) - west) // step).astype(int)
    row = ((np.asarray(lat) - south) // step).astype(int)
    image = np.full(
        (
            int((region.north - south) // step) + 1,
            int((region.west + region.width - west) // step) + 1,
        ),
        np.nan,
    )
    shown = (row >= 0) & (row < image.shape[0]) & (column < image.shape[1])
    np.fmax.at(image, (row[shown], column[shown]), np.asarray(values, float)[shown])
    extent = (west, west + image.shape[1] * step, south, south + image.shape[0] * step)
    axes.set_autoscale_on(False)
    aspect = 1 / _squeeze(region)
    return axes.imshow(
        image, colours, norm, aspect=aspect, interpolation="nearest", origin="lower", extent=extent
    )


def _squeeze(region: Region) -> float:
    return max(float(np.cos(np.radians((region.south + region.north) / 2))), 0.2)


@lru_cache(maxsize=8)
def _land(region: Region) -> Path | None:
    outlines = [Path(outline, closed=True) for outline in land_outlines(region)]
    return Path.make_compound_path(*outlines) if outlines else None


def _degrees(degrees: float, sides: str) -> str:
    degrees = round(wrap_longitude(degrees), 6)
    return f"{abs(degrees):g}°" + ("" if degrees in (0, -180) else sides[int(degrees > 0)])


def _draw_scale(axes: Axes, region: Region) -> None:
    width_km = region.width * _squeeze(region) * KM_PER_DEGREE
    power = 10 ** np.floor(np.log10(width_km / 5))
    km = power * max(step for step in (1, 2, 5) if step * power <= width_km / 5)
    left, right = 0.96 - km / width_km, 0.96
    axes.plot(
        [left, right],
        [0.04, 0.04],
        color="#222",
        linewidth=2,
        transform=axes.transAxes,
        solid_capstyle="butt",
    )
    axes.text(
        (left + right) / 2,
        0.055,
        f"{km:,g} km",
        ha="center",
        va="bottom",
        size=8,
        transform=axes.transAxes,
    )
