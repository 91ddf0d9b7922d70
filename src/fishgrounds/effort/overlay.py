"""Cutting steps where they cross the boundaries of zones."""

import numpy as np

from fishgrounds.compiled import kernel
from fishgrounds.effort.allocate import Spans
from fishgrounds.effort.edge_index import TOUCH, EdgeIndex, add_crossings, zone_holds
from fishgrounds.effort.ledger import ZoneSpans
from fishgrounds.geo.sphere import Floats
from fishgrounds.tables.spill import order_of
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags, Ints, degrees_east

_ZONE, _PING, _START, _END = range(4)  # the rows of a table of parts
_END_OF_STEP = -1


def within_zones(tracks: Tracks, chosen: Flags, index: EdgeIndex) -> ZoneSpans:
    """The parts of the chosen steps in each zone, by zone and then in order."""
    pings = np.flatnonzero(chosen)
    parts = np.empty((4, len(pings) * 3 // 2 + 16), np.int64)  # enough unless zones overlap
    count = _overlay(tracks.time, tracks.lon, tracks.lat, pings, index, parts)
    if count > parts.shape[1]:
        parts = np.empty((4, count), np.int64)
        _overlay(tracks.time, tracks.lon, tracks.lat, pings, index, parts)
    order = order_of(parts[_ZONE, :count])
    spans = Spans(parts[_PING][order], parts[_START][order], parts[_END][order])
    return ZoneSpans(spans, parts[_ZONE][order])


@kernel
def _overlay(
    time: Ints, lon: Floats, lat: Floats, pings: Ints, index: EdgeIndex, parts: Ints
) -> int:
    """Fill `parts` as far as it has room, and return the room needed.

    The zones that the vessel is in are carried along the track. Only a crossed one is tested again.
    """
    count = 0
    previous_ping = -2
    inside = [0][:0]  # empty lists, of types that Numba can tell
    crossings = [(0.0, 0)][:0]
    for ping in pings:
        x = lon[ping - 1]
        y = lat[ping - 1]
        east = degrees_east(x, lon[ping])
        north = lat[ping] - y
        if ping != previous_ping + 1:
            inside = [zone for zone in range(index.zones) if zone_holds(index, zone, x, y)]
        previous_ping = ping

        crossings.clear()
        add_crossings(index, x, y, east, north, crossings)
        if abs(x + east) >= 180 or x == -180:
            add_crossings(index, x - 360 * np.sign(x), y, east, north, crossings)
        crossings.append((1.0, _END_OF_STEP))

        now = time[ping - 1]
        for place, (share, crossed) in enumerate(crossings):
            until = time[ping - 1] + round(share * (time[ping] - time[ping - 1]))
            if until > now:
                for slot in range(max(len(inside), 1)):
                    if count < parts.shape[1]:
                        parts[_ZONE, count] = inside[slot] if inside else index.zones
                        parts[_PING, count] = ping
                        parts[_START, count] = now
                        parts[_END, count] = until
                    count += 1
                now = until
            if crossed != _END_OF_STEP:
                beyond = _midway_to_next(crossings, place)
                _update(inside, index, crossed, x + beyond * east, y + beyond * north)
    return count


@kernel
def _midway_to_next(crossings: list[tuple[float, int]], place: int) -> float:
    """A share of the way that is clear of this crossing and of the next one that differs."""
    share = crossings[place][0]
    while place < len(crossings) - 1 and crossings[place][0] <= share + TOUCH:
        place += 1
    return (share + crossings[place][0]) / 2


@kernel
def _update(inside: list[int], index: EdgeIndex, zone: int, lon: float, lat: float) -> None:
    wrapped_lon = lon - 360 * np.floor((lon + 180) / 360)
    is_inside = zone_holds(index, zone, wrapped_lon, lat)
    if is_inside and zone not in inside:
        inside.append(zone)
    elif not is_inside and zone in inside:
        inside.remove(zone)
