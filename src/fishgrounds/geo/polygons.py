"""Polygons from any projection, however they are drawn across 180, as WGS84 shapes within it."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from fishgrounds.errors import InputError
from fishgrounds.geo.sphere import Floats

Shapes = NDArray[np.object_]

_ALREADY_WGS84 = (None, "EPSG:4326", "EPSG:4979", "OGC:CRS84")
_LARGEST_BOUNDS = (360, 90.001, 360, 90.001)
_PIECES_PER_OUTLINE = 2_000
_MOST_PIECES = 10_000_000  # over all the outlines of a layer
_MAP = shapely.box(-180, -90, 180, 90)
_POLYGONS = (shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON)

_WIDEST_SLIVER_DEGREES = 1.0
_SLIVER_RATIO = 20
"""No zone is so many times taller than wide where it meets 180, if it is that narrow there."""


def polygon_part(shape: Any) -> Any:
    """A shape without its points and lines, which may leave it empty."""
    if shapely.get_type_id(shape) in _POLYGONS:
        return shape
    parts = shapely.get_parts(shapely.get_parts(shape))  # a collection may hold multipolygons
    return shapely.MultiPolygon(list(parts[np.isin(shapely.get_type_id(parts), _POLYGONS)]))


def to_degrees(shapes: Shapes, crs: str | None, source: str) -> Shapes:
    if crs not in _ALREADY_WGS84:
        shapes = _reproject(shapes, str(crs), source)
    if not (np.abs(shapely.total_bounds(shapes)) <= _LARGEST_BOUNDS).all():
        raise InputError(
            f"{source}: its coordinates are not longitude and latitude. Declare its projection "
            "(for a shapefile, in its .prj file), or fix their order."
        )
    return shapes


def cut_at_180(shape: Any) -> Any:
    """The shape between -180 and 180.

    >>> cut_at_180(shapely.box(170, 0, 190, 1)).bounds
    (-180.0, 0.0, 180.0, 1.0)
    """
    parts = []
    for polygon in shapely.get_parts(shape):
        holes = shapely.union_all([_area_within(ring) for ring in polygon.interiors])
        parts.append(_area_within(polygon.exterior) - holes)
    return shapely.union_all(parts)


def _reproject(shapes: Shapes, crs: str, source: str) -> Shapes:
    from pyproj import CRS, Transformer
    from pyproj.exceptions import ProjError

    try:
        if CRS(crs).is_projected:  # an edge that is straight there is curved in degrees
            shapes = shapely.segmentize(
                shapes,
                shapely.length(shapes) / min(_PIECES_PER_OUTLINE, _MOST_PIECES / len(shapes)),
            )
        transformer = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)

        def transform(x: Floats, y: Floats) -> tuple[Floats, Floats]:
            return transformer.transform(x, y, errcheck=True)

        return shapely.transform(shapes, transform, interleaved=False)
    except ProjError:
        name = crs.split('"')[1] if '"' in crs else crs
        raise InputError(
            f"{source}: its projection, {name}, is unknown or does not fit its coordinates. "
            "Export it from a GIS in WGS84 (EPSG:4326)."
        ) from None


def _area_within(ring: Any) -> Any:
    outline = _unwrap(shapely.get_coordinates(ring))
    whole = shapely.make_valid(shapely.Polygon(outline), method="structure")
    copies = [_moved_east(whole, degrees) for degrees in (-360, 0, 360)]
    parts = shapely.get_parts(shapely.intersection(copies, _MAP))
    return shapely.union_all(parts[shapely.area(parts) > 0])


def _moved_east(shape: Any, degrees: float) -> Any:
    return shapely.transform(shape, lambda points: points + np.array([degrees, 0]))


def _unwrap(points: Floats) -> Floats:
    """A closed ring whose longitudes run on across 180, without a jump.

    An edge of over 180 degrees goes the short way round, unless it spans the whole map.
    """
    is_repeat = (points[1:] == points[:-1]).all(axis=1)
    points = points[np.r_[True, ~is_repeat]] if np.count_nonzero(~is_repeat) > 2 else points
    east, north = np.diff(points, axis=0).T
    crosses_180 = (np.abs(east) > 180) & ~_spans_the_map(east, north)
    if np.sign(east[crosses_180]).sum():  # then an edge from 180 to -180 closes the ring
        crosses_180 &= np.abs(east) < 360
    turns = np.cumsum(np.r_[0, -np.sign(east) * crosses_180])
    lon = points[:, 0] + 360 * turns
    lat = points[:, 1]
    if turns[-1]:  # the ring goes round a pole
        pole = 90 * np.sign(lat.mean())
        return np.column_stack([np.r_[lon, lon[-1], lon[0]], np.r_[lat, pole, pole]])
    return np.column_stack([lon, lat])


def _spans_the_map(east: Floats, north: Floats) -> NDArray[np.bool_]:
    """Which edges of a ring join the two sides of the map, as those of a band round the globe do.

    Such a ring runs along one side of the map before the edge, and back along the other side after
    it. Taken the short way, it would enclose only a sliver there.
    """
    gap = 360 - np.abs(east)
    north_before = np.roll(north, 1)
    north_after = np.roll(north, -1)
    sideways = np.maximum(np.abs(np.roll(east, 1)), np.abs(np.roll(east, -1)))
    shorter_side = np.minimum(np.abs(north_before), np.abs(north_after))
    turns_back = north_before * north_after < 0
    is_sliver = shorter_side > _SLIVER_RATIO * np.maximum(gap, sideways)
    return np.asarray((gap <= _WIDEST_SLIVER_DEGREES) & turns_back & is_sliver)
