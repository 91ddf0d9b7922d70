"""Layouts declared as data, and how a file's header is matched to them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from fishgrounds.errors import InputError

Kind = Literal["text", "id", "number", "longitude", "latitude", "time", "flag"]
DATE_ORDERS = ("dmy", "mdy", "ymd")

LONGITUDE_SPELLINGS = (
    "longitude",
    "long",
    "lng",
    "longitud",
    "longitud_decimal",
    "lon_dd",
    "lon_deg",
    "经度",
    "x",
)
LATITUDE_SPELLINGS = ("latitude", "latitud", "latitud_decimal", "lat_dd", "lat_deg", "纬度", "y")

_BRACKETED = re.compile(r"[(\[]([^)\]]*)[)\]]")


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """A header without case, accents, punctuation or a bracketed unit.

    >>> header_key(" Power_kW (installed)")
    'powerkw'
    """
    plain = _BRACKETED.sub("", unicodedata.normalize("NFKD", header)).casefold()
    return "".join(character for character in plain if character.isalnum())


def header_unit(header: str) -> str:
    """The key of what a header holds in brackets, if anything."""
    bracketed = _BRACKETED.search(unicodedata.normalize("NFKC", header))
    return header_key(bracketed[1]) if bracketed else ""


@dataclass(frozen=True)
class Column:
    """A column under our name, with other spellings in order of preference."""

    name: str
    kind: Kind = "text"
    spellings: tuple[str, ...] = ()
    required: bool = True
    units: Mapping[str, float] = field(default_factory=dict)
    """The key of each unit that the header may name in brackets, and its factor to ours."""
    date_spellings: tuple[str, ...] = ()
    """For a time: the headers under which its date may stand apart from its clock."""
    needs_day: bool = False
    """For a time: whether a bare month is refused, instead of standing for its first day."""


@dataclass(frozen=True)
class Schema:
    """One layout of a table."""

    name: str
    columns: tuple[Column, ...]
    others: Kind | None = None
    """How to read the remaining columns, which are then named by `header_key`. By default they are left out."""
    timezone: str | None = None
    """The layout's own rule for times without a zone."""
    default_timezone: str | None = None
    """Where the layout has no rule, the zone that holds unless the user names one."""
    date_order: str | None = None
    signs: tuple[str, ...] = ()
    """Headers that give the layout away. If there are any, a file must have one."""
    advice: str = "Add or rename the column."
    """What to tell a user whose file lacks one."""


@dataclass(frozen=True)
class ReadOptions:
    """What a user can say about files that do not say it themselves."""

    timezone: str | None = None
    assume_year: int | None = None
    date_order: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """Our column name, and the header that holds it."""

    def __post_init__(self) -> None:
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(f"--date-order is dmy, mdy or ymd, not {self.date_order!r}.")
        if self.assume_year is not None and not 1900 <= self.assume_year <= 2100:
            raise InputError(f"--assume-year needs a year in four digits, not {self.assume_year}.")
        try:
            ZoneInfo(self.timezone or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise InputError(
                f"Unknown time zone {self.timezone!r}. Use a name such as Asia/Shanghai or UTC."
            ) from None


@dataclass(frozen=True)
class Match:
    """Where a schema's columns stand in a header."""

    schema: Schema
    headers: tuple[str, ...]
    places: tuple[tuple[Column, int], ...]
    missing: tuple[str, ...]


def date_column(time: Column) -> Column:
    return Column(f"{time.name} date", "text", time.date_spellings, required=False)


def match_header(
    headers: Sequence[str], schemas: Sequence[Schema], renames: Mapping[str, str]
) -> Match:
    """The first schema that fits, or else the one that comes closest."""
    keys = set(map(header_key, headers))
    possible = [
        schema
        for schema in schemas
        if not schema.signs or keys & set(map(header_key, schema.signs))
    ]
    matches = [_match(tuple(headers), schema, renames) for schema in possible or schemas]
    return min(
        matches, key=lambda match: (bool(match.missing), bool(match.missing) * -len(match.places))
    )


def _match(headers: tuple[str, ...], schema: Schema, renames: Mapping[str, str]) -> Match:
    keys = [header_key(header) for header in headers]
    places: list[tuple[Column, int]] = []
    missing = []

    def find(spellings: Sequence[str]) -> int | None:
        taken = {place for _, place in places}
        # Headers that differ only in their brackets share a key, so one spelled exactly goes first.
        found = (
            headers.index(spelling) if spelling in headers else keys.index(header_key(spelling))
            for spelling in spellings
            if header_key(spelling) in keys
        )
        return next((place for place in found if place not in taken), None)

    for column in sorted(schema.columns, key=lambda column: column.name not in renames):
        renamed = renames.get(column.name)
        place = find(
            [renamed] if renamed else [column.name, *column.spellings, *column.date_spellings]
        )
        if place is None:
            if column.required or renamed:
                missing.append(renamed or column.name)
            continue
        places.append((column, place))
        if (date_place := find(column.date_spellings)) is not None:
            places.append((date_column(column), date_place))
    if schema.others and not missing:
        for key in dict.fromkeys(keys):
            if (
                key
                and key not in {column.name for column in schema.columns}
                and (place := find([key])) is not None
            ):
                places.append((Column(key, schema.others, required=False), place))
    return Match(schema, headers, tuple(places), tuple(missing))
