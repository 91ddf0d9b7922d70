"""Time stamps as instants, with care at the edge of a month, where a moment changes the month.

An instant is a month number plus the part of that month gone by.
"""

import re
from typing import Any

import cftime
import numpy as np

from fishgrounds.errors import InputError
from fishgrounds.months import MONTHS_PER_YEAR, month_name, month_number_of, month_of_year

_SECONDS_PER_HOUR = 3_600
_SECONDS_PER_DAY = 86_400
_DAYS_IN_LONG_MONTH = 31
_LONG_MONTH_SECONDS = _DAYS_IN_LONG_MONTH * _SECONDS_PER_DAY

_ROUNDING_SECONDS = 900
"""Single precision moves a count of days since 1800 by up to 340 seconds."""
_LAST_MOMENTS_SECONDS = np.array([60, 1, 0.001])
"""What people take from the next month's start to mark the end of a month, as in 23:59:59."""
_EASTMOST_ZONE_HOURS = 11.5
"""Local midnight comes up to so long before midnight UTC. Twelve hours would be plain noon."""

_MONTHS_SINCE = re.compile(r"months? since (\d+)-(\d+)(?:-(\d+))?", re.IGNORECASE)
_UTC_OFFSET = re.compile(
    r"(?:(?P<clock>\d:\d\d?(?:\.\d+)?)\s*|(?P<day>-\d\d?)\s+|(?P<midnight>-\d\d?)(?=\+))"
    r"(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?\s*$"
)


def without_utc_offset(text: str) -> str:
    """A mean of January in Sydney describes January, though it starts on 31 December in UTC.

    >>> without_utc_offset("days since 2020-01-01 00:00:00 +10:00")
    'days since 2020-01-01 00:00:00'
    """
    return _UTC_OFFSET.sub(r"\g<clock>\g<day>\g<midnight>", text)


def instant_of(date: Any) -> float:
    """
    >>> instant_of(cftime.datetime(2020, 4, 16))
    603.5
    """
    seconds = (
        date.hour * _SECONDS_PER_HOUR + date.minute * 60 + date.second + date.microsecond / 1e6
    )
    days_gone = date.day - 1 + seconds / _SECONDS_PER_DAY
    return month_number_of(date.year, date.month) + days_gone / date.daysinmonth


def read_bounds(bounds: np.ndarray, units: str, calendar: str) -> np.ndarray:
    """The start and the end of each step. One that nearly meets a month's edge is put on it."""
    instants = np.sort(_instants(bounds, units, calendar), axis=1)
    edges = instants.round()
    is_on_edge = np.abs(instants - edges) * _LONG_MONTH_SECONDS < _ROUNDING_SECONDS
    return np.where(is_on_edge, edges, instants)


def read_stamps(values: np.ndarray, units: str, calendar: str, source: str) -> np.ndarray:
    """The instants of steps that have no bounds, each within the month that it describes."""
    stamps = _instants(values, units, calendar)
    gaps = np.diff(np.sort(stamps))
    if (gaps * _LONG_MONTH_SECONDS < _SECONDS_PER_HOUR).any():  # readings, not means of days
        return stamps

    next_month = np.ceil(stamps)
    seconds_short = (next_month - stamps) * _LONG_MONTH_SECONDS
    is_short = (seconds_short > 0) & (seconds_short < _ROUNDING_SECONDS)
    is_monthly = len(stamps) > 1 and gaps.min() > 0.5
    if not is_short.any():
        is_late_on_last_day = (seconds_short > 0) & (
            seconds_short < _EASTMOST_ZONE_HOURS * _SECONDS_PER_HOUR
        )
        if is_monthly and is_late_on_last_day.all():
            raise _unclear_month(stamps, source)
        return stamps

    is_rounding_error = (
        (seconds_short == 0).any()
        or values[is_short].min() < 0  # nobody stamps a step just before the units' own origin
        or not _are_last_moments(seconds_short[is_short])
    )
    if is_rounding_error:
        return np.where(is_short, next_month, stamps)
    # One second short, a series from January looks just like one that starts with December's end.
    if is_monthly and month_of_year(int(next_month.min())) == 0:
        if len(stamps) % MONTHS_PER_YEAR:
            raise _unclear_month(stamps, source)
        return np.where(is_short, next_month, stamps)
    return stamps


def _are_last_moments(seconds_short: np.ndarray) -> bool:
    """These seconds are reckoned as if every month had 31 days, so February's are 11% more."""
    ratios = seconds_short[:, None] / _LAST_MOMENTS_SECONDS
    return bool(((ratios > 0.99) & (ratios < 1.12)).all(axis=0).any())


def _unclear_month(stamps: np.ndarray, source: str) -> InputError:
    month = int(stamps.min() // 1)
    return InputError(
        f"{source}: each step is stamped just before a month ends, so the first may describe "
        f"{month_name(month)} or {month_name(month + 1)}. Give the time axis bounds, or stamp "
        "each step in the middle of its month."
    )


def _instants(values: np.ndarray, units: str, calendar: str) -> np.ndarray:
    if not np.isfinite(values).all():
        raise ValueError("some times are missing")
    if origin := _MONTHS_SINCE.match(units):
        year, month, day = map(int, origin.groups("1"))
        return month_number_of(year, month) + (day - 1) / _DAYS_IN_LONG_MONTH + values.astype(float)
    if re.search(r"since 0+-", units) and calendar in ("standard", "gregorian"):
        calendar = "proleptic_gregorian"  # the standard calendar has no year 0
    dates = cftime.num2date(values, without_utc_offset(units), calendar)
    return np.vectorize(instant_of, otypes=[float])(dates)
