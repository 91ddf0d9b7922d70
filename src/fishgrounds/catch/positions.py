"""Logbook forms often spread a position over columns: degrees, minutes and hemisphere."""

from dataclasses import replace

import polars as pl

from fishgrounds.catch.records import require
from fishgrounds.tables import Column, Table, header_key
from fishgrounds.tables.schema import LATITUDE_SPELLINGS, LONGITUDE_SPELLINGS, header_unit

POSITION = (
    Column("lon", "longitude", LONGITUDE_SPELLINGS),
    Column("lat", "latitude", LATITUDE_SPELLINGS),
)
POSITION_PARTS = (
    Column("lon_minutes", "number", ("lon_min",), required=False),
    Column("lat_minutes", "number", ("lat_min",), required=False),
    Column(
        "lon_hemisphere", "text", ("ew", "lon_ew", "lon_hem", "lon_dir", "东西经"), required=False
    ),
    Column(
        "lat_hemisphere", "text", ("ns", "lat_ns", "lat_hem", "lat_dir", "南北纬"), required=False
    ),
)
_SIDES = {  # the positive side's spellings, and the negative one's
    "lon": (("e", "east", "东", "东经"), ("w", "west", "西", "西经")),
    "lat": (("n", "north", "北", "北纬"), ("s", "south", "南", "南纬")),
}


def with_whole_positions(table: Table) -> Table:
    for axis in _SIDES:
        degrees = pl.col(axis)
        # Beside anything but degrees, `lat_min` is the edge of a box.
        if f"{axis}_minutes" in table.rows.columns and header_key(table.headers[axis]).endswith(
            "deg"
        ):
            require(
                table,
                f"{axis}_minutes",
                lambda minutes: minutes.is_between(0, 60, "left"),
                "is not from 0 to 60",
            )
            is_negative = 1 / degrees < 0  # as -0 is too
            degrees += (
                pl.when(is_negative).then(-1).otherwise(1)
                * pl.col(f"{axis}_minutes").fill_null(0)
                / 60
            )
        degrees = pl.when(_is_negative_side(table, axis)).then(-degrees.abs()).otherwise(degrees)
        table = replace(table, rows=table.rows.with_columns(degrees.alias(axis)))
    return table


def _is_negative_side(table: Table, axis: str) -> pl.Expr:
    """By a column of hemispheres, or by a header such as `Latitude (S)`."""
    (positive, negative), column = _SIDES[axis], f"{axis}_hemisphere"
    if column not in table.rows.columns:
        return pl.lit(header_unit(table.headers[axis]) in negative)
    rule = f"is not {positive[0].upper()} or {negative[0].upper()}"
    require(table, column, lambda side: side.str.to_lowercase().is_in([*positive, *negative]), rule)
    return pl.col(column).str.to_lowercase().is_in(negative)
