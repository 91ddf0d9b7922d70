"""What is known at a forecast's origin. `History.until` is the only place where the future is cut off."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from fishgrounds.catch import CatchTable
from fishgrounds.forecast.keys import Floats, Integers, with_keys
from fishgrounds.forecast.known_ocean import KnownOcean, OceanRecord
from fishgrounds.geo import Grid

MAX_LEAD = 36
TRAINING_MONTHS = 240
"""Older fishing says little about today's fleet and stock."""


@dataclass(frozen=True, eq=False)
class History:
    """Everything that a model may see. Months are numbers here: see `keys.month_number`."""

    catch: pl.DataFrame
    """`month, lon, lat, catch, effort, cpue, month_number, cell` for each cell-month with effort, oldest first."""
    others: pl.DataFrame
    """The CPUE of other species, a column each, row for row with `catch`. Null where it was not reported."""
    grid: Grid
    origin: int
    """The newest month that is known."""
    _ocean: OceanRecord | None = None

    @classmethod
    def of(cls, catch: pl.DataFrame, grid: Grid, others: pl.DataFrame | None = None) -> Self:
        """Take rows of `month, lon, lat, catch, effort, cpue` in any order, and `others` in the same order."""
        catch = with_keys(catch.select("month", "lon", "lat", "catch", "effort", "cpue"), grid)
        order = catch.select(pl.arg_sort_by("month_number", "cell")).to_series()
        others = others[order] if others is not None and others.width else pl.DataFrame()
        return cls(catch[order], others, grid, catch["month_number"][order[-1]])

    @classmethod
    def from_table(cls, table: CatchTable) -> Self:
        key = ["month", "lon", "lat"]
        others = table.others.with_columns(species="cpue of " + pl.col("species").cast(pl.String))
        wide = others.pivot("species", index=key, values="catch", sort_columns=True)
        beside = table.rows.select(*key, "effort").join(
            wide, on=key, how="left", maintain_order="left"
        )
        return cls.of(
            table.rows, table.grid, beside.select(pl.exclude(*key, "effort") / pl.col("effort"))
        )

    def with_ocean(self, record: OceanRecord | None) -> Self:
        return replace(self, _ocean=record)

    def until(self, origin: int) -> Self:
        """The history as it stood at the end of an earlier month."""
        if origin > self.origin:
            raise ValueError("a history cannot be cut after its own origin")
        known = self.rows_before(origin + 1)
        return replace(
            self, catch=self.catch.head(known), others=self.others.head(known), origin=origin
        )

    def until_last_fishing(self) -> Self:
        """For a window that must not be empty, even after years of closure."""
        return self.until(self.catch["month_number"][-1])

    @property
    def ocean(self) -> KnownOcean | None:
        return None if self._ocean is None else KnownOcean(self._ocean, self.origin)

    @property
    def first_month(self) -> int:
        return self.catch["month_number"][0]

    def rows_before(self, month: int) -> int:
        return int(np.searchsorted(self.catch["month_number"].to_numpy(), month))

    def recent(self, months: int) -> pl.DataFrame:
        """The rows of `catch` in that many months, ending with the origin."""
        return self.catch.slice(self.rows_before(self.origin - months + 1))

    def targets(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows of `month, lon, lat` as a model is asked them: with `month_number, cell, lead` and nothing else."""
        keyed = with_keys(rows.select("month", "lon", "lat"), self.grid)
        return keyed.with_columns(lead=pl.col("month_number") - self.origin)

    def cpue_at(self, cells: Integers, months: Integers) -> Floats:
        """CPUE by calendar month, NaN where the cell was not fished or the month is not yet known."""
        wanted = pl.DataFrame({"cell": cells, "month_number": months}).cast(pl.Int64)
        return wanted.join(self.catch, wanted.columns, "left", maintain_order="left")[
            "cpue"
        ].to_numpy()

    def examples(self, seed: int, most: int | None = None) -> Iterator["Example"]:
        """Past forecasting problems with their answers, oldest origin first, for a model to learn from.

        Each cell-month of the last 20 years is asked at a lead of one month, at a short lead and at a long one.
        If that makes more than `most` targets, a random sample is kept.
        """
        rows, random = self.recent(TRAINING_MONTHS), np.random.default_rng(seed)
        long = np.exp(random.uniform(np.log(7), np.log(MAX_LEAD + 1), len(rows))).astype(int)
        leads = np.r_[np.ones(len(rows), int), random.integers(2, 7, len(rows)), long]
        asked = pl.concat([rows] * 3).with_columns(
            lead=leads, origin=pl.col("month_number") - pl.Series(leads)
        )
        asked = asked.filter(pl.col("origin") >= rows["month_number"].min())
        if most is not None and len(asked) > most:
            asked = asked[np.sort(random.choice(len(asked), most, replace=False))]
        for part in asked.sort("origin", maintain_order=True).partition_by("origin"):
            targets = part.select("month", "lon", "lat", "cell", "month_number", "lead")
            yield Example(
                self.until(part["origin"][0]),
                targets,
                part["cpue"].to_numpy(),
                part["effort"].to_numpy(),
            )


@dataclass(frozen=True, eq=False)
class Example:
    past: History
    targets: pl.DataFrame
    cpue: Floats
    effort: Floats
    """May weigh the answer in training. It is not known at the origin, so it is never an input."""
