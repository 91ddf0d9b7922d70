"""Years, months and days as users give them in arguments."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.months import month_number, month_number_of, month_start

When = str | int | date
"""A year, a month or a day, such as 2021, "2021-09" or "2021/9/1"."""
Years = str | int | Sequence[int]

FIRST_YEAR = 1700
LAST_YEAR = 2200

_WHEN = re.compile(r"(\d{4})(?:[-/.年](\d{1,2})(?:[-/.月](\d{1,2}))?)?[年月日]?")


def parse_days(when: When, argument: str) -> tuple[date, date]:
    """The first and the last day of a year, a month or a day.

    >>> parse_days("2021/2", "start")
    (datetime.date(2021, 2, 1), datetime.date(2021, 2, 28))
    """
    if isinstance(when, date):
        day = date(when.year, when.month, when.day)  # a datetime loses its clock
        return day, day
    try:
        return _days_of(str(when).strip())
    except ValueError:
        raise InputError(
            f"{Argument(argument, when)} is not a year, a month or a day. "
            "Write it as in 2021, 2021-09 or 2021-09-01."
        ) from None


def parse_period(start: When | None, end: When | None) -> tuple[date | None, date | None]:
    """The first day of `start` and the last day of `end`.

    >>> parse_period("2021-01", 2021)
    (datetime.date(2021, 1, 1), datetime.date(2021, 12, 31))
    """
    first = None if start is None else parse_days(start, "start")[0]
    last = None if end is None else parse_days(end, "end")[1]
    if first and last and first > last:
        raise InputError(f"{Argument('start', str(first))} is after {Argument('end', str(last))}.")
    return first, last


def parse_months(start: When | None, end: When | None) -> tuple[int | None, int | None]:
    """The numbers of the first month of `start` and of the last month of `end`.

    >>> parse_months("2021-9", None)
    (620, None)
    """
    first, last = parse_period(start, end)
    first_month = month_number(first) if first else None
    last_month = month_number(last) if last else None
    return first_month, last_month


def parse_years(years: Years, argument: str) -> range:
    """One year, or the first and the last.

    >>> parse_years("2013-2018", "years")
    range(2013, 2019)
    """
    is_pair = isinstance(years, Sequence) and not isinstance(years, str)
    text = "-".join(map(str, years)) if is_pair else str(years)  # type: ignore[arg-type]
    if found := re.fullmatch(r"\s*(\d{4})(?:\s*-\s*(\d{4}))?\s*", text):
        first = int(found[1])
        last = int(found[2] or first)
        if FIRST_YEAR <= first <= last <= LAST_YEAR:
            return range(first, last + 1)
    raise InputError(
        f"{Argument(argument, text)} is not a year or a rising range of years from {FIRST_YEAR} "
        f"to {LAST_YEAR}, as in 2013-2018."
    )


def _days_of(text: str) -> tuple[date, date]:
    found = _WHEN.fullmatch(text)
    if not found or not FIRST_YEAR <= int(found[1]) <= LAST_YEAR:
        raise ValueError(text)
    year, month, day = found.groups()
    first = date(int(year), int(month or 1), int(day or 1))
    if day:
        return first, first
    last_month = month_number_of(int(year), int(month or 12))
    return first, month_start(last_month + 1) - timedelta(days=1)
