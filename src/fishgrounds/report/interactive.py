"""Maps that can be explored in a browser: the scripts that draw them, and their data as JSON."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from markupsafe import Markup
from matplotlib import colormaps
from matplotlib.colors import Colormap, LogNorm, Normalize, to_hex

from fishgrounds.display import show
from fishgrounds.errors import FishgroundsError
from fishgrounds.geo import Grid, Region
from fishgrounds.geo.shoreline import land_outlines
from fishgrounds.report.maps import LAND, SEA, SHORE, frame_cells, map_shape

# The shapes that a map's frame takes in a browser, as height over width.
_WIDEST_FRAME = 0.45
_TALLEST_FRAME = 0.6
_ROOM_TO_PAN = 1.5  # land is drawn over this many times the frame's width and height
_SHADES = 64
_SHORE_DECIMALS = 3  # about 100 m

Marker = tuple[date | None, int, float, float]
"""A number on the map: its month (None for the whole period), the number, lon and lat."""


@dataclass(frozen=True)
class Shading:
    """How the first of a map's values is coloured."""

    label: str
    colours: str | Colormap
    norm: Normalize

    def as_json(self) -> dict[str, Any]:
        shades = colormaps.get_cmap(self.colours)(np.linspace(0, 1, _SHADES))
        return {
            "label": self.label,
            "palette": [to_hex(shade) for shade in shades],
            "low": self.norm.vmin,
            "high": self.norm.vmax,
            "isLog": isinstance(self.norm, LogNorm),
        }


@cache
def map_scripts(*names: str) -> Markup:
    """BokehJS, the base map, and then the named scripts."""
    bokeh = find_spec("bokeh")  # importing it would cost half a second
    if bokeh is None or bokeh.origin is None:
        raise FishgroundsError(
            "Maps need the package bokeh, which is missing. Install fishgrounds again."
        )
    bokeh_folder = Path(bokeh.origin).parent / "server" / "static" / "js"
    our_folder = files("fishgrounds.report") / "scripts"
    paths = (
        bokeh_folder / "bokeh.min.js",
        bokeh_folder / "bokeh-api.min.js",
        our_folder / "basemap.js",
        *(our_folder / name for name in names),
    )
    return Markup("\n".join(path.read_text(encoding="utf-8") for path in paths))


def base_map(view: Region) -> dict[str, Any]:
    """What `BaseMap` draws: `view` and the land around it. Add points at `view.unwrap(lon)`."""
    shape = map_shape(view)
    widening = max(shape / _WIDEST_FRAME, 1)
    heightening = max(_TALLEST_FRAME / shape, 1)
    lon_padding = (min(view.width * widening * _ROOM_TO_PAN, 360) - view.width) / 2
    lat_padding = (view.north - view.south) * (heightening * _ROOM_TO_PAN - 1) / 2

    west = view.west - lon_padding
    width = view.width + 2 * lon_padding
    south = max(view.south - lat_padding, -90)
    north = min(view.north + lat_padding, 90)
    return {
        "view": [view.west, view.west + view.width, view.south, view.north],
        "charted": [west, west + width, south, north],
        "land": _land_within(west, width, south, north),
        "colours": {"sea": SEA, "land": LAND, "shore": SHORE},
    }


def cell_map(
    rows: pl.DataFrame,
    grid: Grid,
    values: Mapping[str, str],
    shading: Shading,
    *,
    total: Shading | None = None,
    opening: date | None = None,
    markers: Sequence[Marker] = (),
) -> dict[str, Any]:
    """What `CellMap` draws, which comes from `rows` and nothing else.

    Args:
        rows: `month, lon, lat` and the columns of `values`, rounded to keep the page small. Where
            there is a column `dotted`, those cells get a dot.
        grid: The cells' size.
        values: The columns shown on hover, with their labels. The first gives the colour.
        shading: The colours of each month.
        total: If given, the slider starts with the sum over all months, in these colours.
        opening: The month shown first. By default, the slider's first place.
        markers: The numbers to put on the map.
    """
    view = frame_cells(rows["lon"], rows["lat"], grid)
    cells = list_cells(rows)
    numbered_rows = rows.join(cells, on=["lon", "lat"]).sort("month", "cell")
    return {
        "base": base_map(view),
        "size": grid.size,
        "columns": grid.index(view.unwrap(cells["lon"])).cast(pl.Int64).to_list(),
        "rows": grid.index(cells["lat"]).cast(pl.Int64).to_list(),
        "labels": list(values.values()),
        "months": [_month_json(month, values) for month in numbered_rows.partition_by("month")],
        "opening": _slider_place(rows, opening, starts_with_total=total is not None),
        "shading": shading.as_json(),
        "total": total.as_json() if total else None,
        "markers": [_marker_json(marker, view) for marker in markers],
    }


def list_cells(rows: pl.DataFrame) -> pl.DataFrame:
    """`cell, lon, lat`: the number by which a map's script knows each cell."""
    return rows.select("lon", "lat").unique().sort("lon", "lat").with_row_index("cell")


def _land_within(west: float, width: float, south: float, north: float) -> list[list[list[float]]]:
    """Each outline as its longitudes and its latitudes. `west` may lie beyond 180."""
    whole_turns = (west + 180) // 360 * 360
    wrapped_west = west - whole_turns
    # Slightly narrower, since a box that wraps round by a rounding error would have no width.
    region = Region(wrapped_west, wrapped_west + width - 1e-9, south, north)
    outlines = [outline + np.array([whole_turns, 0]) for outline in land_outlines(region)]
    return [outline.round(_SHORE_DECIMALS).T.tolist() for outline in outlines]


def _month_json(rows: pl.DataFrame, columns: Iterable[str]) -> dict[str, Any]:
    return {
        "name": show(rows["month"][0]),
        "cells": rows["cell"].to_list(),
        "dotted": rows.filter("dotted")["cell"].to_list() if "dotted" in rows else [],
        "values": [rows[column].to_list() for column in columns],
    }


def _slider_place(rows: pl.DataFrame, month: date | None, starts_with_total: bool) -> int:
    if month is None:
        return 0
    months = rows["month"].unique().sort().to_list()
    return months.index(month) + int(starts_with_total)


def _marker_json(marker: Marker, view: Region) -> tuple[str | None, str, float, float]:
    month, number, lon, lat = marker
    return show(month) if month else None, str(number), view.unwrap(lon), lat
