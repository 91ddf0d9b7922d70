"""What every layout is turned into before rows are chosen and pooled."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import polars as pl

from fishgrounds.catch.options import Measure
from fishgrounds.errors import InputError
from fishgrounds.geo import Grid
from fishgrounds.tables import Table, header_key

HOOKS = "hooks"


@dataclass(frozen=True)
class Request:
    """What the user asked for."""

    source: str
    species: str
    cell: Grid | None
    effort_unit: str | None
    gear: str | None
    measure: Measure | None
    timezone: str

    def find_species(self, present: Iterable[str]) -> str:
        """The table's own spelling of the species."""
        present = sorted(present)
        found = [name for name in present if species_key(name) == species_key(self.species)]
        if not found:
            listed = ", ".join(present[:60]) + (
                f" and {len(present) - 60} more" if len(present) > 60 else ""
            )
            raise InputError(
                f"{self.source}: has no species {self.species!r}. It has: {listed or 'none'}."
            )
        return found[0]


@dataclass(frozen=True)
class Records:
    rows: pl.DataFrame
    """A row for each record and species: `month, lon, lat, size, species, catch, effort, effort_unit, flaw, [gear]`.

    The position is a cell's centre, or a set's own with `size` 0. Effort is repeated for each species. `flaw` is the
    layout's reason to set a row aside."""
    species: str
    catch_unit: str
    notes: tuple[str, ...] = ()


def species_key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip(" .")


def unit_name(text: str) -> str:
    """One name for each unit of effort, however it is spelled."""
    key = header_key(text)
    return (
        HOOKS
        if key in ("hook", "nohooks", "nhooks", "numhooks", "钩数", "放钩数")
        else text.strip().lower()
    )


def require(table: Table, column: str, holds: Callable[[pl.Expr], pl.Expr], rule: str) -> None:
    """Stop at the first value that breaks the rule. An empty cell breaks none."""
    table.require(
        table.rows.select(holds(pl.col(column)).fill_null(True)),
        f"{table.headers[column]!r} {rule}",
    )


def month_of_columns(table: Table) -> pl.Expr:
    """The month, from numeric `year` and `month` columns."""
    require(
        table,
        "year",
        lambda year: year.is_between(1900, 2100) & (year % 1 == 0),
        "is not a year in four digits",
    )
    require(
        table,
        "month",
        lambda month: month.is_between(1, 12) & (month % 1 == 0),
        "is not a month from 1 to 12",
    )
    return pl.date(pl.col("year").cast(pl.Int32), pl.col("month").cast(pl.Int8), 1)


def check_positions(table: Table, lon: str, lat: str) -> None:
    cause = "so it is not in degrees, or longitude and latitude are swapped"
    require(table, lat, lambda degrees: degrees.abs() <= 90, f"is beyond 90, {cause}")
    require(
        table, lon, lambda degrees: degrees.is_between(-180, 360), "is outside -180 to 360 degrees"
    )


def check_amounts(table: Table, columns: Iterable[str]) -> None:
    for column in columns:
        require(
            table,
            column,
            lambda amount: amount >= 0,
            "is negative. An unknown value is an empty cell",
        )
