"""Which attributes of a zone file name the zones, and which tell when they are closed."""

import re

import polars as pl

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.tables.headers import header_key, header_words
from fishgrounds.tables.values import parse_ids

_NAME_FIELDS = (
    *("name", "zone", "zone_name", "geoname", "名称", "渔区", "渔场", "id"),
    # Official files of fishing areas, protected areas and marine ecosystems.
    *("F_CODE", "Area_Full", "ICESNAME", "site_name", "area_name", "name_en", "LME_NAME"),
    *("nombre", "nom", "navn", "渔区号", "渔区名称", "保护区名称"),
)

# Patterns of header keys. A shapefile cuts them at ten bytes, so their endings are optional.
_CLOSED = r"(?:clos(?:ed?|ure|ing)|ban(?:ned)?|休渔期?|禁渔期?|禁捕期?|关闭)"
_START = r"(?:fr(?:om?)?|st(?:a(?:rt?)?)?|si(?:n(?:ce?)?)?|be(?:g(?:in?)?)?|开始?|起始?)"
_END = r"(?:to|un(?:t(?:il?)?)?|ti(?:ll?)?|end?|thr(?:u|ough)?|结束?|截?止|终止)"
_DATE = r"(?:date|time|day|dt|时间|日期)?"
_CLOSURE_FIELDS = {
    "closed_from": re.compile(rf"{_CLOSED}{_START}{_DATE}"),
    "closed_to": re.compile(rf"{_CLOSED}{_END}{_DATE}"),
}

_SPEAKS_OF_CLOSURE = re.compile(
    r"(?<!en)clos(?!est)|\bban(ned)?\b|prohib|morator|veda|ferm|season|\b(re)?open"
    r"|休渔|禁渔|禁捕|开渔|开捕|关闭"
)
_PERIOD = r"(?:valid|effective|active|date|time|day|dt|month|时间|日期|月份)?"
_ANY_START = re.compile(rf"{_PERIOD}(?:from|start|begin|since|开始|起始){_PERIOD}")
_ANY_END = re.compile(rf"{_PERIOD}(?:to|end|until|till|stop|结束|截止|终止){_PERIOD}")
_NAMES_A_CLOSURE = re.compile(rf"(?:is)?{_CLOSED}(?:season|period|months?)?|fermeture|veda|defeso")
_LOOKS_LIKE_A_DATE = (
    r"(?i)\d[-/.月]\d|\d月|^(?:19|20)\d{6}$|^(?:0\d|1[012])[0-3]\d$"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|ember|ober)?\b"
)
_SAYS_OPEN = r"(?i)^(?:false|f|no|n|0|none|never|open|n/?a|-|non|否|无)$"


def zone_names(attributes: pl.DataFrame, zone_field: str | None, source: str) -> pl.Series:
    """Each feature's name as text, under the attribute's own name."""
    by_key = {header_key(field): field for field in reversed(attributes.columns)}
    for wanted in [zone_field] if zone_field else _NAME_FIELDS:
        field = wanted if wanted in attributes.columns else by_key.get(header_key(wanted))
        if field is not None:
            return parse_ids(attributes[field]).rename(field)
    lacking = f"{source}: has no attribute called {zone_field or 'name'}."
    if not attributes.columns:
        raise InputError(f"{lacking} Give each polygon one.")
    example = next(iter(attributes.select(pl.col(pl.String)).columns), attributes.columns[0])
    raise InputError(
        f"{lacking} Its attributes are {', '.join(attributes.columns)}. Say which one names the "
        f"zones, as in {Argument('zone_field', example)}."
    )


def closure_dates(attributes: pl.DataFrame, source: str) -> pl.DataFrame:
    """Each feature's `closed_from` and `closed_to`, as written.

    Any other attribute that seems to tell of a closure is an error, since without it a zone would
    be closed for too long, or not at all.
    """
    texts = {column.name: _as_text(column) for column in attributes if not column.dtype.is_nested()}
    unread = {field: column for field, column in texts.items() if column.is_not_null().any()}
    dates = {}
    for ours, pattern in _CLOSURE_FIELDS.items():
        fields = [field for field in unread if pattern.fullmatch(header_key(field))]
        empty = pl.Series([None] * len(attributes), dtype=pl.String)
        dates[ours] = unread.pop(fields[0]) if fields else empty
    table = pl.DataFrame(dates)
    has_dates = any(column.is_not_null().any() for column in table)
    if doubtful := _doubtful_fields(unread, has_dates):
        example = unread[doubtful[0]].drop_nulls()[0]
        raise InputError(
            f"{source}: {' and '.join(doubtful)} may tell when zones are closed ({example!r}), "
            "but cannot be read as that. Give the first and the last day in attributes called "
            "closed_from and closed_to, and remove the others. For several closures, repeat the "
            "polygon."
        )
    return table


def _doubtful_fields(unread: dict[str, pl.Series], has_dates: bool) -> list[str]:
    dated = [field for field, text in unread.items() if _holds_dates(field, text)]
    of_closure = [f for f in dated if _SPEAKS_OF_CLOSURE.search(" ".join(header_words(f)))]
    flags = [
        field
        for field, text in unread.items()
        if _NAMES_A_CLOSURE.fullmatch(header_key(field))
        and not text.str.contains(_SAYS_OPEN).all()
        and field not in of_closure
        and not has_dates
    ]
    starts = [field for field in dated if _ANY_START.fullmatch(header_key(field))]
    ends = [field for field in dated if _ANY_END.fullmatch(header_key(field))]
    is_period = bool(starts and ends) or has_dates
    return [*of_closure, *flags, *(starts + ends if is_period else [])]


def _holds_dates(field: str, text: pl.Series) -> bool:
    are_months = "month" in field.lower() and text.str.contains(r"^\d").any()
    return are_months or text.str.contains(_LOOKS_LIKE_A_DATE).any()


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype in (pl.Binary, pl.Object):
        return column.clear(len(column))
    return parse_ids(column) if column.dtype.is_float() else _stripped(column.cast(pl.String))


def _stripped(text: pl.Series) -> pl.Series:
    return text.str.strip_chars().replace("", None)
