"""Finding the header in a text file, workbook, Parquet file or frame, and taking the cells under it."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np
import polars as pl
from charset_normalizer import from_bytes

from fishgrounds.errors import InputError
from fishgrounds.tables.schema import Match
from fishgrounds.tables.sources import PARQUET, WORKBOOKS, Part, Source, check_unpacked_size

BLOCK_CHARACTERS = 12_000_000
BLOCK_ROWS = 500_000
MAX_TITLE_ROWS = 50
MAX_LINE_CHARACTERS = 1_000_000
MAX_WORKBOOK_BYTES = 2 * 10**9
SURPLUS = "surplus cell"  # holds whatever a row has beyond its header

_SAMPLE_BYTES = 1 << 18
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]
_SEPARATORS = ",;\t|"

Matcher = Callable[[Sequence[str]], Match]


@dataclass(frozen=True)
class Piece:
    """Some rows of one file or sheet. With a failed match it has none."""

    name: str
    match: Match
    first_line: int = 1
    content: bytes | pl.DataFrame = b""
    separator: str = ""
    bytes_read: int = 0


def pieces_of_part(part: Part, matcher: Matcher) -> Iterator[Piece]:
    with part.open() as (stream, bytes_read):
        if part.format in WORKBOOKS:
            yield from _workbook_pieces(part.name, stream.read(), matcher)
        elif part.format in PARQUET:
            yield from pieces_of_frame(part.name, pl.scan_parquet(stream), matcher)
        else:
            yield from _text_pieces(part.name, stream, matcher, bytes_read)


def pieces_of_frame(name: str, frame: Source, matcher: Matcher) -> Iterator[Piece]:
    if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
        frame = _from_pandas(frame, matcher)
    lazy = frame.lazy()
    match = matcher(lazy.collect_schema().names())
    if match.missing:
        yield Piece(name, match)
        return
    for start in range(0, lazy.select(pl.len()).collect().item() or 1, BLOCK_ROWS):
        yield Piece(name, match, start + 1, _take_columns(lazy.slice(start, BLOCK_ROWS), match))


def _from_pandas(frame: Source, matcher: Matcher) -> pl.DataFrame:
    """Only the wanted columns are converted, since the others may hold any Python object."""
    frame = frame.reset_index(
        [name for name in frame.index.names if name and name not in frame.columns]
    )
    headers = [*map(str, frame.columns)]
    wanted = {place for _, place in matcher(headers).places}
    columns = [frame.iloc[:, place] if place in wanted else None for place in range(len(headers))]
    return pl.DataFrame(
        pl.repeat(None, len(frame), eager=True).alias(header)
        if column is None
        else pl.Series(
            header,
            column.astype("string") if column.dtype.kind == "O" else column,
            nan_to_null=True,
        )
        for header, column in zip(headers, columns, strict=True)
    )


def split_text(text: bytes, separator: str, match: Match) -> pl.DataFrame:
    """Rows of text as cells under our names. Numbers that need no interpretation come out as numbers."""
    names = [f"unused {place}" for place in range(len(match.headers))] + [SURPLUS]
    for column, place in match.places:
        names[place] = column.name
    as_text: dict[str, pl.DataType] = dict.fromkeys(names, pl.String())
    numeric = [
        column.name
        for column, _ in match.places
        if column.kind in ("number", "longitude", "latitude")
    ]
    is_quoted = _is_quoted(text, separator)

    def read(schema: dict[str, pl.DataType]) -> pl.DataFrame:
        rows = pl.scan_csv(
            text,
            has_header=False,
            separator=separator,
            quote_char='"' if is_quoted else None,
            schema=schema,
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
            raise_if_empty=False,
        )
        return rows.select(*(column.name for column, _ in match.places), SURPLUS).collect()

    if separator == ";":  # where semicolons separate, 1.234 may be a thousand
        return read(as_text)
    try:
        return read(as_text | dict.fromkeys(numeric, pl.Float64()))
    except pl.exceptions.ComputeError:
        return read(as_text)


def _is_quoted(text: bytes, separator: str) -> bool:
    """A quote mark that opens no cell is just a character, as in 38°30'15"N."""
    return b'"' in text and (
        text.startswith(b'"') or f'{separator}"'.encode() in text or b'\n"' in text
    )


def _take_columns(frame: pl.LazyFrame, match: Match) -> pl.DataFrame:
    return frame.select(
        pl.nth(place).alias(column.name) for column, place in match.places
    ).collect()


def _closest(
    candidates: Iterator[tuple[Match, int, str]], matcher: Matcher
) -> tuple[Match, int, str]:
    """The first row that is a header, or else the one most like it, with its number and separator."""
    best = (matcher([]), 0, "")
    for candidate in candidates:
        match = candidate[0]
        if not match.missing:
            return candidate
        if (len(match.places), len(match.headers)) > (len(best[0].places), len(best[0].headers)):
            best = candidate
    return best


def _text_pieces(
    name: str, stream: IO[bytes], matcher: Matcher, bytes_read: Callable[[], int]
) -> Iterator[Piece]:
    text = _as_utf8(stream)

    def rows() -> Iterator[tuple[Match, int, str]]:
        for number in range(1, MAX_TITLE_ROWS + 2):
            line = (
                text.readline(csv.field_size_limit() // 4)
                .decode("utf-8-sig", "replace")
                .partition("\r")[0]
            )
            for separator in filter(line.__contains__, _SEPARATORS):
                yield (
                    matcher(next(csv.reader([line], delimiter=separator, skipinitialspace=True))),
                    number,
                    separator,
                )

    match, line, separator = _closest(rows(), matcher)
    if match.missing:
        yield Piece(name, match)
        return
    block = _whole_rows(name, text, separator)
    while True:
        yield Piece(name, match, line + 1, block, separator, bytes_read())
        line += count_lines(block)
        if not (block := _whole_rows(name, text, separator)):
            return


def count_lines(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))


class _Recoded:
    """Text in any encoding and with any line ends, read as UTF-8."""

    def __init__(self, stream: IO[bytes], encoding: str) -> None:
        self._text = io.TextIOWrapper(stream, encoding)

    def read(self, size: int) -> bytes:
        return self._text.read(size).encode()

    def readline(self, size: int) -> bytes:
        return self._text.readline(size).encode()


def _as_utf8(stream: IO[bytes]) -> IO[bytes] | _Recoded:
    sample = stream.read(_SAMPLE_BYTES)
    stream.seek(0)
    if len(sample) == _SAMPLE_BYTES:  # end on a whole character
        sample = sample.rpartition(b"\n")[0]
        sample += b"\0" * (len(sample) % 2 * (b"\0" in sample))
    readings = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1.0, steps=1)
    # Bytes are not valid UTF-8 by chance, however well another encoding's reading of them scores.
    guess = next(
        (one for one in readings if one.encoding == "utf_8" and b"\0" not in sample),
        readings.best(),
    )
    encoding = guess.encoding if guess and guess.encoding != "ascii" else "utf_8"
    return stream if encoding == "utf_8" and b"\n" in sample else _Recoded(stream, encoding)


def _whole_rows(name: str, text: IO[bytes] | _Recoded, separator: str) -> bytes:
    block = text.read(BLOCK_CHARACTERS)
    quotes = block.count(b'"') if _is_quoted(block, separator) else None
    rest = b""
    while line := text.readline(MAX_LINE_CHARACTERS):
        rest += line
        if len(rest) >= MAX_LINE_CHARACTERS:
            raise InputError(
                f"{name}: a row runs past {MAX_LINE_CHARACTERS:,} characters. Look for an unclosed quote."
            )
        if quotes is None or (quotes := quotes + line.count(b'"')) % 2 == 0:
            break
    block += rest
    return block if not block or block.endswith(b"\n") else block + b"\n"


def _workbook_pieces(name: str, data: bytes, matcher: Matcher) -> Iterator[Piece]:
    import fastexcel

    if zipfile.is_zipfile(io.BytesIO(data)):
        check_unpacked_size(name, zipfile.ZipFile(io.BytesIO(data)), MAX_WORKBOOK_BYTES)
    try:
        workbook = fastexcel.read_excel(data)
        for title in workbook.sheet_names:
            cells = workbook.load_sheet(
                title, header_row=None, skip_rows=0, dtypes="string"
            ).to_polars()
            top = enumerate(cells.head(MAX_TITLE_ROWS + 1).fill_null("").iter_rows(), 1)
            match, line, _ = _closest(((matcher(row), number, "") for number, row in top), matcher)
            place = f"{name}, sheet {title}"
            if not match.missing:
                yield Piece(place, match, line + 1, _take_columns(cells.lazy().slice(line), match))
            elif not cells.is_empty():
                yield Piece(place, match)
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise InputError(
            f"{name}: cannot be opened as a workbook ({cause}). Save it again, or as CSV."
        ) from None
