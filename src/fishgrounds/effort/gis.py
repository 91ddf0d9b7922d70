"""Writing layers to a GeoPackage."""

import warnings
from pathlib import Path

import numpy as np
import polars as pl
import shapely

from fishgrounds.geo import Grid

GIS_FILE = "effort.gpkg"
GEOMETRY = "geometry"


def cell_squares(effort: pl.DataFrame, grid: Grid) -> pl.DataFrame:
    lon = effort["lon"].to_numpy()
    lat = effort["lat"].to_numpy()
    half = grid.size / 2
    squares = shapely.box(lon - half, lat - half, lon + half, lat + half)
    return effort.with_columns(pl.col("month").dt.strftime("%Y-%m"), as_wkb(squares))


def as_wkb(shapes: np.ndarray) -> pl.Series:
    return pl.Series(GEOMETRY, shapely.to_wkb(shapes).tolist(), dtype=pl.Binary)


def add_to_layer(path: Path, layer: str, geometry_type: str, features: pl.DataFrame) -> None:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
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
                dataset_options={"VERSION": "1.2"},  # older ArcGIS and QGIS warn of later ones
            )
    except (DataLayerError, DataSourceError) as error:  # these name some SQL, not the cause
        raise OSError(f"GDAL failed on {path.name}, as it does when the disk is full") from error
