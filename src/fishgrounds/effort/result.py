"""What `effort` found."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from fishgrounds.effort.cells import CellTotals, effort_rows, public_rows
from fishgrounds.effort.landings import catch_rows
from fishgrounds.effort.settings import EffortSettings
from fishgrounds.tracks.read import Positions


@dataclass(kw_only=True, repr=False)
class Effort:
    """Each table has the columns of the CSV file with its name. Those that were not asked for are None."""

    hours: pl.DataFrame
    vessel_months: pl.DataFrame
    trips: pl.DataFrame
    gaps: pl.DataFrame
    rejected: pl.DataFrame
    ports: pl.DataFrame
    zones: pl.DataFrame | None = None
    closure_leads: pl.DataFrame | None = None
    unmatched_landings: pl.DataFrame | None = None
    pings: pl.LazyFrame | None = None

    settings: EffortSettings
    model: dict[str, Any]
    positions: Positions
    facts: dict[str, Any]
    """Counts and sums for the summary."""
    totals: dict[str, CellTotals]
    groups: pl.Series | None = None
    species: pl.Series | None = None
    notice: str = ""
    summary: tuple[str, ...] = ()
    """In words: what was found, what was assumed, and what to know before using it."""

    def __repr__(self) -> str:
        return "\n".join(self.summary) or object.__repr__(self)

    @cached_property
    def effort(self) -> pl.DataFrame:
        return pl.concat(self.chunks("effort"))

    @cached_property
    def public(self) -> pl.DataFrame:
        """The rows of `effort` that are safe to publish."""
        return public_rows(self.effort)

    @cached_property
    def effort_by(self) -> pl.DataFrame | None:
        return None if self.groups is None else pl.concat(self.chunks("effort_by"))

    @cached_property
    def catch(self) -> pl.DataFrame | None:
        return None if self.species is None else pl.concat(self.chunks("catch"))

    def chunks(self, table: str) -> Iterator[pl.DataFrame]:
        """`effort`, `effort_by` or `catch` a piece at a time, for when the whole would not fit in memory."""
        for totals in self.totals[table].chunks():
            if table == "catch" and self.species is not None:
                yield catch_rows(totals, self.species)
            elif table == "effort_by" and self.groups is not None:
                named = totals.with_columns(
                    group=self.groups.cast(pl.Enum(self.groups.drop_nulls())).gather(
                        totals["group"]
                    )
                )
                yield effort_rows(named).rename({"group": self.groups.name})
            else:
                yield effort_rows(totals.drop("group"))
