"""An El Niño index as a table: a row for each month, and a header that names the index."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.months import MONTHS_PER_YEAR, month_number_of, month_numbers
from fishgrounds.notes import Note
from fishgrounds.ocean.indices import Index, index_named, make_index
from fishgrounds.tables import Column, ReadOptions, Schema, Table, read_blocks, read_table, retype
from fishgrounds.tables.vocabulary import DATE, LATITUDE, MONTH, YEAR

_IN_SPACE = Schema("table of places", (replace(LATITUDE, kind="text"),))
_BY_YEAR_AND_MONTH = Schema(
    "index table", (YEAR.also("yr"), MONTH.also("mon", "mth")), others="text"
)
_BY_DATE = Schema(
    "index table", (replace(DATE, kind="text").also("time", "month", "年月"),), others="text"
)
_SCHEMAS = (_IN_SPACE, _BY_YEAR_AND_MONTH, _BY_DATE)
_PLAIN_HEADER = re.compile(r"anom(aly)?|value|index")


def read_index_table(path: Path, notes: list[Note]) -> list[Index]:
    """The indices in a table, such as the Physical Sciences Laboratory's nina34.anom.csv.

    `notes` gains the sheets or zipped files that are not used.
    """
    try:
        top = next(read_blocks(path, *_SCHEMAS))
    except InputError:
        return []
    keys = _index_columns(top, path.name)
    if not keys:
        return []
    table = read_table(path, top.schema)
    table = retype(table, *(Column(key, "number") for key in keys.values()))
    notes += table.notes
    months = _months(table)
    table.require(months.is_not_null(), "it names no month")
    return [
        make_index(
            str(path), name, zip(months, table.rows[key].fill_null(float("nan")), strict=True)
        )
        for name, key in keys.items()
    ]


def _index_columns(table: Table, file_name: str) -> dict[str, str]:
    """Our name for each index, and the column that holds it."""
    dates = [column.name for column in table.schema.columns]
    headers = {key: header for key, header in table.headers.items() if key not in dates}
    keys: dict[str, str] = {}
    # Beside a column of temperatures, that of their anomalies comes last, and takes its place.
    for key in sorted(headers, key=lambda key: "anom" in headers[key].lower()):
        if name := index_named(headers[key]):
            if name in keys and ("anom" in headers[keys[name]].lower() or "anom" not in key):
                raise InputError(
                    f"{table.name}: {headers[keys[name]]!r} and {headers[key]!r} could each be "
                    f"{name}. Keep one of the two columns."
                )
            keys[name] = key
    plain = [key for key in headers if _PLAIN_HEADER.fullmatch(key)]
    if not keys and len(plain) == 1 and (name := index_named(file_name)):
        keys[name] = plain[0]
    return keys


def _months(table: Table) -> pl.Series:
    """Each row's month number."""
    if table.schema is _BY_YEAR_AND_MONTH:
        year = pl.col("year").cast(pl.Int64)
        month = pl.col("month").cast(pl.Int64)
        is_month = month.is_between(1, MONTHS_PER_YEAR) & (year >= 1000)
        numbers = retype(table, Column("month", "number")).rows
        return numbers.select(pl.when(is_month).then(month_number_of(year, month))).to_series()

    # The table reader doubts years before 1900, and NOAA's longest series start in 1870.
    iso_dates = pl.col("date").str.extract(r"^\d{4}-\d\d-\d\d", 0).str.to_date("%F", strict=False)
    months = table.rows.select(month_numbers(iso_dates)).to_series()
    if not months.has_nulls():
        return months

    # 01/02/1950 may be read in two ways, but only one of them gives each row a month of its own.
    for date_order in (None, "dmy", "mdy"):
        try:
            dates = retype(table, DATE, options=ReadOptions(date_order=date_order)).rows
        except InputError:
            continue
        months = dates.select(month_numbers(pl.col("date"))).to_series()
        if date_order is None or months.n_unique() == dates["date"].n_unique():
            return months
    raise InputError(
        f"{table.name}: its dates cannot all be read as months. Write them as in 1950-01-01."
    )
