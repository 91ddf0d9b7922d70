"""Maps that can be explored in a browser: the scripts that draw them, and their data as JSON."""

from collections.abc import Mapping, Sequence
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

from fishgrounds.errors import FishgroundsError
from fishgrounds.geo import Grid, Region
from fishgrounds.geo.shoreline import land_outlines
from fishgrounds.report.maps import LAND, SEA, SHORE, frame_cells, map_shape

_WIDEST_WINDOW, _TALLEST_WINDOW = 0.45, 0.6  # height over width
_ROOM_TO_PAN = 1.5
_SHADES = 64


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
    """BokehJS, the base map, and then the named scripts. Importing `bokeh` would cost half a second, for nothing."""
    bokeh = find_spec("bokeh")
    if bokeh is None or bokeh.origin is None:
        raise FishgroundsError(
            "Maps need the package bokeh, which is missing. Run: pip install bokeh"
        )
    library, ours = (
        Path(bokeh.origin).parent / "server" / "static" / "js",
        files("fishgrounds.report") / "scripts",
    )
    paths = (
        library / "bokeh.min.js",
        library / "bokeh-api.min.js",
        *(ours / name for name in ("basemap.js", *names)),
    )
    return Markup("\n".join(path.read_text(encoding="utf-8") for path in paths))


def base_map(view: Region) -> dict[str, Any]:
    """What `BaseMap` draws: `view`, with the land around it. Give it other longitudes as `view.unwrap(lon)`."""
    shape, height = map_shape(view), view.north - view.south
    sideways = (
        min(view.width * max(shape / _WIDEST_WINDOW, 1) * _ROOM_TO_PAN, 360) - view.width
    ) / 2
    upward = height * (max(_TALLEST_WINDOW / shape, 1) * _ROOM_TO_PAN - 1) / 2
    west, width = view.west - sideways, view.width + 2 * sideways
    turns = (west + 180) // 360 * 360
    # A hair narrower, since a box that wraps round by a rounding error would have no width at all.
    south, north = max(view.south - upward, -90), min(view.north + upward, 90)
    charted = Region(west - turns, west - turns + width - 1e-9, south, north)
    return {
        "view": [view.west, view.west + view.width, view.south, view.north],
        "charted": [west, west + width, south, north],
        "land": [
            (outline + np.array([turns, 0])).round(3).T.tolist()
            for outline in land_outlines(charted)
        ],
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
    markers: Sequence[tuple[date | None, int, float, float]] = (),
) -> dict[str, Any]:
    """What `CellMap` draws, which comes from `rows` and nothing else.

    Args:
        rows: `month, lon, lat` and the columns of `values`, rounded to the digits that are worth their bytes.
            Where there is a column `dotted`, those cells get a dot.
        values: The columns shown on hover, with their labels. The first gives the colour.
        total: If given, the slider also offers the sum over all months, in these colours.
        opening: The month shown first. By default, the slider's first place.
        markers: Numbers on the map, as month (None for the sum), number, lon and lat.
    """
    view = frame_cells(rows["lon"], rows["lat"], grid)
    cells, months = list_cells(rows), rows["month"].unique().sort().to_list()
    numbered = rows.join(cells, on=["lon", "lat"]).sort("month", "cell")
    return {
        "base": base_map(view),
        "size": grid.size,
        "columns": grid.index(view.unwrap(cells["lon"])).cast(pl.Int64).to_list(),
        "rows": grid.index(cells["lat"]).cast(pl.Int64).to_list(),
        "labels": list(values.values()),
        "months": [
            {
                "name": _name(month["month"][0]),
                "cells": month["cell"].to_list(),
                "dotted": month.filter("dotted")["cell"].to_list() if "dotted" in month else [],
                "values": [month[column].to_list() for column in values],
            }
            for month in numbered.partition_by("month")
        ],
        "opening": months.index(opening) + (total is not None) if opening else 0,
        "shading": shading.as_json(),
        "total": total and total.as_json(),
        "markers": [
            (month and _name(month), str(number), view.unwrap(lon), lat)
            for month, number, lon, lat in markers
        ],
    }


def list_cells(rows: pl.DataFrame) -> pl.DataFrame:
    """`cell, lon, lat`: the number by which a map's script knows each cell."""
    return rows.select("lon", "lat").unique().sort("lon", "lat").with_row_index("cell")


def _name(month: date) -> str:
    return f"{month:%Y-%m}"
