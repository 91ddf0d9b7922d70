"""Honouring the unit that a table states for a column of numbers."""

import re

import polars as pl

from fishgrounds.tables.headers import header_key, header_words, in_brackets
from fishgrounds.tables.schema import Column
from fishgrounds.tables.units import FISH, HOURS, Unit, find_unit
from fishgrounds.tables.values import UnclearValueError, tidy

_CLOCK_NOTATION = re.compile(r"h+m+(in)?s*")
_DURATION = r"^(?<hours>\d+)(?:[:.,h](?<minutes>[0-5]\d?)(?::(?<seconds>[0-5]\d))?)?$"
_MULTIPLES = {"hundred": "100", "thousand": "1000", "000": "1000"}


def unit_in_header(header: str, column: Column) -> str | None:
    """Our name for the unit that a header states, or its own word for one that we do not know.

    >>> from fishgrounds.tables.vocabulary import WEIGHT
    >>> [unit_in_header(text, WEIGHT) for text in ("weight (MT)", "Weight_lbs", "weight [boxes]")]
    ['tonnes', 'lb', 'boxes']
    """
    bracketed = in_brackets(header)
    implied = _unit_in_name(header.replace(bracketed, "") if bracketed else header, column)
    if not header_key(bracketed):
        return implied.name if implied else None
    if stated := find_unit(bracketed, column.units):
        return stated.name
    if implied and header_key(bracketed) in (*FISH.keys, "枚"):  # a count, as in "hooks (n)"
        return implied.name
    multiple = header_key(bracketed).lstrip("x").removeprefix("in").rstrip("s")
    multiple = _MULTIPLES.get(multiple, multiple)
    if implied and multiple.isdigit():
        name = f"{multiple} {implied.name}"
        known = find_unit(name, column.units)
        return known.name if known else name
    return bracketed.lower()


def _unit_in_name(name: str, column: Column) -> Unit | None:
    """As in `hooks`, `catch_t`, `重量吨` or `tonnes landed`."""
    key = header_key(name)
    words = header_words(name)
    last_words = ["".join(words[start:]) for start in range(len(words))]
    stems = map(header_key, (column.name, *column.spellings))
    endings = [key.removeprefix(stem) for stem in stems if key.startswith(stem)]
    # A short first word, as in "no_hooks" or "t_weight", is seldom a unit.
    first_word = [word for word in words[:1] if len(word) > 3]
    units = (find_unit(text, column.units) for text in (*last_words, *endings, *first_word))
    return next(filter(None, units), None)


def are_hours_and_minutes(header: str, column: Column, cells: pl.Series) -> bool:
    """Whether the header says `hh.mm`, or it says hours and the cells are written as 4:30."""
    if HOURS not in column.units or unit_in_header(header, column) != HOURS.name:
        return False
    if _CLOCK_NOTATION.fullmatch(header_key(in_brackets(header))):
        return True
    if cells.dtype != pl.String:
        return False
    return cells.str.contains(":").any() and not cells.str.contains("[.,]").any()


def parse_hours_and_minutes(cells: pl.Series) -> pl.Series:
    """As hours. A spreadsheet drops the last zero of 4.30.

    >>> parse_hours_and_minutes(pl.Series(["4:15", "4.3", "4.75"])).to_list()
    [4.25, 4.5, None]
    """
    parts = tidy(cells).str.extract_groups(_DURATION).struct.unnest()
    minutes = parts["minutes"].str.pad_end(2, "0").cast(pl.Float64).fill_null(0)
    seconds = parts["seconds"].cast(pl.Float64).fill_null(0)
    return parts["hours"].cast(pl.Float64) + (minutes + seconds / 60) / 60


def stated_units(
    header: str, column: Column, named: pl.Series | None, possible: pl.Series | None
) -> pl.Series | str | None:
    """The unit of each row, or of the whole column if only its header speaks.

    `named` is a column that is surely of units. `possible` counts if any cell is a known unit.
    """
    in_header = unit_in_header(header, column)
    cells = named if named is not None else possible
    if cells is None:
        return in_header
    words = tidy(cells)
    spellings = words.drop_nulls().unique().to_list()
    known = {word: unit.name for word in spellings if (unit := find_unit(word, column.units))}
    # Beside "weight_kg", a unit such as "box" tells how the fish was packed.
    is_converted = in_header and column.convert_to
    if not known and (named is None or is_converted):
        return in_header
    in_cells = words.replace_strict(known, default=words.str.to_lowercase(), return_dtype=pl.String)
    if is_converted:
        contrary = (words.is_in(list(known)) & (in_cells != in_header)).arg_true()
        if len(contrary):
            raise UnclearValueError(
                contrary[0],
                f"the header says {in_header}, but the row's unit is {words[contrary[0]]!r}. "
                "Remove the one that is wrong",
            )
        return in_header
    return in_cells.fill_null(in_header) if in_header else in_cells


def convert(amounts: pl.Series, stated: pl.Series | str | None, column: Column) -> pl.Series:
    """The amounts in our unit. Where a table states none at all, they are in ours already."""
    ours = column.convert_to
    if ours is None or stated is None:
        return amounts
    factors = {unit.name: unit.factor_to(ours) for unit in column.units}
    advice = f"is not one of {', '.join(factors)}. Convert the values to one of those"
    if isinstance(stated, str):
        if stated not in factors:
            raise UnclearValueError(0, f"the unit {stated!r} {advice}")
        return amounts * factors[stated]
    if (stated.drop_nulls() == ours.name).all():
        return amounts
    factor = stated.replace_strict(factors, default=None, return_dtype=pl.Float64)
    unknown = (factor.is_null() & amounts.is_not_null()).arg_true()
    if len(unknown):
        row = unknown[0]
        if stated[row] is None:
            raise UnclearValueError(row, "the row has no unit, though others have. Fill it in")
        raise UnclearValueError(row, f"the unit {stated[row]!r} {advice}")
    return amounts * factor
