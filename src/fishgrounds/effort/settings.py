"""What a run of `effort` is asked for."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import polars as pl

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
    """`shared` splits a step among the cells and months it crosses; `end` gives it all to its last ping's."""
    keep_pings: bool = False
    gis: bool = False

    def __post_init__(self) -> None:
        if self.interval_rule not in ("shared", "end"):
            raise InputError(f"--interval-rule is shared or end, not {self.interval_rule!r}.")

    def is_mapped(self) -> pl.Expr:
        """Of a row of the ledger: whether it lies in the period, and its cell's centre in the region."""
        lon, lat = self.grid.centre(pl.col("column")), self.grid.centre(pl.col("row"))
        return pl.col("in_period") & (self.region.contains(lon, lat) if self.region else True)
