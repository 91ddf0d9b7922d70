"""Reading a user's table, whole or in blocks, from all the files and sheets that hold it."""

import lzma
import re
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.progress import Progress, silent
from fishgrounds.tables.cells import (
    BLOCK_CHARACTERS,
    Piece,
    pieces_of_frame,
    pieces_of_part,
)
from fishgrounds.tables.interpret import OpenDateOrderError, Table, damaged, interpret
from fishgrounds.tables.schema import (
    Match,
    ReadOptions,
    Schema,
    match_header,
)
from fishgrounds.tables.sources import Source, as_list, describe_source, is_frame, list_parts

MAX_TABLE_ROWS = 50_000_000
_NO_OPTIONS = ReadOptions()
_DAMAGE = (
    UnicodeError,
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    pl.exceptions.PolarsError,
)


def read_table(source: Source, *schemas: Schema, options: ReadOptions = _NO_OPTIONS) -> Table:
    """Read a whole table in the first layout that fits. An unreadable cell is an error; an empty one is null."""
    blocks: list[Table] = []
    starts = [0]
    for block in read_blocks(source, *schemas, options=options):
        if block.example:
            raise InputError(f"{block.example}. Correct it.")
        if blocks and block.schema is not blocks[0].schema:
            raise InputError(
                f"{block.place(0)}: a {block.schema.name} cannot be joined to a {blocks[0].schema.name}."
            )
        blocks.append(block)
        starts.append(starts[-1] + len(block.rows))
        if starts[-1] > MAX_TABLE_ROWS:
            raise InputError(
                f"{describe_source(source)}: has more than the limit of {MAX_TABLE_ROWS:,} rows."
            )

    def place(row: int) -> str:
        index = min(bisect_right(starts, row), len(blocks)) - 1
        return blocks[index].place(row - starts[index])

    headers = {name: header for block in blocks for name, header in block.headers.items()}
    return Table(
        pl.concat([block.rows for block in blocks], how="diagonal"),
        blocks[0].schema,
        headers,
        place,
        {},
    )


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
            yield interpret(pieces, options, orders)
        except OpenDateOrderError:
            if not orders:  # early January fits both orders, so look at the rest
                _find_date_orders(source, schemas, options, orders)
            if len(orders) != 1:
                raise
            yield interpret(pieces, replace(options, date_order=min(orders)), orders)


def _find_date_orders(
    source: Source, schemas: Sequence[Schema], options: ReadOptions, orders: set[str]
) -> None:
    for pieces in _gather(_pieces(source, schemas, options, lambda name: None, silent)):
        try:
            interpret(pieces, options, orders)
        except OpenDateOrderError:
            continue
        if orders:
            return


def _pieces(
    source: Source,
    schemas: Sequence[Schema],
    options: ReadOptions,
    on_skip: Callable[[str], None],
    progress: Progress,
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
                for piece in (
                    pieces_of_part(part, matcher) if part else pieces_of_frame(name, one, matcher)
                ):
                    if piece.match.missing:
                        misfits.append(piece)
                        continue
                    found = True
                    progress("Reading", done + piece.bytes_read, total)
                    yield piece
            except _DAMAGE as error:
                raise damaged(name, error) from None
            done += part.size if part else 0
        misfits.sort(key=lambda piece: -len(piece.match.places))
        if misfits and not found:
            raise _no_header(misfits[0])
        for piece in filter(lambda piece: _is_near_miss(piece.match), misfits):
            raise _no_header(piece)
        if not found:
            raise InputError(
                f"{describe_source(one)}: holds no table. Give CSV, Excel or Parquet files."
            )
        for piece in misfits:
            on_skip(piece.name)
    progress("Reading", total, total)


def _is_near_miss(match: Match) -> bool:
    """Whether skipping a file would lose rows unnoticed: it lacks just one column of several, or only its header."""
    lacks_one = len(match.missing) == 1 and sum(column.required for column, _ in match.places) >= 3
    numbers = sum(bool(re.fullmatch(r"\s*-?\d+[.,]\d+\s*", cell)) for cell in match.headers)
    return lacks_one or (numbers >= 2 and len(match.headers) >= len(match.missing))


def _no_header(piece: Piece) -> InputError:
    match = piece.match
    seen = ", ".join(header.strip()[:30] for header in match.headers[:15] if header.strip())
    if not seen:
        return InputError(
            f"{piece.name}: is empty, or has no header with commas, semicolons or tabs between names."
        )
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
