"""When zones are closed, and the apparent fishing in them then."""

import re
from calendar import monthrange
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from fishgrounds.effort.allocate import Spans
from fishgrounds.effort.calendar import Calendar
from fishgrounds.errors import InputError
from fishgrounds.geo.sphere import wrap_longitude
from fishgrounds.geo.zones import Zones
from fishgrounds.tables import ReadOptions
from fishgrounds.tables.times import MONTH_ONLY, parse_times
from fishgrounds.tables.values import UnclearValueError
from fishgrounds.tracks.prepare import Tracks, to_datetimes
from fishgrounds.tracks.steps import MS_PER_HOUR, Ints

_YEARLY = re.compile(r"(?:--)?(\d\d?)[-月](\d\d?)日?(?:[ T]*(\d\d?)[:时](\d\d)?(?::00|分)?)?")
_HAS_CLOCK = re.compile(r"\d[:时]")


def closed_windows(zones: Zones, calendar: Calendar, options: ReadOptions) -> pl.DataFrame:
    """Rows of `zone, opens, shuts` in milliseconds, within the period and without overlap."""
    years = range(calendar.days[0].year - 1, calendar.days[-1].year + 1)
    windows = []
    for zone, closed_from, closed_to in zones.closed.rows():
        try:
            windows += [
                (zone, *window) for window in _windows(closed_from, closed_to, years, options)
            ]
        except ValueError as error:
            cause = f" ({error})" if isinstance(error, UnclearValueError) else ""
            raise InputError(
                f"{zones.source}, zone {zones.names[zone]!r}: cannot use the closure from {closed_from!r} to "
                f"{closed_to!r}{cause}. Write both as dates, as in 2021-05-01 12:00, or for every year as month-day, "
                "as in 05-01 12:00."
            ) from None
    table = pl.DataFrame(windows, dict.fromkeys(("zone", "shuts", "opens"), pl.Int64), orient="row")
    table = table.with_columns(pl.col("shuts", "opens").clip(*calendar.period_ms)).sort(
        "zone", "shuts"
    )
    after_earlier = pl.max_horizontal("shuts", pl.col("opens").cum_max().shift().over("zone"))
    return table.with_columns(shuts=after_earlier).filter(pl.col("shuts") < pl.col("opens"))


def _windows(
    closed_from: str | None, closed_to: str | None, years: range, options: ReadOptions
) -> list[tuple[int, int]]:
    zone = ZoneInfo(options.timezone or "UTC")
    last_day = timedelta(
        days=0 if _HAS_CLOCK.search(closed_to or "") else 1
    )  # a bare last day is closed to its end
    yearly = [_YEARLY.fullmatch(text or "") for text in (closed_from, closed_to)]
    if yearly[0] and yearly[1]:
        first, last = _in_leap_year(yearly[0], zone), _in_leap_year(yearly[1], zone)
        spans_new_year = last + last_day <= first
        pairs = [
            (_in_year(first, year), _in_year(last, year + spans_new_year) + last_day)
            for year in years
        ]
    else:
        texts = pl.Series([closed_from or "1970-01-02", closed_to or "2100-01-01"]).str.replace(
            "时$", "时00分"
        )
        first, last = parse_times(texts, replace(options, assume_year=None))[0]
        if (
            any(yearly)
            or texts.str.contains(MONTH_ONLY).any()
            or first is None
            or last is None
            or last + last_day <= first
        ):
            raise ValueError
        pairs = [(first, last.astimezone(zone) + last_day)]
    return [
        (round(first.timestamp() * 1000), round(last.timestamp() * 1000)) for first, last in pairs
    ]


def _in_leap_year(yearly: re.Match[str], zone: ZoneInfo) -> datetime:
    month, day, hour, minute = map(int, yearly.groups("0"))
    return datetime(2000, month, day, tzinfo=zone) + timedelta(hours=hour, minutes=minute)


def _in_year(moment: datetime, year: int) -> datetime:
    return moment.replace(year=year, day=min(moment.day, monthrange(year, moment.month)[1]))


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
