"""Sharing the time between two pings among the days and cells that it passes through."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fishgrounds.compiled import kernel
from fishgrounds.effort.calendar import Calendar
from fishgrounds.geo.grid import EDGE_TOLERANCE, Grid
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Ints, degrees_east

# How finely to cut a span.
UNCUT, BY_DAY, BY_CELL, IN_LAST_CELL, AT_LAST_PING = range(5)
_NEVER = 1 << 62


@dataclass(frozen=True)
class Spans:
    """Stretches of time, each within the step that ends at a ping. The vessel moves evenly along the step."""

    ping: Ints
    start: Ints
    end: Ints

    def take(self, rows: Ints | NDArray[np.bool_]) -> "Spans":
        return Spans(self.ping[rows], self.start[rows], self.end[rows])


def whole_steps(tracks: Tracks, chosen: NDArray[np.bool_]) -> Spans:
    ping = np.flatnonzero(chosen)
    return Spans(ping, tracks.time[ping - 1], tracks.time[ping])


def allocate(
    tracks: Tracks, spans: Spans, key: Ints, cut: NDArray[np.int8], calendar: Calendar, grid: Grid
) -> pl.DataFrame:
    """Rows of `span, day, column, row, ms`, whose whole milliseconds sum exactly to those of the spans.

    Neighbouring spans with one key share a row while day and cell stay the same; `span` is the first of them.
    """
    pieces = np.empty((5, len(key) // 4 + 16), np.int64)
    arguments = tracks.time, tracks.lon, tracks.lat, spans.ping, spans.start, spans.end, key, cut
    while (
        count := _cut(*arguments, calendar.edges, *calendar.period_ms, grid.size, pieces)
    ) > pieces.shape[1]:
        pieces = np.empty((5, count), np.int64)
    return pl.DataFrame(
        dict(zip(("span", "day", "column", "row", "ms"), pieces[:, :count], strict=True))
    )


@kernel
def _leaves(cell: int, origin: float, change: float, since: int, duration: int) -> int:
    """When a coordinate, counted in cells, leaves this one."""
    share = (cell + (change > 0) - origin) / change if change else 2.0
    return since + round(share * duration) if share <= 1 else _NEVER


@kernel
def _cut(
    time: Ints,
    lon: Floats,
    lat: Floats,
    pings: Ints,
    starts: Ints,
    ends: Ints,
    keys: Ints,
    cuts: NDArray[np.int8],
    day_edges: Ints,
    period_start: int,
    period_end: int,
    size: float,
    pieces: Ints,
) -> int:
    """Fill `pieces` as far as it has room, and return the room needed."""
    count, day, half_turn = 0, 0, round(180 / size)
    current = (-1, 0, 0, 0)
    for span in range(len(pings)):
        ping, cut, now = pings[span], cuts[span], starts[span]
        since, duration = time[ping - 1], time[ping] - time[ping - 1]
        x = y = east = north = 0.0
        if cut >= BY_CELL:
            origin = ping - 1 if cut == BY_CELL else ping
            x, y = lon[origin] / size + EDGE_TOLERANCE, lat[origin] / size + EDGE_TOLERANCE
            east, north = (
                degrees_east(lon[origin], lon[ping]) / size,
                (lat[ping] - lat[origin]) / size,
            )
        column, row = int(np.floor(x)), int(np.floor(y))
        while now < ends[span]:
            moment = time[ping] if cut == AT_LAST_PING else now
            if not day_edges[day] <= moment < day_edges[day + 1]:
                day = np.searchsorted(day_edges, moment, "right") - 1
            if cut == UNCUT:
                next_day = (
                    period_start
                    if now < period_start
                    else period_end
                    if now < period_end
                    else _NEVER
                )
            else:
                next_day = _NEVER if cut == AT_LAST_PING else day_edges[day + 1]
            next_column, next_row = (
                _leaves(column, x, east, since, duration),
                _leaves(row, y, north, since, duration),
            )
            until = min(ends[span], next_day, next_column, next_row)
            if until > now:
                wrapped = column + 2 * half_turn * ((column < -half_turn) - (column >= half_turn))
                if current != (keys[span], day, wrapped, row):
                    current = (keys[span], day, wrapped, row)
                    count += 1
                    if count <= pieces.shape[1]:
                        for field, value in enumerate((span, day, wrapped, row, 0)):
                            pieces[field, count - 1] = value
                if count <= pieces.shape[1]:
                    pieces[4, count - 1] += until - now
                now = until
            if next_column == until:
                column += 1 if east > 0 else -1
            if next_row == until:
                row += 1 if north > 0 else -1
    return count
