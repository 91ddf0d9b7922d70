"""Reading a table of landings."""

from dataclasses import replace

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.tables import Column, ReadOptions, Schema, Source, Table, read_table, vocabulary
from fishgrounds.tracks.vessels import with_id_like

_COLUMNS = (
    Column(
        "date",
        "time",
        ("landing_date", "landed", "time", "FT_LDAT", "日期", "卸货日期", "上岸日期"),
        needs_day=True,
    ),
    vocabulary.SPECIES,
    vocabulary.WEIGHT,
)


def read_landings(source: Source, id_header: str, options: ReadOptions) -> pl.DataFrame:
    """`vessel, date, species, kg`. Species that differ only in how they were typed are one."""
    table = read_table(
        source,
        Schema("table of landings", (with_id_like(id_header), *_COLUMNS)),
        options=replace(options, columns={}),
    )
    is_whole = pl.all_horizontal(pl.all().is_not_null()) & (pl.col("kg") >= 0)
    table.require(
        table.rows.select(is_whole), "a landing needs a vessel, a date, a species and 0 kg or more"
    )
    _refuse_copies(table)
    species_key = (
        pl.col("species").str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    )
    return table.rows.select(
        "vessel",
        pl.col("date").dt.convert_time_zone(options.timezone or "UTC").dt.date(),
        pl.col("species").min().over(species_key),
        "kg",
    )


def _refuse_copies(table: Table) -> None:
    """One file may hold two equal landings, but two files that do are probably copies."""
    equal = (
        table.rows.with_row_index("row")
        .group_by(table.rows.columns, maintain_order=True)
        .agg(first=pl.first("row"), last=pl.last("row"))
    )
    for rows in (
        equal.filter(pl.col("first") != pl.col("last")).select("first", "last").head(1000).rows()
    ):
        first, last = map(table.place, rows)
        if table.file_of(rows[0]) != table.file_of(rows[1]):
            raise InputError(f"{last}: repeats the landing at {first}. Give each landing once.")
