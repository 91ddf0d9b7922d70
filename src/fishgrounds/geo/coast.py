"""How far a position is from the shore, and on which side of it."""

from dataclasses import dataclass
from functools import cache, lru_cache
from threading import Lock

import numpy as np
import shapely
from numpy.typing import NDArray
from pykdtree.kdtree import KDTree

from fishgrounds.geo.lattice import on_lattice
from fishgrounds.geo.shoreline import load_rings
from fishgrounds.geo.sphere import KM_PER_DEGREE, Floats, chord_to_arc, to_xyz, wrap_longitude

_COARSE_DEGREES = 0.05
_FINER = (
    (9.0, 0.01),
    (2.0, 0.001),
)  # nearer than so many km, positions are measured on a lattice of so many degrees
_COARSE_SPACING_KM, _FINE_SPACING_KM = 5.0, 0.15
_TILE_DEGREES = 5
_GEOS = Lock()  # prepared geometries build their index on first use, which is not thread-safe


def coast_distance_km(lon: Floats, lat: Floats) -> Floats:
    """Distance to the shore of a sea or large lake, negative on land.

    It is true to about 0.3 km within 1 km of the shore, to 1 km within 5 km, and to 4 km further out. Tracks revisit
    the same water, so each spot is measured once per call.
    """
    lon, lat = np.asarray(lon, float), np.asarray(lat, float)
    distance = on_lattice(lon, lat, _COARSE_DEGREES, _measure_roughly)
    near = np.arange(len(lon))
    for km, degrees in _FINER:
        near = near[np.abs(distance[near]) < km]
        distance[near] = on_lattice(lon[near], lat[near], degrees, _measure_closely)
    return distance


def is_land(lon: Floats, lat: Floats) -> NDArray[np.bool_]:
    lon, lat = wrap_longitude(np.asarray(lon, float)), np.asarray(lat, float)
    land = np.zeros(len(lon), bool)
    for tile, rows in _by_tile(lon, lat):
        with _GEOS:
            polygons = _land_in_tile(*tile)
            if len(polygons):
                _, inside = shapely.STRtree(shapely.points(lon[rows], lat[rows])).query(
                    polygons, "intersects"
                )
                land[rows] = (
                    np.bincount(inside, minlength=len(rows)) % 2 == 1
                )  # a lake lies inside two rings
    return land


def _measure_roughly(lon: Floats, lat: Floats) -> Floats:
    distance = chord_to_arc(_world_shore().query(to_xyz(lon, lat))[0])
    return np.where(is_land(lon, lat), -distance, distance)


def _measure_closely(lon: Floats, lat: Floats) -> Floats:
    distance = np.empty(len(lon))
    for tile, rows in _by_tile(lon, lat):
        distance[rows] = _shore_near_tile(*tile).query(to_xyz(lon[rows], lat[rows]))[0]
    return np.where(is_land(lon, lat), -distance, distance)


def _by_tile(lon: Floats, lat: Floats) -> list[tuple[tuple[int, int], NDArray[np.int64]]]:
    """Rows grouped by the south-west corner of their tile."""
    corners = (np.floor(np.column_stack([lon, lat]) / _TILE_DEGREES) * _TILE_DEGREES).astype(int)
    keys = corners[:, 0] * 1000 + corners[:, 1]
    order = np.argsort(keys, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
    return [
        ((int(corners[rows[0], 0]), int(corners[rows[0], 1])), rows) for rows in groups if len(rows)
    ]


@cache
def _land_in_tile(west: int, south: int) -> NDArray[np.object_]:
    rings = load_rings("h")
    box = (west - 0.01, south - 0.01, west + _TILE_DEGREES + 0.01, south + _TILE_DEGREES + 0.01)
    polygons = shapely.clip_by_rect(rings.polygons(rings.touching(*box)), *box)
    shapely.prepare(polygons)
    return polygons


@dataclass(frozen=True)
class _Edges:
    """The straight pieces of the shore."""

    start: NDArray[np.float32]
    step: NDArray[np.float32]
    km: NDArray[np.float32]

    def points(self, chosen: NDArray[np.int64], spacing_km: float) -> Floats:
        """Points along the chosen edges, no further apart than `spacing_km`."""
        counts = np.ceil(self.km[chosen] / spacing_km).astype(int)
        edge = np.repeat(chosen, counts)
        share = (np.arange(len(edge)) - np.repeat(counts.cumsum() - counts, counts)) / np.repeat(
            counts, counts
        )
        return self.start[edge] + share[:, None] * self.step[edge]


@cache
def _edges() -> _Edges:
    rings = load_rings("h")
    start, step = rings.points[:-1], np.diff(rings.points, axis=0)
    km = np.float32(KM_PER_DEGREE) * np.hypot(
        step[:, 0] * np.cos(np.radians(start[:, 1])), step[:, 1]
    )
    km[rings.starts[1:] - 1] = 0  # the jump from one ring to the next
    # Land is cut along 180, and Antarctica also along 0 and at the pole. Those cuts are not shore.
    is_cut = (np.abs(start[:, 0]) == 180) | ((start[:, 0] == 0) & (start[:, 1] < -60))
    km[(is_cut & (step[:, 0] == 0)) | (start[:, 1] == -90)] = 0
    return _Edges(start, step, km)


@cache
def _world_shore() -> KDTree:
    edges = _edges()
    milestone = (np.cumsum(edges.km, dtype=float) / _COARSE_SPACING_KM).astype(np.int32)
    keep = np.diff(milestone, prepend=-1) > 0
    keep[load_rings("h").starts] = True  # every islet
    return KDTree(to_xyz(*edges.points(np.flatnonzero(keep), _COARSE_SPACING_KM).T))


@lru_cache(maxsize=256)
def _shore_near_tile(west: int, south: int) -> KDTree:
    edges, half = _edges(), _TILE_DEGREES / 2
    reach = 0.5  # degrees of latitude: the nearness in _FINER, plus the longest edges
    band = np.flatnonzero(np.abs(edges.start[:, 1] - np.float32(south + half)) < half + reach)
    sideways = reach / max(np.cos(np.radians(abs(south + half) + half)), 0.02)
    chosen = band[np.abs(wrap_longitude(edges.start[band, 0] - (west + half))) < half + sideways]
    return KDTree(to_xyz(*edges.points(chosen, _FINE_SPACING_KM).T))
