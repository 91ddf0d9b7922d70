"""Reading a table of landings."""

from dataclasses import replace

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.notes import Note
from fishgrounds.tables import ReadOptions, Schema, Source, Table, read_table, vocabulary
from fishgrounds.tracks.vessels import with_id_like

_DATE_SPELLINGS = ("landing_date", "landed", "time", "FT_LDAT", "卸货日期", "上岸日期")
_DATE = replace(
    vocabulary.DATE, spellings=(*_DATE_SPELLINGS, *vocabulary.DATE.spellings), needs_day=True
)


def read_landings(
    source: Source, id_header: str, options: ReadOptions
) -> tuple[pl.DataFrame, tuple[Note, ...]]:
    """`vessel, date, species, kg`, and notes on the files.

    Species that differ only in how they were typed are one.
    """
    columns = (with_id_like(id_header), _DATE, vocabulary.SPECIES, vocabulary.WEIGHT)
    layout = Schema("table of landings", columns)
    table = read_table(source, layout, options=replace(options, columns={}))
    is_whole = pl.all_horizontal(pl.all().is_not_null()) & (pl.col("kg") >= 0)
    table.require(
        table.rows.select(is_whole), "a landing needs a vessel, a date, a species and 0 kg or more"
    )
    _refuse_copies(table)
    plain_species = pl.col("species").str.normalize("NFKC").str.to_lowercase()
    species_key = plain_species.str.strip_chars_end(".")
    landings = table.rows.select(
        "vessel",
        pl.col("date").dt.convert_time_zone(options.timezone or "UTC").dt.date(),
        pl.col("species").min().over(species_key),
        "kg",
    )
    return landings, table.notes


def _refuse_copies(table: Table) -> None:
    """One file may hold two equal landings, but two files that do are probably copies."""
    file_starts = pl.Series([origin.first_row for origin in table.origins])
    row = pl.int_range(pl.len())
    numbered = table.rows.with_columns(
        row=row, file=pl.lit(file_starts).search_sorted(row, "right")
    )
    first_equal = numbered.with_columns(
        first_row=pl.first("row").over(table.rows.columns),
        first_file=pl.first("file").over(table.rows.columns),
    )
    copies = first_equal.filter(pl.col("file") != pl.col("first_file"))
    if len(copies):
        copy = table.place(copies["row"][0])
        original = table.place(copies["first_row"][0])
        raise InputError(f"{copy}: repeats the landing at {original}. Give each landing once.")
