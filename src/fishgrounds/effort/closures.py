"""Apparent fishing in zones while they are closed."""

import numpy as np
import polars as pl

from fishgrounds.effort.allocate import Spans
from fishgrounds.geo.sphere import wrap_longitude
from fishgrounds.tracks.prepare import Tracks, to_datetimes
from fishgrounds.tracks.steps import MS_PER_HOUR, Ints


def fishing_while_closed(
    tracks: Tracks, fishing: Spans, zone: Ints, windows: pl.DataFrame
) -> pl.DataFrame:
    """A row for each unbroken stretch, with the position at which it began."""
    stretches = (
        pl.DataFrame(
            {"zone": zone, "ping": fishing.ping, "start": fishing.start, "end": fishing.end}
        )
        .join(windows, on="zone")
        .with_columns(
            start=pl.max_horizontal("start", "shuts"), end=pl.min_horizontal("end", "opens")
        )
        .filter(pl.col("start") < pl.col("end"))
        .sort("zone", "ping", "start")
    )
    is_new = (
        (pl.col("start") != pl.col("end").shift())
        | (pl.col("zone").diff() != 0)
        | (pl.col("ping").diff() > 1)
    )
    stretches = stretches.group_by(is_new.fill_null(True).cum_sum().alias("stretch")).agg(
        pl.first("zone", "ping", "start"), pl.last("end")
    )
    ping, start, end = (stretches[name].to_numpy() for name in ("ping", "start", "end"))
    share = (start - tracks.time[ping - 1]) / (tracks.time[ping] - tracks.time[ping - 1])
    east = wrap_longitude(tracks.lon[ping] - tracks.lon[ping - 1])
    return pl.DataFrame(
        {
            "vessel": tracks.names.gather(tracks.vessel[ping]),
            "zone": stretches["zone"],
            "start": to_datetimes(start),
            "end": to_datetimes(end),
            "apparent_fishing_hours": (end - start) / MS_PER_HOUR,
            "lon": np.round(wrap_longitude(tracks.lon[ping - 1] + share * east), 5),
            "lat": np.round(
                tracks.lat[ping - 1] + share * (tracks.lat[ping] - tracks.lat[ping - 1]), 5
            ),
        }
    )
