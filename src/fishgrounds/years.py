"""Ranges of years as users type them, and months as we write them."""

import re
from collections.abc import Sequence

from fishgrounds.errors import InputError

Years = str | int | Sequence[int]


def parse_years(years: Years, option: str) -> range:
    """One year, or the first and the last.

    >>> parse_years("2013-2018", "--years")
    range(2013, 2019)
    """
    text = (
        str(years)
        if isinstance(years, str) or not isinstance(years, Sequence)
        else "-".join(map(str, years))
    )
    found = re.fullmatch(r"\s*(\d{4})(?:\s*-\s*(\d{4}))?\s*", text)
    if not found or not 1850 <= int(found[1]) <= int(found[2] or found[1]) <= 2100:
        raise InputError(
            f"{option} {text!r} is not a year or a rising range of years from 1850 to 2100, as in 2013-2018."
        )
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def months_of(years: range) -> range:
    """Counted from January 1970, as NumPy counts them."""
    return range((years.start - 1970) * 12, (years.stop - 1970) * 12)


def month_name(months_since_1970: int) -> str:
    """
    >>> month_name(620)
    '2021-09'
    """
    year, month = divmod(int(months_since_1970), 12)
    return f"{1970 + year}-{month + 1:02}"
