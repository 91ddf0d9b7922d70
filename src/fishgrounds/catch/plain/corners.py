"""A header may say that its positions are the corners of cells. Then they must be read as such."""

import re
from collections.abc import Sequence

import polars as pl

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.tables import Table

_CORNER = re.compile(
    r"corner|(?<![a-z])(lower|upper)[ _-]?(left|right)|[东西][南北]角|[左右][上下]角", re.I
)
_OTHER_THAN_SOUTH_WEST = re.compile(
    r"(?<![a-z])(nw|ne|se)(?![a-z])|north|east|upper|right|[东北上右]", re.I
)


def check_corners(tables: Sequence[Table], as_written: pl.DataFrame, centred: pl.DataFrame) -> None:
    """The two frames hold the same entries, before and after corners were moved to centres."""
    for file in as_written["file"].unique().sort():
        table = tables[file]
        header = next(filter(_CORNER.search, (table.headers["lon"], table.headers["lat"])), None)
        if header is None:
            continue
        was_moved = (as_written["lon"] != centred["lon"]).filter(as_written["file"] == file).any()
        if not was_moved or _OTHER_THAN_SOUTH_WEST.search(header):
            raise InputError(
                f"{table.name}: the column {header!r} holds corners of cells. Give their centres. "
                f"South-west corners that are multiples of {Argument('cell')} are read too."
            )
