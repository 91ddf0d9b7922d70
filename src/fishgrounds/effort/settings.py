"""What a run of `effort` is asked for."""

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
    """What else to split effort by: `gear`, `family`, or columns of the vessel file."""
    keep_pings: bool = False
    gis: bool = False

    def __post_init__(self) -> None:
        if self.interval_rule not in ("shared", "end"):
            raise InputError(
                f"{Argument('interval_rule')} is shared or end, not {self.interval_rule!r}."
            )

    def is_mapped(self) -> pl.Expr:
        """Whether a row of the ledger lies in the period, and its cell's centre in the region."""
        if self.region is None:
            return pl.col("in_period")
        lon = self.grid.centre(pl.col("column"))
        lat = self.grid.centre(pl.col("row"))
        return pl.col("in_period") & self.region.contains(lon, lat)
