"""What a forecast and a backtest hand back, and what their reports are drawn from."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from fishgrounds.catch import CatchTable
from fishgrounds.forecast.explain import Explanation
from fishgrounds.forecast.history import History


@dataclass(frozen=True, eq=False)
class Basis:
    """The data that results rest on."""

    table: CatchTable
    history: History
    ocean: pl.DataFrame
    """`variable, source, timing, first, last` for each ocean variable that was given."""
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Forecast:
    table: pl.DataFrame
    """`month, lead, lon, lat, predicted, lower, upper, usual, anomaly, months_fished, recent_effort, flag,
    ocean_out_of_range, rank`, and `zone` if zones were given."""
    skill: pl.DataFrame
    """The model's and climatology's scores by lead, over the last three years of the data that it was fitted to."""
    model: str
    level: float
    fitted_to: date
    today: date
    basis: Basis

    @property
    def coming_months(self) -> list[date]:
        """Those that have not yet ended."""
        return [
            month
            for month in self.table["month"].unique().sort()
            if month >= self.today.replace(day=1)
        ]

    @property
    def opening_month(self) -> date:
        return (self.coming_months or [self.table["month"][0]])[0]

    @property
    def longest_tested_lead(self) -> int:
        return max(self.skill["lead"])

    def best_cells(self, month: date, count: int) -> pl.DataFrame:
        return self.table.filter(pl.col("month") == month, pl.col("rank") <= count).sort("rank")


@dataclass(frozen=True, eq=False)
class Backtest:
    predictions: pl.DataFrame
    """`model, lead, month, lon, lat, observed, predicted, lower, upper, effort, flag, ocean_out_of_range`."""
    scores: pl.DataFrame
    """By model and lead: see `scores.score`."""
    cell_months: int
    """How many were fished in the test years."""
    level: float
    basis: Basis
    explanation: Explanation | None = None
    """Of each model but the baselines."""
