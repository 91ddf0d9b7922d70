"""What a run of `effort` is asked for."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import polars as pl

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.geo import Grid, Region

IntervalRule = Literal["shared", "end"]


@dataclass(frozen=True)
class EffortSettings:
    grid: Grid = field(default_factory=lambda: Grid(0.1))
    region: Region | None = None
    start: date | None = None
    end: date | None = None
    interval_rule: IntervalRule = "shared"
    """`shared` splits a step among the cells and months it crosses; `end` gives it to its end."""
    by: tuple[str, ...] = ()
    """What else to split effort by: `gear`, `metier`, `family`, or columns of the vessel file."""
    keep_pings: bool = False
    gis: bool = False
    ices: str | None = None
    """The country that answers the ICES data call."""

    def __post_init__(self) -> None:
        if self.interval_rule not in ("shared", "end"):
            raise InputError(
                f"{Argument('interval_rule')} is shared or end, not {self.interval_rule!r}."
            )
        if self.ices is not None and not re.fullmatch("[A-Z]{2}(-[A-Z]{3})?", self.ices):
            raise InputError(
                f"{Argument('ices')} is a country's two-letter code, such as NL, not {self.ices!r}."
            )

    def is_mapped(self) -> pl.Expr:
        """Whether a row of the ledger lies in the period, and its cell's centre in the region."""
        return pl.col("in_period") & self.is_in_region(self.grid)

    def is_in_region(self, grid: Grid) -> pl.Expr:
        """For a ledger on that grid."""
        if self.region is None:
            return pl.lit(True)
        return self.region.contains(grid.centre(pl.col("column")), grid.centre(pl.col("row")))
