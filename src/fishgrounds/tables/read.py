"""Reading a user's table into typed columns under our names."""

import lzma
import re
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.progress import Progress, silent
from fishgrounds.tables import values
from fishgrounds.tables.cells import (
    BLOCK_CHARACTERS,
    SURPLUS,
    Piece,
    count_lines,
    pieces_of_frame,
    pieces_of_part,
    split_text,
)
from fishgrounds.tables.schema import (
    Column,
    Match,
    ReadOptions,
    Schema,
    date_column,
    header_key,
    header_unit,
    match_header,
)
from fishgrounds.tables.sources import Source, as_list, describe_source, is_frame, list_parts
from fishgrounds.tables.times import MONTH_ONLY, UnclearDateOrderError, join_date_and_clock, parse_times

ROW = "row number"
MAX_TABLE_ROWS = 50_000_000
_NO_OPTIONS = ReadOptions()
_EXPECTED = {"flag": "1, 0 or empty", "time": "a date or time that exists once", "number": "a number"}
_DAMAGE = (UnicodeError, OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pl.exceptions.PolarsError)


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


def read_table(source: Source, *schemas: Schema, options: ReadOptions = _NO_OPTIONS) -> Table:
    """Read a whole table in the first layout that fits. An unreadable cell is an error; an empty one is null."""
    blocks: list[Table] = []
    starts = [0]
    for block in read_blocks(source, *schemas, options=options):
        if block.example:
            raise InputError(f"{block.example}. Correct it.")
        if blocks and block.schema is not blocks[0].schema:
            raise InputError(f"{block.place(0)}: a {block.schema.name} cannot be joined to a {blocks[0].schema.name}.")
        blocks.append(block)
        starts.append(starts[-1] + len(block.rows))
        if starts[-1] > MAX_TABLE_ROWS:
            raise InputError(f"{describe_source(source)}: has more than the limit of {MAX_TABLE_ROWS:,} rows.")

    def place(row: int) -> str:
        index = min(bisect_right(starts, row), len(blocks)) - 1
        return blocks[index].place(row - starts[index])

    headers = {name: header for block in blocks for name, header in block.headers.items()}
    return Table(pl.concat([block.rows for block in blocks], how="diagonal"), blocks[0].schema, headers, place, {})


def read_blocks(
    source: Source,
    *schemas: Schema,
    options: ReadOptions = _NO_OPTIONS,
    on_skip: Callable[[str], None] = lambda name: None,
    progress: Progress = silent,
) -> Iterator[Table]:
    """Read a table of any size, a block of rows at a time. Cells that cannot be read become null and are listed.

    Files in a folder or zip, and sheets, that are plainly some other table are passed to `on_skip`.
    """
    orders: set[str] = set()
    for pieces in _gather(_pieces(source, schemas, options, on_skip, progress)):
        try:
            yield _interpret(pieces, options, orders)
        except _OpenDateOrderError:
            if not orders:  # early January fits both orders, so look at the rest
                _find_date_orders(source, schemas, options, orders)
            if len(orders) != 1:
                raise
            yield _interpret(pieces, replace(options, date_order=min(orders)), orders)


class _OpenDateOrderError(InputError):
    pass


def _find_date_orders(source: Source, schemas: Sequence[Schema], options: ReadOptions, orders: set[str]) -> None:
    for pieces in _gather(_pieces(source, schemas, options, lambda name: None, silent)):
        try:
            _interpret(pieces, options, orders)
        except _OpenDateOrderError:
            continue
        if orders:
            return


def _pieces(
    source: Source, schemas: Sequence[Schema], options: ReadOptions, on_skip: Callable[[str], None], progress: Progress
) -> Iterator[Piece]:
    cached = lru_cache(maxsize=256)(lambda headers: match_header(headers, schemas, options.columns))

    def matcher(headers: Sequence[str]) -> Match:
        return cached(tuple(headers))

    sources = as_list(source)
    parts = {index: list_parts(Path(one)) for index, one in enumerate(sources) if not is_frame(one)}
    total, done = sum(part.size for group in parts.values() for part in group), 0
    if not sources:
        raise InputError(f"No {schemas[-1].name} was given.")
    for index, one in enumerate(sources):
        found, misfits = False, []
        for part in parts.get(index, [None]):
            name = part.name if part else "the data frame"
            try:
                for piece in pieces_of_part(part, matcher) if part else pieces_of_frame(name, one, matcher):
                    if piece.match.missing:
                        misfits.append(piece)
                        continue
                    found = True
                    progress("Reading", done + piece.bytes_read, total)
                    yield piece
            except _DAMAGE as error:
                raise _damaged(name, error) from None
            done += part.size if part else 0
        misfits.sort(key=lambda piece: -len(piece.match.places))
        if misfits and not found:
            raise _no_header(misfits[0])
        for piece in filter(lambda piece: _is_near_miss(piece.match), misfits):
            raise _no_header(piece)
        if not found:
            raise InputError(f"{describe_source(one)}: holds no table. Give CSV, Excel or Parquet files.")
        for piece in misfits:
            on_skip(piece.name)
    progress("Reading", total, total)


def _is_near_miss(match: Match) -> bool:
    """Whether skipping a file would lose rows unnoticed: it lacks just one column of several, or only its header."""
    lacks_one = len(match.missing) == 1 and sum(column.required for column, _ in match.places) >= 3
    numbers = sum(bool(re.fullmatch(r"\s*-?\d+[.,]\d+\s*", cell)) for cell in match.headers)
    return lacks_one or (numbers >= 2 and len(match.headers) >= len(match.missing))


def _damaged(name: str, error: Exception) -> InputError:
    if isinstance(error, UnicodeError) or "utf-8" in str(error).lower():
        return InputError(f"{name}: is not text in one encoding. Save it as CSV in UTF-8.")
    cause = str(error).strip().splitlines()[0][:120] if str(error).strip() else type(error).__name__
    return InputError(f"{name}: cannot be read ({cause}). Check that it is whole and its quotes are closed.")


def _no_header(piece: Piece) -> InputError:
    match = piece.match
    seen = ", ".join(header.strip()[:30] for header in match.headers[:15] if header.strip())
    if not seen:
        return InputError(f"{piece.name}: is empty, or has no header with commas, semicolons or tabs between names.")
    return InputError(
        f"{piece.name}: this {match.schema.name} has no column for {', '.join(match.missing)}. "
        f"Its header reads: {seen}. {match.schema.advice}"
    )


def _gather(pieces: Iterator[Piece]) -> Iterator[list[Piece]]:
    """Group small text files with one header, since a parse costs the same for ten rows as for thousands."""
    group: list[Piece] = []
    size = 0
    for piece in pieces:
        if group and (piece.match, piece.separator) != (group[0].match, group[0].separator):
            yield group
            group, size = [], 0
        group.append(piece)
        size += len(piece.content) if piece.separator else BLOCK_CHARACTERS
        if size >= BLOCK_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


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
        raise _damaged(first.name, error) from None


def _without_empty_rows(cells: pl.DataFrame) -> pl.DataFrame:
    if any(column.dtype != pl.String and not column.has_nulls() for column in cells.drop(ROW)):
        return cells
    texts = pl.col(pl.String).str.strip_chars(" \t\u3000\xa0\x1a").replace("", None)
    return cells.filter(cells.drop(ROW).with_columns(texts).select(pl.any_horizontal(pl.all().is_not_null()))[:, 0])


def _interpret(pieces: list[Piece], options: ReadOptions, orders: set[str]) -> Table:
    match, separator = pieces[0].match, pieces[0].separator
    cells = _without_empty_rows(_cells(pieces).with_row_index(ROW))
    numbers = cells[ROW]
    origins = [(piece.name, piece.first_line) for piece in pieces]
    starts = list(accumulate(map(count_lines, _texts(pieces[:-1])), initial=0))

    def place(row: int) -> str:
        if row >= len(numbers):
            return origins[0][0]
        index = bisect_right(starts, numbers[row]) - 1
        return (
            f"{origins[index][0]}, {'line' if separator else 'row'} {origins[index][1] + numbers[row] - starts[index]}"
        )

    def texts(*kinds: str) -> list[pl.Series]:
        return [cells[c.name] for c, _ in match.places if c.kind in kinds and cells[c.name].dtype == pl.String]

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
            raise InputError(f"{pieces[0].name}: has two columns called {header!r}. Remove or rename one.")
        if date_column(column).name in cells:
            raw = join_date_and_clock(cells[date_column(column).name], raw)
        try:
            if column.kind == "time":
                if column.needs_day and len(months := raw.cast(pl.String).str.contains(MONTH_ONLY).arg_true()):
                    raise values.UnclearValueError(months[0], f"{raw[months[0]]!r} is a month. Give the day")
                typed, order = parse_times(raw, time_options(header, match.schema, options))
                orders.update([order] if order else [])
                bad = _lost(raw, typed)
            else:
                typed, bad = _convert(raw, column, decimal_mark, separator)
        except values.UnclearValueError as error:
            kind = _OpenDateOrderError if isinstance(error, UnclearDateOrderError) else InputError
            raise kind(f"{place(error.row)}, column {header!r}: {error}.") from None
        rows[column.name] = _in_our_unit(typed, column, header, pieces[0].name)
        if len(bad):
            unreadable[column.name] = bad
            expected = _EXPECTED.get(column.kind, f"a {column.kind} in degrees")
            example = example or f"{place(bad[0])}, column {header!r}: {str(raw[bad[0]])[:60]!r} is not {expected}"
    if SURPLUS in cells and len(long_rows := _lost(cells[SURPLUS], cells[SURPLUS].clear(len(cells)))):
        unreadable[SURPLUS] = long_rows
        example = f"{place(long_rows[0])}: has more cells than the header, so some value holds a {separator!r}"
    written = {name: headers[name] for name in rows}
    return Table(pl.DataFrame(rows), match.schema, written, place, unreadable, example, match.headers)


def time_options(header: str, schema: Schema, options: ReadOptions) -> ReadOptions:
    says_utc = header_key(header).endswith("utc") or header_unit(header) in ("utc", "gmt")
    timezone = "UTC" if says_utc else schema.timezone or options.timezone or schema.default_timezone
    return replace(options, timezone=timezone, date_order=options.date_order or schema.date_order)


def _convert(raw: pl.Series, column: Column, decimal_mark: str | None, separator: str) -> tuple[pl.Series, pl.Series]:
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
        typed = values.parse_angles(raw.cast(pl.String), "EW" if column.kind == "longitude" else "NS")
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
        raise InputError(f"{name}: the unit in {header!r} is not one of {', '.join(column.units)}. Convert the column.")
    return typed * column.units[unit]
