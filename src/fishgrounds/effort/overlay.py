"""Cutting steps where they cross the boundaries of zones."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from fishgrounds.compiled import kernel
from fishgrounds.effort.allocate import Spans
from fishgrounds.geo.sphere import Floats
from fishgrounds.tables.spill import order_of
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Ints, degrees_east

_TOUCH = 1e-9  # a step that only touches an edge is checked too


class EdgeIndex(NamedTuple):
    """The zones' edges, filed by square to find crossings, and by row of squares and zone to test a point."""

    edges: Floats
    zone: Ints
    west: float
    south: float
    side: float
    columns: int
    rows: int
    zones: int
    square_starts: Ints
    square_edges: Ints
    row_starts: Ints
    row_edges: Ints


def index_edges(shapes: NDArray[np.object_]) -> EdgeIndex:
    west, south, east, north = shapely.total_bounds(shapes)
    side = max(east - west, north - south) / np.clip(
        2 * np.sqrt(shapely.get_num_coordinates(shapes).sum()), 32, 1500
    )
    parts, zone = shapely.get_parts(shapely.segmentize(shapes, side * 0.9), return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    joined = ring[1:] == ring[:-1]
    edges, zone = np.column_stack([points[:-1], points[1:]])[joined], zone[part[ring[1:][joined]]]
    west, south = west - side / 2, south - side / 2
    columns, rows = int((east - west) / side) + 2, int((north - south) / side) + 2
    column, row = (
        ((edges[:, ::2] - west) / side).astype(int),
        ((edges[:, 1::2] - south) / side).astype(int),
    )
    squares = _file((row[:, :, None] * columns + column[:, None, :]).reshape(-1, 4), rows * columns)
    by_row = _file(row * len(shapes) + zone[:, None], rows * len(shapes))
    return EdgeIndex(edges, zone, west, south, side, columns, rows, len(shapes), *squares, *by_row)


def _file(drawers: Ints, count: int) -> tuple[Ints, Ints]:
    """Put each edge, once, in each of its drawers: where every drawer starts, and the edges in order."""
    drawer, edge = np.divmod(
        np.unique(drawers * len(drawers) + np.arange(len(drawers))[:, None]), len(drawers)
    )
    return np.searchsorted(drawer, np.arange(count + 1)), edge


def within_zones(tracks: Tracks, steps: Spans, index: EdgeIndex) -> tuple[Spans, Ints]:
    """The parts of whole steps that lie in each zone, by zone and then in order, and their zones.

    The parts in no zone come last, under the number after the last zone's.
    """
    parts = np.empty((4, len(steps.ping) * 3 // 2 + 16), np.int64)
    while (
        count := _overlay(tracks.time, tracks.lon, tracks.lat, steps.ping, index, parts)
    ) > parts.shape[1]:
        parts = np.empty((4, count), np.int64)
    order = order_of(parts[0, :count])
    zone, *spans = (values[order] for values in parts)
    return Spans(*spans), zone


@kernel
def _holds(index: EdgeIndex, zone: int, lon: float, lat: float) -> bool:
    """Count the edges to the east. As with cells, a zone owns its south and west edges."""
    row = int(np.floor((lat - index.south) / index.side))
    inside = False
    if 0 <= row < index.rows:
        for place in range(
            index.row_starts[row * index.zones + zone],
            index.row_starts[row * index.zones + zone + 1],
        ):
            edge = index.row_edges[place]
            y0, y1 = index.edges[edge, 1], index.edges[edge, 3]
            if (y0 > lat) != (y1 > lat):
                x0, x1 = index.edges[edge, 0], index.edges[edge, 2]
                inside ^= lon < x0 + (lat - y0) / (y1 - y0) * (x1 - x0)
    return inside


@kernel
def _add_crossings(
    index: EdgeIndex, x: float, y: float, east: float, north: float, found: list[tuple[float, int]]
) -> None:
    """Add the share of the way, and the zone, of each edge that the step meets."""
    left, right = (
        (min(x, x + east) - index.west) / index.side,
        (max(x, x + east) - index.west) / index.side,
    )
    low, high = (
        (min(y, y + north) - index.south) / index.side,
        (max(y, y + north) - index.south) / index.side,
    )
    first, stop = max(int(left), 0), min(int(right) + 1, index.columns)
    for row in range(max(int(low), 0), min(int(high) + 1, index.rows) if first < stop else 0):
        for place in range(
            index.square_starts[row * index.columns + first],
            index.square_starts[row * index.columns + stop],
        ):
            edge = index.square_edges[place]
            to_x, to_y = index.edges[edge, 0] - x, index.edges[edge, 1] - y
            along_x, along_y = (
                index.edges[edge, 2] - index.edges[edge, 0],
                index.edges[edge, 3] - index.edges[edge, 1],
            )
            scale = 1 / (east * along_y - north * along_x)
            on_step, on_edge = (
                (to_x * along_y - to_y * along_x) * scale,
                (to_x * north - to_y * east) * scale,
            )
            if -_TOUCH <= on_step <= 1 + _TOUCH and -_TOUCH <= on_edge <= 1 + _TOUCH:
                found.append((min(max(on_step, 0.0), 1.0), index.zone[edge]))
                slot = len(found) - 1
                while slot and found[slot - 1][0] > found[slot][0]:
                    found[slot - 1], found[slot] = found[slot], found[slot - 1]
                    slot -= 1


@kernel
def _overlay(
    time: Ints, lon: Floats, lat: Floats, pings: Ints, index: EdgeIndex, parts: Ints
) -> int:
    """Fill `parts` as far as it has room, and return the room needed. Only a crossed zone is tested again."""
    count, previous = 0, -2
    inside, found = [0][:0], [(0.0, 0)]
    for ping in pings:
        x, y, east, north = (
            lon[ping - 1],
            lat[ping - 1],
            degrees_east(lon[ping - 1], lon[ping]),
            lat[ping] - lat[ping - 1],
        )
        if ping != previous + 1:
            inside = [zone for zone in range(index.zones) if _holds(index, zone, x, y)]
        previous = ping
        found.clear()
        _add_crossings(index, x, y, east, north, found)
        if abs(x + east) >= 180 or x == -180:
            _add_crossings(index, x - 360 * np.sign(x), y, east, north, found)
        now = time[ping - 1]
        for place in range(len(found) + 1):
            share, crossed = found[place] if place < len(found) else (1.0, -1)
            until = time[ping - 1] + round(share * (time[ping] - time[ping - 1]))
            if until > now:
                for slot in range(max(len(inside), 1)):
                    zone = inside[slot] if inside else index.zones
                    if count < parts.shape[1]:
                        parts[0, count], parts[1, count], parts[2, count], parts[3, count] = (
                            zone,
                            ping,
                            now,
                            until,
                        )
                    count += 1
                now = until
            if crossed >= 0:
                beyond = place
                while beyond < len(found) and found[beyond][0] <= share + _TOUCH:
                    beyond += 1
                middle = (share + (found[beyond][0] if beyond < len(found) else 1.0)) / 2
                at = x + middle * east
                is_inside = _holds(
                    index, crossed, at - 360 * np.floor((at + 180) / 360), y + middle * north
                )
                if is_inside and crossed not in inside:
                    inside.append(crossed)
                elif not is_inside and crossed in inside:
                    inside.remove(crossed)
    return count
