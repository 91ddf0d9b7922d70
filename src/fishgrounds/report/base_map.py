"""What lies under an interactive map's data: land, zones, ports and a locator, as JSON."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import shapely

from fishgrounds.geo import Region
from fishgrounds.geo.shoreline import land_outlines
from fishgrounds.geo.sphere import Floats, wrap_longitude
from fishgrounds.geo.zones import Zones
from fishgrounds.report.maps import LAND, SEA, SHORE, longitude_scale, map_shape

# The shapes that a map's frame takes in a browser, as height over width.
_WIDEST_FRAME = 0.45
_TALLEST_FRAME = 0.9
_ROOM_TO_PAN = 1.5  # land is drawn over this many times the frame's width and height
_SHORE_DECIMALS = 3  # about 100 m
_ZONE_DECIMALS = 4
_FINEST_ZONE_DEGREES = 1e-4
_MOST_ZONE_VERTICES = 25_000
_MOST_SHORE_VERTICES = 40_000
_MOST_PORTS = 500
_FAR_LAND_STEPS = 600  # land beyond the first view is true to its width over this
_LOCATOR_STEPS = 200
_LOCATOR_SHAPE = 0.75  # height over width, as in base.css
_LOCATOR_WIDTH_IN_VIEWS = 4
_NARROWEST_LOCATOR_DEGREES = 40

Outline = list[list[float]]
"""Its longitudes, and then its latitudes."""


@dataclass(frozen=True)
class Places:
    """What to name on a map. Ports are found from tracks, so a public page must have none."""

    zones: Zones | None = None
    ports: pl.DataFrame | None = None
    """`name, lon, lat`, with the most important first."""


@dataclass(frozen=True)
class _Box:
    """Unlike a region's, its longitudes may lie any way beyond 180."""

    west: float
    east: float
    south: float
    north: float

    def edges(self) -> list[float]:
        return [self.west, self.east, self.south, self.north]


def base_map(
    view: Region, places: Places | None = None, whole: Region | None = None
) -> dict[str, Any]:
    """What `BaseMap` draws. Add points at `beside(view, lon)`.

    Args:
        view: What the map opens on. The land around it is drawn too.
        places: With these, even if they are empty, the map also gets a locator.
        whole: If it is more than `view`, it gets coarser land, and a button that shows it.
    """
    first_view = _Box(view.west, view.west + view.width, view.south, view.north)
    charted = _with_room_to_pan(first_view, map_shape(view))
    base: dict[str, Any] = {
        "view": first_view.edges(),
        "charted": charted.edges(),
        "land": _as_lists(_detailed_land(charted, view), _SHORE_DECIMALS),
        "colours": {"sea": SEA, "land": LAND, "shore": SHORE},
    }
    if whole is not None and whole != view:
        base["far"] = _far_json(view, whole)
    if places is not None:
        base["locator"] = _locator_json(view)
        base["zones"] = [] if places.zones is None else _zones_json(places.zones, view, charted)
        base["ports"] = [] if places.ports is None else _ports_json(places.ports, view)
    return base


def zones_in(view: Region, zones: Zones) -> list[dict[str, Any]]:
    """For a fixed map: each zone's `name`, whether it `closes`, and its `outlines`."""
    return _zones_json(zones, view, _Box(view.west, view.west + view.width, view.south, view.north))


def beside(view: Region, lon: Any) -> Any:
    """Longitudes within half a turn of the view's middle. It takes numbers, arrays or series.

    >>> [beside(Region(170, -170, 0, 10), lon) for lon in (-175, 160)]
    [185.0, 160.0]
    """
    opposite = view.west + view.width / 2 - 180
    return opposite + (lon - opposite) % 360


def _with_room_to_pan(box: _Box, shape: float) -> _Box:
    width = box.east - box.west
    widening = max(shape / _WIDEST_FRAME, 1)
    heightening = max(_TALLEST_FRAME / shape, 1)
    lon_padding = (min(width * widening * _ROOM_TO_PAN, 360) - width) / 2
    lat_padding = (box.north - box.south) * (heightening * _ROOM_TO_PAN - 1) / 2
    return _Box(
        west=box.west - lon_padding,
        east=box.east + lon_padding,
        south=max(box.south - lat_padding, -90),
        north=min(box.north + lat_padding, 90),
    )


def _far_json(view: Region, whole: Region) -> dict[str, Any]:
    west = beside(view, whole.west)
    east = beside(view, whole.east)
    if west >= east:  # it reaches round to the far side of the globe
        west = view.west + view.width / 2 - 180
        east = west + 360
    box = _Box(west, east, whole.south, whole.north)
    charted = _with_room_to_pan(box, map_shape(whole))
    land = _coarse_land(charted, _FAR_LAND_STEPS)
    return {"view": box.edges(), "charted": charted.edges(), "land": land}


def _locator_json(view: Region) -> dict[str, Any] | None:
    """A map of a whole ocean needs none."""
    width = max(_LOCATOR_WIDTH_IN_VIEWS * view.width, _NARROWEST_LOCATOR_DEGREES)
    height = width * longitude_scale(view) * _LOCATOR_SHAPE
    if width > 360 or height > 180:
        return None
    west = view.west + (view.width - width) / 2
    south = float(np.clip((view.south + view.north - height) / 2, -90, 90 - height))
    box = _Box(west, west + width, south, min(south + height, 90))
    return {"box": box.edges(), "land": _coarse_land(box, _LOCATOR_STEPS)}


def _zones_json(zones: Zones, view: Region, charted: _Box) -> list[dict[str, Any]]:
    """Zones that close come first, so that their names are written first."""
    parts, zone_of_part = shapely.get_parts(zones.shapes, return_index=True)
    west, south, east, north = shapely.bounds(parts).T
    middle = (west + east) / 2
    turn = np.round(beside(view, middle) - middle)
    is_charted = (east + turn >= charted.west) & (west + turn <= charted.east)
    is_charted &= (north >= charted.south) & (south <= charted.north)
    simple_parts = _simplified(parts[is_charted])
    turn = turn[is_charted]
    zone_of_part = zone_of_part[is_charted]

    rings_by_zone: dict[int, list[Floats]] = {}
    for part, degrees, zone in zip(simple_parts, turn, zone_of_part.tolist(), strict=True):
        for ring in shapely.get_rings(shapely.get_parts(part)):
            moved = shapely.get_coordinates(ring) + np.array([degrees, 0])
            rings_by_zone.setdefault(zone, []).append(moved)
    closing = set(zones.closed["zone"])
    drawn = [
        _zone_json(zones.names[zone], zone in closing, rings)
        for zone, rings in rings_by_zone.items()
    ]
    return sorted(drawn, key=lambda zone: not zone["closes"])


def _zone_json(name: str, closes: bool, rings: list[Floats]) -> dict[str, Any]:
    """The name stands at the north-western vertex."""
    vertices = np.concatenate(rings).round(_ZONE_DECIMALS)
    lon, lat = vertices[np.argmax(vertices[:, 1] - vertices[:, 0])].tolist()
    outlines = _as_lists(rings, _ZONE_DECIMALS)
    return {"name": name, "closes": closes, "x": lon, "y": lat, "outlines": outlines}


def _simplified(polygons: np.ndarray) -> np.ndarray:
    """With as much detail as the page has room for. The smallest polygons may become empty."""
    tolerance = _FINEST_ZONE_DEGREES
    while shapely.get_num_coordinates(polygons).sum() > _MOST_ZONE_VERTICES:
        polygons = shapely.simplify(polygons, tolerance, preserve_topology=False)
        tolerance *= 2
    return polygons


def _ports_json(ports: pl.DataFrame, view: Region) -> list[dict[str, Any]]:
    places = ports.head(_MOST_PORTS).select("name", x=beside(view, pl.col("lon")), y="lat")
    return places.with_columns(pl.col("x", "y").round(_ZONE_DECIMALS)).to_dicts()


def _detailed_land(box: _Box, view: Region) -> list[Floats]:
    """In the detail that suits the view, unless the shore is too intricate for the page."""
    outlines = _land_within(box, view)
    return outlines if sum(map(len, outlines)) <= _MOST_SHORE_VERTICES else _land_within(box)


def _coarse_land(box: _Box, steps: int) -> list[Outline]:
    tolerance = (box.east - box.west) / steps
    visible = [ring for ring in _land_within(box) if np.ptp(ring, axis=0).max() > 2 * tolerance]
    lines = [shapely.simplify(shapely.linestrings(ring), tolerance / 2) for ring in visible]
    return _as_lists([shapely.get_coordinates(line) for line in lines], decimals=2)


def _land_within(box: _Box, view: Region | None = None) -> list[Floats]:
    wrapped_west = wrap_longitude(box.west)
    # Slightly narrower, since a box that wraps round by a rounding error would have no width.
    width = box.east - box.west - 1e-9
    region = Region(wrapped_west, wrapped_west + width, box.south, box.north)
    whole_turns = np.array([round(box.west - wrapped_west), 0])
    return [outline + whole_turns for outline in land_outlines(region, view)]


def _as_lists(outlines: list[Floats], decimals: int) -> list[Outline]:
    return [outline.round(decimals).T.tolist() for outline in outlines]
