"""What our trained model sees of each ping. All is measured over spans of time, so the ping rate matters little."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fishgrounds.activity.auto import AutoTrawl
from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import KM_PER_DEGREE, Floats
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import MS_PER_HOUR, Flags, Ints, degrees_east, km_between

Matrix = NDArray[np.float32]
"""A row for each feature and a column for each ping."""

WINDOW_MINUTES = (4, 12, 40, 120, 360)
_MOTION = (
    "speed",
    "speed before",
    "speed after",
    "implied speed before",
    "implied speed after",
    "turn",
)
_TRIP = ("hours from departure", "hours to arrival", "km from departure", "km to arrival")
_GROUND = ("hours since the first stop", "hours to the last stop", "hours within the stops")
_TOWS = (
    "in a haul by auto",
    "towing odds",
    "towing odds after",
    "hours since a tow",
    "hours to a tow",
    "hours from tows",
)
_IN_TOW = ("hours into the tow", "hours left of the tow")
_IN_WINDOW = (
    *(
        f"{name} {side}"
        for side in ("before", "after")
        for name in ("mean speed", "speed spread", "straightness")
    ),
    "straightness around",
)
FEATURES = (
    *_MOTION,
    *_TRIP,
    *_GROUND,
    *_TOWS,
    *_IN_TOW,
    *(f"{name} ({minutes} min)" for minutes in WINDOW_MINUTES for name in _IN_WINDOW),
)

_FIRST_TRIP, _FIRST_TOW = len(_MOTION), len(_MOTION) + len(_TRIP) + len(_GROUND)
_FIRST_WINDOW = _FIRST_TOW + len(_TOWS) + len(_IN_TOW)
_CHUNK_PINGS = (
    2048 + 16
)  # fits the processor's cache; the odd size keeps rows from sharing cache lines
_FAR_HOURS = 48.0
_STOP_KNOTS, _CLEAR_OF_PORT_KM, _GROUND_HOURS = 2.0, 3.0, 6.0
_HOURS, _SPEED, _SQUARES, _EAST, _NORTH, _PATH = range(6)


def feature_chunks(
    tracks: Tracks, auto: AutoTrawl, step_minutes: float, chosen: Flags
) -> Iterator[tuple[Ints, Matrix]]:
    """The features of the chosen pings, a few at a time. Neighbours are looked for about `step_minutes` away."""
    hauls = auto.find_hauls(tracks, ~tracks.in_port)
    knots = np.fmin(np.nan_to_num(tracks.knots), 15)
    sums = _running_sums(tracks.lon, tracks.lat, tracks.hours, tracks.observed, knots)
    stretch = np.cumsum(~tracks.observed)
    stretch_starts = np.r_[0, np.flatnonzero(~tracks.observed), len(tracks)]
    tow_starts = np.flatnonzero(np.diff(hauls.towing, prepend=False, append=False))
    trips = _trip_marks(*tracks.trip_bounds, knots, tracks.lon, tracks.lat)
    everyone = np.flatnonzero(chosen)
    for start in range(0, len(everyone), _CHUNK_PINGS):
        pings = everyone[start : start + _CHUNK_PINGS]
        matrix = np.zeros((len(FEATURES), len(pings)), np.float32)
        bounds = stretch_starts[stretch[pings]], stretch_starts[stretch[pings] + 1] - 1
        _motion(
            matrix, pings, *bounds, tracks.time, sums, knots, hauls.odds, int(step_minutes * 45_000)
        )
        _context(
            matrix,
            pings,
            tracks.trip,
            trips,
            tow_starts,
            hauls.fishing,
            tracks.time,
            tracks.lon,
            tracks.lat,
        )
        yield pings, matrix


@kernel
def _running_sums(
    lon: Floats, lat: Floats, hours: Floats, observed: Flags, knots: Floats
) -> Floats:
    """Totals since the last silence, so that any window's total is one subtraction."""
    sums = np.zeros((len(lon), 6))
    for ping in range(len(lon)):
        if observed[ping]:
            east = (
                KM_PER_DEGREE
                * degrees_east(lon[ping - 1], lon[ping])
                * np.cos(lat[ping] * (np.pi / 180))
            )
            north, speed = KM_PER_DEGREE * (lat[ping] - lat[ping - 1]), knots[ping]
            step = (
                hours[ping],
                hours[ping] * speed,
                hours[ping] * speed**2,
                east,
                north,
                np.sqrt(east**2 + north**2),
            )
            for column in range(6):
                sums[ping, column] = sums[ping - 1, column] + step[column]
    return sums


@kernel
def _reach(pings: Ints, first: Ints, last: Ints, time: Ints, span: int) -> tuple[Ints, Ints]:
    """The furthest pings within `span` on either side, but at least the next ones, and never across a silence."""
    before, after = np.empty_like(pings), np.empty_like(pings)
    low = high = 0
    for place, ping in enumerate(pings):
        if place == 0 or ping - pings[place - 1] > 64:
            low = first[place] + np.searchsorted(time[first[place] : ping], time[ping] - span)
        low, high = max(low, first[place]), max(high, ping)
        while time[ping] - time[low] > span:
            low += 1
        while high < last[place] and time[high + 1] - time[ping] <= span:
            high += 1
        before[place], after[place] = (
            max(min(low, ping - 1), first[place]),
            min(max(high, ping + 1), last[place]),
        )
    return before, after


@kernel
def _straightness(sums: Floats, start: int, end: int) -> float:
    direct = np.sqrt(
        (sums[end, _EAST] - sums[start, _EAST]) ** 2
        + (sums[end, _NORTH] - sums[start, _NORTH]) ** 2
    )
    return (direct + 0.01) / (sums[end, _PATH] - sums[start, _PATH] + 0.01)


@kernel
def _motion(
    matrix: Matrix,
    pings: Ints,
    first: Ints,
    last: Ints,
    time: Ints,
    sums: Floats,
    knots: Floats,
    odds: Floats,
    step: int,
) -> None:
    before, after = _reach(pings, first, last, time, step * 3 // 2)
    for place, ping in enumerate(pings):
        low, high = before[place], after[place]
        east, north = sums[ping, _EAST] - sums[low, _EAST], sums[ping, _NORTH] - sums[low, _NORTH]
        next_east, next_north = (
            sums[high, _EAST] - sums[ping, _EAST],
            sums[high, _NORTH] - sums[ping, _NORTH],
        )
        km, next_km = np.sqrt(east**2 + north**2), np.sqrt(next_east**2 + next_north**2)
        matrix[0, place], matrix[1, place], matrix[2, place] = knots[ping], knots[low], knots[high]
        matrix[3, place] = (
            km / 1.852 / (sums[ping, _HOURS] - sums[low, _HOURS]) if low < ping else knots[ping]
        )
        matrix[4, place] = (
            next_km / 1.852 / (sums[high, _HOURS] - sums[ping, _HOURS])
            if high > ping
            else knots[ping]
        )
        matrix[5, place] = (east * next_east + north * next_north + 1e-4) / (km * next_km + 1e-4)
        matrix[_FIRST_TOW + 1, place], matrix[_FIRST_TOW + 2, place] = odds[ping], odds[high]
    for window, minutes in enumerate(WINDOW_MINUTES):
        before, after = _reach(pings, first, last, time, minutes * 60_000)
        row = _FIRST_WINDOW + window * 7
        for place, ping in enumerate(pings):
            for side in range(2):
                start, end = (ping, after[place]) if side else (before[place], ping)
                share = 1 / (sums[end, _HOURS] - sums[start, _HOURS] + 1e-6)
                mean = (sums[end, _SPEED] - sums[start, _SPEED] + 1e-6 * knots[ping]) * share
                squares = (
                    sums[end, _SQUARES] - sums[start, _SQUARES] + 1e-6 * knots[ping] ** 2
                ) * share
                matrix[row + 3 * side, place], matrix[row + 3 * side + 1, place] = (
                    mean,
                    max(squares - mean**2 - 1e-4, 0),
                )
                matrix[row + 3 * side + 2, place] = _straightness(sums, start, end)
            matrix[row + 6, place] = _straightness(sums, before[place], after[place])


@kernel
def _trip_marks(departure: Ints, arrival: Ints, knots: Floats, lon: Floats, lat: Floats) -> Ints:
    """For each trip: its two ends, and its first and last slow ping clear of them. Work with any gear lies between."""
    marks = np.empty((len(departure), 4), np.int64)
    for trip in range(len(marks)):
        start, end = departure[trip], arrival[trip]
        marks[trip, 0], marks[trip, 1] = start, end
        for column, ping, way in ((2, start, 1), (3, end, -1)):
            while start <= ping <= end and not (
                knots[ping] < _STOP_KNOTS
                and min(km_between(lon, lat, start, ping), km_between(lon, lat, ping, end))
                > _CLEAR_OF_PORT_KM
            ):
                ping += way
            marks[trip, column] = ping
    return marks


@kernel
def _context(
    matrix: Matrix,
    pings: Ints,
    trip: Ints,
    trips: Ints,
    tow_edges: Ints,
    in_haul: Flags,
    time: Ints,
    lon: Floats,
    lat: Floats,
) -> None:
    """Where the ping stands in its trip and among the tows. `tow_edges` are the pings where towing starts or stops."""
    edge = np.searchsorted(tow_edges, pings[0], "right")
    for place, ping in enumerate(pings):
        if trip[ping] < 0:
            continue
        start, end, first_stop, last_stop = trips[trip[ping]]
        matrix[_FIRST_TRIP + 4 : _FIRST_TOW, place] = -_GROUND_HOURS
        if first_stop <= last_stop:
            after = min(
                max((time[ping] - time[first_stop]) / MS_PER_HOUR, -_GROUND_HOURS), _GROUND_HOURS
            )
            before = min(
                max((time[last_stop] - time[ping]) / MS_PER_HOUR, -_GROUND_HOURS), _GROUND_HOURS
            )
            matrix[_FIRST_TRIP + 4, place], matrix[_FIRST_TRIP + 5, place] = after, before
            matrix[_FIRST_TRIP + 6, place] = min(after, before)
        while edge < len(tow_edges) and tow_edges[edge] <= ping:
            edge += 1
        since = until = _FAR_HOURS
        if edge > 0 and tow_edges[edge - 1] > start:
            since = min((time[ping] - time[tow_edges[edge - 1] - 1]) / MS_PER_HOUR, _FAR_HOURS)
        if edge < len(tow_edges) and tow_edges[edge] <= end:
            until = min((time[tow_edges[edge]] - time[ping]) / MS_PER_HOUR, _FAR_HOURS)
        matrix[_FIRST_TRIP, place] = min((time[ping] - time[start]) / MS_PER_HOUR, _FAR_HOURS)
        matrix[_FIRST_TRIP + 1, place] = min((time[end] - time[ping]) / MS_PER_HOUR, _FAR_HOURS)
        matrix[_FIRST_TRIP + 2, place] = min(km_between(lon, lat, start, ping), 100)
        matrix[_FIRST_TRIP + 3, place] = min(km_between(lon, lat, ping, end), 100)
        matrix[_FIRST_TOW, place] = in_haul[ping]
        if edge % 2:
            matrix[_FIRST_TOW + 6, place], matrix[_FIRST_TOW + 7, place] = since, until
        else:
            matrix[_FIRST_TOW + 3, place], matrix[_FIRST_TOW + 4, place] = since, until
            matrix[_FIRST_TOW + 5, place] = max(since, until)
