"""Turning the cells of one block into typed columns under our names."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.tables import values
from fishgrounds.tables.cells import (
    SURPLUS,
    Piece,
    count_lines,
    split_text,
)
from fishgrounds.tables.schema import (
    Column,
    ReadOptions,
    Schema,
    date_column,
    header_key,
    header_unit,
)
from fishgrounds.tables.times import (
    MONTH_ONLY,
    UnclearDateOrderError,
    join_date_and_clock,
    parse_times,
)

ROW = "row number"
_EXPECTED = {
    "flag": "1, 0 or empty",
    "time": "a date or time that exists once",
    "number": "a number",
}


@dataclass(frozen=True)
class Table:
    """Typed rows in one layout. Times are UTC. Optional columns that the file lacks are absent."""

    rows: pl.DataFrame
    schema: Schema
    headers: dict[str, str]
    """Our name for each column, and its header as written."""
    place: Callable[[int], str]
    """The file and line of a row, for messages."""
    unreadable: dict[str, pl.Series]
    """For each column that has any, the rows whose cell held something that could not be read."""
    example: str = ""
    """The first of those cells, as a message."""
    all_headers: tuple[str, ...] = ()

    def require(self, holds: pl.DataFrame | pl.Series, rule: str) -> None:
        """Refuse the table at the first row for which `holds` is not true."""
        broken = (~pl.DataFrame(holds).to_series().fill_null(False)).arg_true()
        if len(broken):
            raise InputError(f"{self.place(broken[0])}: {rule}. Correct or remove the row.")


class OpenDateOrderError(InputError):
    """These rows fit several orders of day and month. Other rows may yet settle it."""


def damaged(name: str, error: Exception) -> InputError:
    if isinstance(error, UnicodeError) or "utf-8" in str(error).lower():
        return InputError(f"{name}: is not text in one encoding. Save it as CSV in UTF-8.")
    cause = str(error).strip().splitlines()[0][:120] if str(error).strip() else type(error).__name__
    return InputError(
        f"{name}: cannot be read ({cause}). Check that it is whole and its quotes are closed."
    )


def _texts(pieces: list[Piece]) -> list[bytes]:
    return [piece.content for piece in pieces if isinstance(piece.content, bytes)]


def _cells(pieces: list[Piece]) -> pl.DataFrame:
    first = pieces[0]
    if isinstance(first.content, pl.DataFrame):
        return first.content
    try:
        return split_text(b"".join(_texts(pieces)), first.separator, first.match)
    except pl.exceptions.PolarsError as error:
        for piece in pieces if len(pieces) > 1 else ():
            _cells([piece])  # to name the file at fault
        raise damaged(first.name, error) from None


def _without_empty_rows(cells: pl.DataFrame) -> pl.DataFrame:
    if any(column.dtype != pl.String and not column.has_nulls() for column in cells.drop(ROW)):
        return cells
    texts = pl.col(pl.String).str.strip_chars(" \t\u3000\xa0\x1a").replace("", None)
    return cells.filter(
        cells.drop(ROW).with_columns(texts).select(pl.any_horizontal(pl.all().is_not_null()))[:, 0]
    )


def interpret(pieces: list[Piece], options: ReadOptions, orders: set[str]) -> Table:
    match, separator = pieces[0].match, pieces[0].separator
    cells = _without_empty_rows(_cells(pieces).with_row_index(ROW))
    numbers = cells[ROW]
    origins = [(piece.name, piece.first_line) for piece in pieces]
    starts = list(accumulate(map(count_lines, _texts(pieces[:-1])), initial=0))

    def place(row: int) -> str:
        if row >= len(numbers):
            return origins[0][0]
        index = bisect_right(starts, numbers[row]) - 1
        return f"{origins[index][0]}, {'line' if separator else 'row'} {origins[index][1] + numbers[row] - starts[index]}"

    def texts(*kinds: str) -> list[pl.Series]:
        return [
            cells[c.name]
            for c, _ in match.places
            if c.kind in kinds and cells[c.name].dtype == pl.String
        ]

    decimal_mark = values.find_decimal_mark(texts("number"), texts("longitude", "latitude"))
    headers = {column.name: match.headers[index].strip() for column, index in match.places}
    dates = {date_column(column).name for column, _ in match.places}
    keys = [header_key(header) + header_unit(header) for header in match.headers]
    rows, unreadable, example = {}, {}, ""
    for column, index in match.places:
        if column.name in dates:
            continue
        header, raw = headers[column.name], cells[column.name]
        if keys.count(keys[index]) > 1 and column in match.schema.columns:
            raise InputError(
                f"{pieces[0].name}: has two columns called {header!r}. Remove or rename one."
            )
        if date_column(column).name in cells:
            raw = join_date_and_clock(cells[date_column(column).name], raw)
        try:
            if column.kind == "time":
                if column.needs_day and len(
                    months := raw.cast(pl.String).str.contains(MONTH_ONLY).arg_true()
                ):
                    raise values.UnclearValueError(
                        months[0], f"{raw[months[0]]!r} is a month. Give the day"
                    )
                typed, order = parse_times(raw, time_options(header, match.schema, options))
                orders.update([order] if order else [])
                bad = _lost(raw, typed)
            else:
                typed, bad = _convert(raw, column, decimal_mark, separator)
        except values.UnclearValueError as error:
            kind = OpenDateOrderError if isinstance(error, UnclearDateOrderError) else InputError
            raise kind(f"{place(error.row)}, column {header!r}: {error}.") from None
        rows[column.name] = _in_our_unit(typed, column, header, pieces[0].name)
        if len(bad):
            unreadable[column.name] = bad
            expected = _EXPECTED.get(column.kind, f"a {column.kind} in degrees")
            example = (
                example
                or f"{place(bad[0])}, column {header!r}: {str(raw[bad[0]])[:60]!r} is not {expected}"
            )
    if SURPLUS in cells and len(
        long_rows := _lost(cells[SURPLUS], cells[SURPLUS].clear(len(cells)))
    ):
        unreadable[SURPLUS] = long_rows
        example = f"{place(long_rows[0])}: has more cells than the header, so some value holds a {separator!r}"
    written = {name: headers[name] for name in rows}
    return Table(
        pl.DataFrame(rows), match.schema, written, place, unreadable, example, match.headers
    )


def time_options(header: str, schema: Schema, options: ReadOptions) -> ReadOptions:
    says_utc = header_key(header).endswith("utc") or header_unit(header) in ("utc", "gmt")
    timezone = "UTC" if says_utc else schema.timezone or options.timezone or schema.default_timezone
    return replace(options, timezone=timezone, date_order=options.date_order or schema.date_order)


def _convert(
    raw: pl.Series, column: Column, decimal_mark: str | None, separator: str
) -> tuple[pl.Series, pl.Series]:
    """The typed values, and the rows that could not be read."""
    none = pl.Series(dtype=pl.UInt32)
    if column.kind == "id":
        return values.parse_ids(raw), none
    if column.kind == "text":
        return raw.cast(pl.String).str.strip_chars().replace("", None), none
    if column.kind == "flag":
        flags, unknown = values.parse_flags(raw.cast(pl.String))
        return flags, unknown.arg_true()
    if raw.dtype.is_numeric():
        typed = raw.cast(pl.Float64)
    elif column.kind == "number":
        typed = values.parse_numbers(raw, decimal_mark, separator)
    else:
        typed = values.parse_angles(
            raw.cast(pl.String), "EW" if column.kind == "longitude" else "NS"
        )
    if not (finite := typed.is_finite()).all():
        typed = typed.set(~finite.fill_null(True), None)
    return typed, _lost(raw, typed)


def _lost(raw: pl.Series, typed: pl.Series) -> pl.Series:
    """The rows where something was written and nothing was read."""
    if typed.null_count() == raw.null_count():
        return pl.Series(dtype=pl.UInt32)
    rows = (typed.is_null() & raw.is_not_null()).arg_true()
    return rows.filter(values.tidy(raw.gather(rows)).is_not_null())


def _in_our_unit(typed: pl.Series, column: Column, header: str, name: str) -> pl.Series:
    unit = header_unit(header)
    if not (column.units and unit):
        return typed
    if unit not in column.units:
        raise InputError(
            f"{name}: the unit in {header!r} is not one of {', '.join(column.units)}. Convert the column."
        )
    return typed * column.units[unit]
