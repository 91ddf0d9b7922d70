"""Named polygons from GIS files, as WGS84 shapes between -180 and 180."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import shapely
from numpy.typing import NDArray

from fishgrounds.errors import InputError
from fishgrounds.geo.sphere import Floats
from fishgrounds.tables import Column, Schema, read_table

MAX_ZONES, MAX_VERTICES = 5_000, 10_000_000
_FORMATS = (".geojson", ".json", ".gpkg", ".shp", ".zip")
_ATTRIBUTES = Schema(
    "zone file",
    (
        Column("name", "id", ("zone", "zone_name", "geoname", "名称", "渔区", "渔场", "id")),
        Column(
            "closed_from", "text", ("closed_fro", "休渔开始", "禁渔开始"), required=False
        ),  # a shapefile cuts names at ten letters
        Column("closed_to", "text", ("休渔结束", "禁渔结束"), required=False),
    ),
    advice="Give each polygon an attribute called name.",
)


@dataclass(frozen=True)
class Zones:
    """Features that share a name are one zone."""

    names: pl.Series
    shapes: NDArray[np.object_]
    closed: pl.DataFrame
    """`zone` (a place in `names`), `closed_from` and `closed_to` as written, for features that have either."""
    source: str


def read_zones(path: str | os.PathLike[str]) -> Zones:
    path = Path(path)
    shapes, attributes, crs = _read_features(path)
    if len(shapes) > MAX_ZONES or shapely.get_num_coordinates(shapes).sum() > MAX_VERTICES:
        raise InputError(
            f"{path}: is past the limit of {MAX_ZONES:,} polygons or {MAX_VERTICES:,} vertices. Simplify it."
        )
    try:
        features = read_table(attributes, _ATTRIBUTES).rows
    except InputError as error:
        raise InputError(str(error).replace("the data frame", str(path))) from None
    is_polygon = np.isin(shapely.get_type_id(shapes), (3, 6)) & ~shapely.is_empty(shapes)
    if len(faulty := np.flatnonzero(~is_polygon | features["name"].is_null().to_numpy())):
        raise InputError(
            f"{path}, feature {faulty[0] + 1}: is not a polygon with a name. Correct or remove it."
        )
    shapes = np.array([_on_the_map(shape) for shape in _in_degrees(path, shapes, crs)])
    names = features["name"].unique().sort()
    zone = features["name"].cast(pl.Enum(names)).to_physical().cast(pl.Int64)
    dates = {name: features.get_column(name, default=None) for name in ("closed_from", "closed_to")}
    closed = pl.DataFrame({"zone": zone, **dates}).cast(
        {"closed_from": pl.String, "closed_to": pl.String}
    )
    merged = np.array(
        [shapely.union_all(shapes[zone.to_numpy() == place]) for place in range(len(names))]
    )
    return Zones(
        names, merged, closed.filter(pl.any_horizontal(pl.exclude("zone").is_not_null())), str(path)
    )


def _read_features(path: Path) -> tuple[NDArray[np.object_], pl.DataFrame, str | None]:
    import pyogrio

    if not path.is_file() or path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: is not a GeoJSON, GeoPackage or shapefile on this machine.")
    try:
        with warnings.catch_warnings(action="ignore"):
            layers = [
                name
                for name, kind in pyogrio.list_layers(path)
                if kind and "Point" not in kind and "Line" not in kind
            ]
            if len(layers) != 1:
                raise InputError(
                    f"{path}: has {len(layers)} layers of polygons. Save the zones as a file with one."
                )
            meta, _, geometry, fields = pyogrio.raw.read(
                path, layers[0], force_2d=True, datetime_as_string=True, max_features=MAX_ZONES + 1
            )
        shapes = shapely.from_wkb(geometry, on_invalid="fix")
    except (
        pyogrio.errors.DataSourceError,
        pyogrio.errors.DataLayerError,
        UnicodeError,
        shapely.errors.GEOSException,
    ) as error:
        raise InputError(
            f"{path}: cannot be read as zones ({str(error)[:160]}). Export it again, in UTF-8."
        ) from None
    columns = [
        pl.Series(name, values.tolist(), strict=False)
        for name, values in zip(meta["fields"], fields, strict=True)
    ]
    if not len(shapes) or not columns:
        raise InputError(f"{path}: holds no named polygons. {_ATTRIBUTES.advice}")
    return shapes, pl.DataFrame(columns), meta["crs"]


def _in_degrees(path: Path, shapes: NDArray[np.object_], crs: str | None) -> NDArray[np.object_]:
    if crs not in (None, "EPSG:4326", "EPSG:4979", "OGC:CRS84"):
        from pyproj import CRS, Transformer

        if CRS(crs).is_projected:  # an edge that is straight there is curved in degrees
            shapes = shapely.segmentize(shapes, shapely.length(shapes) / 2000)
        shapes = shapely.transform(
            shapes, Transformer.from_crs(crs, 4326, always_xy=True).transform, interleaved=False
        )
    if not (np.abs(shapely.total_bounds(shapes)) <= (360, 90.001, 360, 90.001)).all():
        raise InputError(
            f"{path}: its coordinates are not longitude and latitude. Declare its projection, or fix their order."
        )
    return shapes


def _on_the_map(shape: Any) -> Any:
    """The shape cut at 180, however it was drawn across it."""

    def area(ring: Any) -> Any:
        whole = shapely.make_valid(
            shapely.Polygon(_unwrapped(shapely.get_coordinates(ring))), method="structure"
        )
        turned = [
            shapely.transform(whole, lambda points, turn=turn: points + np.array([turn, 0]))
            for turn in (-360, 0, 360)
        ]
        parts = shapely.get_parts(shapely.intersection(turned, shapely.box(-180, -90, 180, 90)))
        return shapely.union_all(parts[shapely.area(parts) > 0])

    polygons = shapely.get_parts(shape)
    return shapely.union_all(
        [area(part.exterior) - shapely.union_all([*map(area, part.interiors)]) for part in polygons]
    )


def _unwrapped(points: Floats) -> Floats:
    """An edge of over 180 degrees goes the short way, unless it spans the whole map."""
    steps = np.diff(points[:, 0], prepend=points[0, 0])
    turns = np.cumsum(np.where((np.abs(steps) > 180) & (np.abs(steps) < 360), -np.sign(steps), 0))
    lon = points[:, 0] + 360 * turns
    if turns[-1]:  # the ring goes round a pole
        pole = 90 * np.sign(points[:, 1].mean())
        return np.column_stack([np.r_[lon, lon[-1], lon[0]], np.r_[points[:, 1], pole, pole]])
    return np.column_stack([lon, points[:, 1]])
