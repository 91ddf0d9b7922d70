"""Tiny logbooks, and tracks in the North Sea to go with them."""

import polars as pl
from voyages import pings

from fishgrounds import map_effort

WEST = (2.525, 54.025)  # in the rectangle 37F2
EAST = (3.525, 54.025)  # in 37F3


def fishing(day, hour, hours, place, vessel="A"):
    """Hourly pings to and fro at one place, all fishing, on a day of September 2021."""
    lon, lat = place
    rows = [
        (f"2021-09-{day:02} {hour + step:02}:00", lon, lat + 0.01 * (step % 2))
        for step in range(hours + 1)
    ]
    return pings(*rows, vessel=vessel).with_columns(speed=4.0)


def entry(**changes):
    """A row of a plain logbook, on a trip from 1 to 3 September."""
    usual = {
        "vessel": "A",
        "trip": "T1",
        "departure": "2021-09-01 00:00",
        "landing": "2021-09-03 22:00",
        "date": "2021-09-01",
        "gear": "TBB",
        "metier": "TBB_DEF_70-99_0_0",
        "rectangle": "37F2",
        "power_kw": 1471.0,
        "length_m": 41.0,
        "species": "PLE",
        "kg": 100.0,
        "value": 200.0,
    }
    return usual | changes


def with_logbook(tracks, entries, out=None, **options):
    logbook = pl.DataFrame(entries) if isinstance(entries, list) else entries
    return map_effort(tracks, out, model="labels", logbook=logbook, **options)
