"""Numbers and positions as a reader sees them, in notes, on the terminal and in reports."""

from datetime import date, datetime
from math import floor, log10
from pathlib import PurePath
from typing import Any

MISSING = "–"
_ROUNDING_ERROR = 1e-9  # a smaller number stands for zero


def show(value: Any, decimals: int | None = None) -> str:
    """A table cell. By default a number keeps its whole part and about three significant digits.

    A small one, such as a CPUE in tonnes per hook, keeps at least two. So does one that is too
    small for the `decimals` given, since it would look like zero.

    >>> [show(value) for value in (1234.5, 12.34, 0.1234, date(2021, 9, 1), None)]
    ['1,234', '12.3', '0.123', '2021-09', '–']
    >>> [show(value) for value in (0.012, 0.0012, 0.00043, 1e-15)]
    ['0.012', '0.0012', '0.00043', '0.000']
    >>> [show(value, decimals=3) for value in (12.34, 0.0009, 0.0)]
    ['12.340', '0.00090', '0.000']
    """
    is_nan = value != value
    if value is None or is_nan:
        return MISSING
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, date):
        return f"{value:%Y-%m}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if decimals is None or _ROUNDING_ERROR < abs(value) < 10**-decimals:
        decimals = _decimals_of(value)
    return f"{value:,.{decimals}f}"


class Rounded(float):
    """A number in a note. It keeps its full value, and is written as `show` writes it.

    >>> "{cpue}".format(cpue=Rounded(25.3141))
    '25.3'
    """

    def __format__(self, specification: str) -> str:
        return format(show(float(self)), specification)


def position(lon: float, lat: float) -> str:
    """
    >>> position(-172.5, -27.5)
    '27.5°S 172.5°W'
    """
    north_or_south = "S" if lat < 0 else "N"
    east_or_west = "W" if lon < 0 else "E"
    return f"{abs(lat):g}°{north_or_south} {abs(lon):g}°{east_or_west}"


def file_name(path: str) -> str:
    """Reports are passed on, and their readers need a file's name but not its folders.

    >>> [file_name(path) for path in ("data/2021/catch.csv", "data/all.zip/2021/catch.csv")]
    ['catch.csv', 'all.zip/2021/catch.csv']
    """
    parts = PurePath(path).parts
    archives = [place for place, part in enumerate(parts) if part.lower().endswith(".zip")]
    start = archives[-1] if archives else -1
    return "/".join(parts[start:])


def _decimals_of(number: float) -> int:
    size = abs(number)
    if isinstance(number, int) or size >= 100 or size == 0:
        return 0
    if size >= 10:
        return 1
    if size >= 1:
        return 2
    if _ROUNDING_ERROR < size < 0.01:
        return 1 - floor(log10(size))
    return 3
