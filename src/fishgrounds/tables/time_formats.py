"""From one written date or time to the format that reads all those spelt like it."""

import re

MONTH_ONLY = r"^\s*(\d{4}[-/.年]\d\d?月?|\d\d?[-/.]\d{4}|\d{6}|[A-Za-z]{3,9}[-/ ]\d{4})\s*$"

_CLOCK = re.compile(
    r"""
    (?P<lead>T|,?\ +|_|(?<=日)|(?<=[A-Za-z]{3}\d{4}):)
    \d{1,2}(?P<mark>[:.时])\d\d?
    (?P<seconds>[:.分]\d\d?(?P<fraction>\.\d+)?)?
    (?P<unit>[分秒])?
    (?P<noon>\ ?[AaPp][Mm])?
    (?P<space>\ ?)
    (?:
        (?P<universal>Z|UTC|GMT)
      | (?P<before>UTC|GMT)? (?P<offset>[-+]\d\d(?::?\d\d)?) (?P<after>\ [A-Z]{3,5})?
    )?$
    """,
    re.VERBOSE,
)
_DATES = {  # a regular expression for each spelling that has one reading, and its format
    r"\d{4}([-/. ])\d\d?\1\d\d?": r"%Y\1%m\1%d",
    r"\d{4}年\d\d?月\d\d?日": "%Y年%m月%d日",
    r"(?:18|19|20)\d{6}": "%Y%m%d",
    r"(?:19|20)\d{12}": "%Y%m%d%H%M%S",
    r"(?:19|20)\d{10}": "%Y%m%d%H%M",
    r"\d{8}T\d{6}": "%Y%m%dT%H%M%S",
    r"\d{8}T\d{6}Z": "%Y%m%dT%H%M%S%#z",
    r"\d\d?([-/. ]*)[A-Za-z]{3,9}([-/., ]*)\d{4}": r"%d\1%B\2%Y",
    r"\d\d?([-/. ]*)[A-Za-z]{3,9}([-/., ]*)\d\d": r"%d\1%B\2%y",
    r"[A-Za-z]{3,9}([-/. ]+)\d\d?([-/., ]+)\d{4}": r"%B\1%d\2%Y",
    r"[A-Za-z]{3,9}(,? )\d\d? [A-Za-z]{3,9} \d{4}": r"%A\1%d %B %Y",
    r"[A-Za-z]{3,9}(,? )[A-Za-z]{3,9} \d\d?(,? )\d{4}": r"%A\1%B %d\2%Y",
    r"\d{4}([-/.])\d\d?": r"%Y\1%m",
    r"\d\d?([-/.])\d{4}": r"%m\1%Y",
    r"\d{4}年\d\d?月": "%Y年%m月",
    r"(?:19|20)\d\d(?:0\d|1[012])": "%Y%m",
    r"[A-Za-z]{3,9}([-/ ])\d{4}": r"%B\1%Y",
}
_ORDERED_DATE = re.compile(r"\d\d?(?P<mark>[-/.])\d\d?(?P=mark)(?P<year>\d\d|\d{4})")
_YEARLESS_DATE = re.compile(r"\d{4}|\d\d?(?P<mark>[-/])\d\d?|(?P<chinese>\d\d?月\d\d?日)")


class DateOrderNeededError(ValueError):
    """The date does not say which number is the day."""


def format_of(value: str, date_order: str | None) -> str | None:
    """The `strptime` format of a value, or None if it is not a date.

    >>> format_of("18/09/2021 11:59 PM", "dmy")
    '%d/%m/%Y %I:%M %p'
    """
    clock = _CLOCK.search(value)
    if clock is None:
        return _date_format(value, date_order)
    date = value[: clock.start()]
    date_format = _date_format(date, date_order) or _yearless_format(date, date_order)
    return date_format and date_format + _clock_format(clock)


def lacks_year(value: str) -> bool:
    """Whether a value is a time such as `0918 23:59:50`."""
    clock = _CLOCK.search(value)
    return bool(clock and _YEARLESS_DATE.fullmatch(value[: clock.start()]))


def order_in_header(header: str) -> str | None:
    """The order of day and month that a header states.

    >>> order_in_header("Date (DD/MM/YYYY)")
    'dmy'
    """
    parts = re.search(r"(dd|mm|yy)(?:yy)?[-/._ ]?(dd|mm)[-/._ ]?(dd|yy)", header.lower())
    order = "".join(part[0] for part in parts.groups()) if parts else ""
    return order if order in ("dmy", "mdy", "ymd") else None


def _clock_format(clock: re.Match[str]) -> str:
    parts = [clock["lead"], "%I" if clock["noon"] else "%H", clock["mark"], "%M"]
    if clock["seconds"]:
        parts += [clock["seconds"][0], "%S"]
    if clock["fraction"]:
        parts.append("%.f")
    parts.append(clock["unit"])
    if clock["noon"]:
        parts.append(" %p" if clock["noon"].startswith(" ") else "%p")
    parts += [clock["space"], clock["universal"], clock["before"]]
    if clock["offset"]:
        parts += ["%#z", clock["after"]]
    return "".join(filter(None, parts))


def _date_format(date: str, date_order: str | None) -> str | None:
    for pattern, template in _DATES.items():
        if spelt := re.fullmatch(pattern, date):
            return spelt.expand(template)
    ordered = _ORDERED_DATE.fullmatch(date)
    if ordered is None:
        return None
    if date_order is None:
        raise DateOrderNeededError
    ends_in_full_year = len(ordered["year"]) == 4
    if date_order == "ymd" and ends_in_full_year:
        return None
    fields = {"d": "%d", "m": "%m", "y": "%Y" if ends_in_full_year else "%y"}
    return ordered["mark"].join(fields[letter] for letter in date_order)


def _yearless_format(date: str, date_order: str | None) -> str | None:
    yearless = _YEARLESS_DATE.fullmatch(date)
    if yearless is None:
        return None
    if yearless["chinese"]:
        return "%m月%d日"
    mark = yearless["mark"] or ""
    if mark and date_order is None:
        raise DateOrderNeededError
    return f"%d{mark}%m" if date_order == "dmy" else f"%m{mark}%d"
