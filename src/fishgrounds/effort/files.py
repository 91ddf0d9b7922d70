"""The files that `effort` writes, other than its reports."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from fishgrounds.effort.cells import public_rows
from fishgrounds.effort.gis import add_to_layer, cell_squares
from fishgrounds.effort.overview import Overview
from fishgrounds.effort.result import Effort
from fishgrounds.effort.run import Sink
from fishgrounds.tables import write_csv

PINGS_FILE, GIS_FILE = "pings.parquet", "effort.gpkg"
_DECIMALS = 6  # sums of many rows then still agree to the second
_WHOLE_TABLES = (
    "hours",
    "vessel_months",
    "trips",
    "gaps",
    "rejected",
    "ports",
    "zones",
    "closure_leads",
    "unmatched_landings",
)


@contextmanager
def open_sinks(folder: Path) -> Iterator[dict[str, Sink]]:
    with ExitStack() as stack:
        writers: list[Any] = []

        def add_pings(pings: pl.DataFrame) -> None:
            from pyarrow.parquet import ParquetWriter

            table = pings.to_arrow(compat_level=pl.CompatLevel.oldest())
            if not writers:
                options = {
                    "use_dictionary": ["vessel", "state"],
                    "write_statistics": ["vessel", "time"],
                }
                writers.append(
                    stack.enter_context(ParquetWriter(folder / PINGS_FILE, table.schema, **options))
                )
            writers[0].write_table(table)

        yield {
            "pings": add_pings,
            "hauls": lambda hauls: add_to_layer(folder / GIS_FILE, "hauls", "LineString", hauls),
        }


def write_tables(result: Effort, folder: Path) -> tuple[Overview, Overview]:
    """Write every table, and return what the data holder's maps and the public ones may draw on."""
    for name in _WHOLE_TABLES:
        if (table := getattr(result, name)) is not None:
            write_csv(table, folder / f"{name}.csv", _DECIMALS)
    for name in result.totals.keys() - {"effort"}:
        for chunk in result.chunks(name):
            write_csv(chunk, folder / f"{name}.csv", _DECIMALS, append=True)
    (folder / "public").mkdir()
    private, public = Overview(result.settings.grid), Overview(result.settings.grid)
    for chunk in result.chunks("effort"):
        for rows, overview, place in (
            (chunk, private, folder),
            (public_rows(chunk), public, folder / "public"),
        ):
            write_csv(rows, place / "effort.csv", _DECIMALS, append=True)
            overview.add(rows)
            if result.settings.gis:
                add_to_layer(
                    place / GIS_FILE, "cells", "Polygon", cell_squares(rows, result.settings.grid)
                )
    return private, public
