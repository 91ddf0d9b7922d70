"""Cells and hauls as a GeoPackage."""

import warnings
from pathlib import Path

import numpy as np
import polars as pl
import shapely

from fishgrounds.geo import Grid
from fishgrounds.geo.sphere import wrap_longitude
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.runs import find_runs, mark_runs, sum_runs
from fishgrounds.tracks.steps import Flags

GEOMETRY = "geometry"
_TOLERANCE_DEGREES = 0.0002  # about 20 m


def haul_lines(tracks: Tracks, fishing_steps: Flags, power_kw: pl.Series) -> pl.DataFrame:
    """A line for each unbroken run of fishing. One that crosses 180 runs on past it, so that it draws as one."""
    first, last = find_runs(fishing_steps, tracks.observed)
    ping = np.flatnonzero(mark_runs(first - 1, last, len(tracks)))
    haul = np.repeat(np.arange(len(first)), last - first + 2)
    origin = tracks.lon[first - 1][haul]
    lon = tracks.lon[ping] + np.round(
        wrap_longitude(tracks.lon[ping] - origin) + origin - tracks.lon[ping]
    )
    lines = (
        shapely.linestrings(lon, tracks.lat[ping], indices=haul)
        if len(first)
        else np.empty(0, object)
    )
    hours = sum_runs(tracks.hours, first, last)
    return pl.DataFrame(
        {
            "vessel": tracks.names.gather(tracks.vessel[first]),
            "start": tracks.times(first - 1),
            "end": tracks.times(last),
            "fishing_hours": hours,
            "kw_hours": power_kw.gather(tracks.vessel[first]) * pl.Series(hours),
            GEOMETRY: _as_wkb(shapely.simplify(lines, _TOLERANCE_DEGREES, preserve_topology=False)),
        }
    )


def cell_squares(effort: pl.DataFrame, grid: Grid) -> pl.DataFrame:
    lon, lat, half = effort["lon"].to_numpy(), effort["lat"].to_numpy(), grid.size / 2
    squares = shapely.box(lon - half, lat - half, lon + half, lat + half)
    return effort.with_columns(
        pl.col("month").dt.strftime("%Y-%m"), _as_wkb(squares).alias(GEOMETRY)
    )


def add_to_layer(path: Path, layer: str, geometry_type: str, features: pl.DataFrame) -> None:
    import pyogrio

    with warnings.catch_warnings(action="ignore"):
        pyogrio.write_arrow(
            features.to_arrow(compat_level=pl.CompatLevel.oldest()),
            path,
            layer=layer,
            driver="GPKG",
            geometry_name=GEOMETRY,
            geometry_type=geometry_type,
            crs="EPSG:4326",
            append=path.exists() and layer in pyogrio.list_layers(path)[:, 0],
            dataset_options={
                "VERSION": "1.2"
            },  # which older ArcGIS and QGIS open without a warning
        )


def _as_wkb(shapes: np.ndarray) -> pl.Series:
    return pl.Series(shapely.to_wkb(shapes).tolist(), dtype=pl.Binary)
