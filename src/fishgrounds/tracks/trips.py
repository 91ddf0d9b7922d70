"""Tables of trips, and of silences at sea."""

import numpy as np
import polars as pl

from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.runs import sum_runs
from fishgrounds.tracks.steps import MS_PER_HOUR, Flags


def list_trips(tracks: Tracks, fishing: Flags, unjudged: Flags) -> pl.DataFrame:
    (first, last), (departure, arrival) = tracks.trip_ends, tracks.trip_bounds
    port_names = tracks.ports.places["name"].extend_constant(None, 1)
    trips = pl.DataFrame(
        {
            "vessel": tracks.names.gather(tracks.vessel[first]),
            "start": tracks.times(departure),
            "end": tracks.times(arrival),
            "from_port": port_names.gather(tracks.port[departure]),
            "to_port": port_names.gather(tracks.port[arrival]),
            "hours": (tracks.time[arrival] - tracks.time[departure]) / MS_PER_HOUR,
            "fishing_hours": sum_runs(
                tracks.hours * (fishing & tracks.observed), departure + 1, arrival
            ),
            "unobserved_hours": sum_runs(
                tracks.hours * (~tracks.observed | unjudged), departure + 1, arrival
            ),
            "km": sum_runs(tracks.km * tracks.observed, departure + 1, arrival),
            "pings": last - first + 1,
        }
    )
    return trips.select(
        "vessel", pl.int_range(1, pl.len() + 1).over("vessel").alias("trip"), pl.exclude("vessel")
    )


def list_gaps(tracks: Tracks) -> pl.DataFrame:
    end = np.flatnonzero(~tracks.observed & (tracks.hours > 0) & ~tracks.stays_in_port)
    return pl.DataFrame(
        {
            "vessel": tracks.names.gather(tracks.vessel[end]),
            "start": tracks.times(end - 1),
            "end": tracks.times(end),
            "hours": tracks.hours[end],
            "km": tracks.km[end],
            "start_lon": tracks.lon[end - 1],
            "start_lat": tracks.lat[end - 1],
            "end_lon": tracks.lon[end],
            "end_lat": tracks.lat[end],
        }
    )
