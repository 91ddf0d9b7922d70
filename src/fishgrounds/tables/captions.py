"""What a table states in its title, or in a row of units under its header.

Both are written into the header, as in `speed (km/h)`, so that one piece of code honours them.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest

from fishgrounds.tables.amounts import unit_in_header
from fishgrounds.tables.headers import header_key, header_words, in_brackets
from fishgrounds.tables.matching import Match
from fishgrounds.tables.schema import ANGLES, Column
from fishgrounds.tables.units import find_unit

_ZONE = r"(?:UTC|GMT)(?:\s*[-+]\s*\d[\d:]*)?|[A-Z][a-z]+/[A-Z][\w/]+|北京时间"
_UNIT_OF_TIME = re.compile(rf"{_ZONE}|yy|hh", re.IGNORECASE)
_UNIT_OF_ANGLE = re.compile(r"°|度|deg|^dd", re.IGNORECASE)
# "Exported at 10:00 UTC+8" says nothing of the times below it.
_ZONE_IN_TITLE = re.compile(
    rf"(?i:time ?zone|\btimes?(?:tamps?)?(?: are| is| given| in)*|时区|时间均?为)\W*({_ZONE})"
)
_UNIT_IN_TITLE = r"(?i)(?:{name}(?:e?s)?(?: are| is)?(?: in |\s*[(\[:])|(?:\bunits?|单位)\s*:)\s*"
_UNIT_WORDS = r"(?=([\w/]+(?: [\w/]+)?))"


def is_row_of_units(cells: Sequence[str], match: Match) -> bool:
    """Whether a row holds a known unit, and no time or position."""
    has_unit = False
    for placed in match.placed:
        cell = cells[placed.index] if placed.index < len(cells) else ""
        is_time_or_angle = placed.column.kind in ("time", *ANGLES)
        if is_time_or_angle and re.search(r"\d", re.sub(_ZONE, "", cell)):
            return False
        has_unit |= _is_unit_of(placed.column, cell)
    return has_unit


def with_row_of_units(headers: Sequence[str], units: Sequence[str]) -> tuple[str, ...]:
    """A header that spans several columns, as merged cells do, holds for each of them.

    >>> with_row_of_units(["id", "lat", "", "speed"], ["-", "deg", "min", "[km/h]"])
    ('id', 'lat (deg)', 'lat (min)', 'speed (km/h)')
    """
    joined = []
    name = ""
    for header, cell in zip_longest(headers, units[: len(headers)], fillvalue=""):
        name = header.strip() or name
        unit = _without_brackets(cell)
        is_new = header_key(unit) and not in_brackets(name)
        joined.append(f"{name} ({unit})" if is_new else header)
    return tuple(joined)


def with_title(match: Match, title: str) -> tuple[str, ...]:
    """The header, with what a title such as "Catch in tonnes" adds to columns that say nothing."""
    title = unicodedata.normalize("NFKC", title)
    headers = list(match.headers)
    for placed in match.placed:
        header = headers[placed.index]
        stated = set()
        if placed.column.kind == "time" and not _states_zone(header):
            stated = set(_ZONE_IN_TITLE.findall(title))
        elif placed.column.units and not unit_in_header(header, placed.column):
            stated = _units_in_title(title, header, placed.column)
        if len(stated) == 1:
            headers[placed.index] = f"{header} ({stated.pop()})"
    return tuple(headers)


def _is_unit_of(column: Column, cell: str) -> bool:
    if column.kind == "time":
        return bool(_UNIT_OF_TIME.search(cell))
    if column.kind in ANGLES:
        return bool(_UNIT_OF_ANGLE.search(cell))
    return find_unit(_without_brackets(cell), column.units) is not None


def _without_brackets(cell: str) -> str:
    bracketed = re.fullmatch(r"[(\[（](.*)[)\]）]", cell.strip())
    return bracketed[1] if bracketed else cell.strip()


def _states_zone(header: str) -> bool:
    return bool({"utc", "gmt", "local"} & set(header_words(header)) or "/" in in_brackets(header))


def _units_in_title(title: str, header: str, column: Column) -> set[str]:
    pattern = _UNIT_IN_TITLE.format(name=re.escape(header.strip())) + _UNIT_WORDS
    names = set()
    for words in re.findall(pattern, title):
        if unit := find_unit(words, column.units) or find_unit(words.split()[0], column.units):
            names.add(unit.name)
    return names
