"""Telling an export that was given twice from rows that happen to be equal."""

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.tables.table import Table

_ROWS_OF_A_COPY = 3


def refuse_copies(table: Table, content: pl.Series, occasion: pl.Series, thing: str) -> None:
    """Two hauls or boxes of one day may be equal, so one repeated row is not yet a copy.

    A copy shows as a row in two files, as a run of rows that recurs although it covers several
    occasions, or as a table in which every row comes in pairs.

    Args:
        table: For the places of rows.
        content: A number for each row, which equal rows share.
        occasion: Likewise, for the rows of one vessel on one day.
        thing: What to call a row.
    """
    if content.is_unique().all():
        return
    files = pl.Series([origin.name for origin in table.origins], dtype=pl.Categorical)
    first_rows = pl.Series([origin.first_row for origin in table.origins])
    rows = pl.DataFrame({"content": content, "occasion": occasion}).with_row_index("row")
    rows = rows.with_columns(file=files.gather(first_rows.search_sorted(rows["row"], "right") - 1))
    rows = rows.with_columns(original=pl.first("row").over("content"))

    is_repeat = pl.col("row") != pl.col("original")
    in_another_file = pl.col("file") != pl.col("file").gather("original")
    run = pl.struct(
        pl.col("content").shift(-step).alias(str(step)) for step in range(_ROWS_OF_A_COPY)
    )
    covers_occasions = pl.col("occasion") != pl.col("occasion").shift(1 - _ROWS_OF_A_COPY)
    all_in_pairs = (pl.len().over("content") % 2 == 0).all()
    is_doubled = all_in_pairs & (pl.col("content").n_unique() >= _ROWS_OF_A_COPY)
    is_copy = in_another_file | (~run.is_first_distinct() & covers_occasions) | is_doubled
    copies = rows.filter(is_repeat & is_copy)
    if len(copies):
        raise InputError(
            f"{table.place(copies['row'][0])}: repeats the {thing} at "
            f"{table.place(copies['original'][0])}, as if an export had been given twice. "
            f"Give each {thing} once."
        )
