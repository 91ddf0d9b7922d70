"""The vessel file: engine power, gear, and anything else to group effort by."""

import re
from dataclasses import replace

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.tables import Column, Schema, Source, describe_source, header_key, read_table
from fishgrounds.tables.vocabulary import POWER
from fishgrounds.tracks.layouts import GEAR, VESSEL

MAX_POWER_KW = 50_000
_COLUMNS = (VESSEL, POWER.optional(), GEAR)


def read_vessels(
    source: Source | None, tracked: pl.Series, id_header: str, by: str | None
) -> pl.DataFrame:
    """`power_kw`, `gear` and `group`, a row for each tracked vessel in order, and null where unknown."""
    fleet = pl.DataFrame({"vessel": tracked})
    listed = pl.Schema(
        {"vessel": pl.String, "power_kw": pl.Float64, "gear": pl.String, "group": pl.String}
    ).to_frame()
    if source is None and by:
        raise InputError(
            f"--by {by} names a column of the vessel file. Give that file with --vessels."
        )
    if by in ("month", "lon", "lat", "ms", "vessels", "fishing_hours", "kw_hours"):
        raise InputError(
            f"--by {by} would clash with a column of the results. Rename it in the vessel file."
        )
    if source is not None:
        listed = pl.concat([listed, _read(source, id_header, by)], how="diagonal")
        if not listed["vessel"].is_in(tracked.implode()).any():
            example = (
                f"Its first is {listed['vessel'][0]!r}; the positions have {tracked[0]!r}."
                if len(listed)
                else ""
            )
            raise InputError(
                f"{describe_source(source)}: none of its vessels is in the positions. {example} "
                "If they have several kinds of id, choose one with --column vessel=HEADER."
            )
    return fleet.join(listed, on="vessel", how="left", maintain_order="left").drop("vessel")


def with_id_like(id_header: str) -> Column:
    """A register often has several kinds of id. The one that the positions use goes first."""
    return replace(VESSEL, spellings=(id_header, *VESSEL.spellings))


def _read(source: Source, id_header: str, by: str | None) -> pl.DataFrame:
    table = read_table(
        source, Schema("vessel file", (with_id_like(id_header), *_COLUMNS[1:]), others="text")
    )
    rows = table.rows
    if "power_kw" not in rows and (
        like := [h for h in table.headers.values() if re.search("power|kw|hp|功率|马力", h.lower())]
    ):
        raise InputError(
            f"{describe_source(source)}: if {like[0]!r} is engine power, call it power_kw, or power (hp)."
        )
    if by:
        names = {
            header_key(text): name
            for name, header in table.headers.items()
            for text in (name, header)
        }
        if header_key(by) not in names:
            raise InputError(
                f"{describe_source(source)}: has no column {by!r}. It has: {', '.join(table.headers.values())}."
            )
        rows = rows.with_columns(group=pl.col(names[header_key(by)]).cast(pl.String))
    elif "power_kw" not in rows and "gear" not in rows:
        raise InputError(
            f"{describe_source(source)}: has neither power_kw nor gear. Rename the column that holds one."
        )
    rows = rows.select(
        name for name in ("vessel", "power_kw", "gear", "group" if by else "") if name in rows
    )
    if "power_kw" in rows:
        table.require(
            rows["power_kw"].fill_null(0).is_between(0, MAX_POWER_KW),
            f"power is not 0 to {MAX_POWER_KW:,} kW",
        )
        rows = rows.with_columns(
            pl.col("power_kw").replace(0, None)
        )  # registers write 0 for unknown
    table.require(rows["vessel"].is_not_null(), "the vessel has no id")
    is_consistent = pl.col("vessel").is_first_distinct() | ~pl.struct(pl.all()).is_first_distinct()
    table.require(rows.select(is_consistent), "this vessel is listed before, with other values")
    return rows.unique()
