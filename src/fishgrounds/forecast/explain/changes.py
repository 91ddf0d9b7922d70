"""Histories and targets with one thing changed. All are made from what was known at the origin."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, cast

import numpy as np
import polars as pl
from numpy.random import Generator

from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import Floats, Integers
from fishgrounds.forecast.known_ocean import KnownOcean

_MOST_MONTHS_BACK = 60


@dataclass(frozen=True, eq=False)
class ChangedOcean:
    """Answers as `own` does, except that `variables` are read from `donor`, in other cells and months, and raised."""

    own: KnownOcean
    donor: KnownOcean
    variables: Collection[str]
    cells: Mapping[int, int] = field(default_factory=dict)
    months_back: int = 0
    level_rise: float = 0.0
    anomaly_rise: float = 0.0

    @property
    def names(self) -> list[str]:
        return self.own.names

    @property
    def is_climatology(self) -> np.ndarray:
        return self.own.is_climatology

    def observed(self, cells: Integers, months: Integers, patches: bool = False) -> Floats:
        return self._level("observed", cells, months, patches)

    def usual(self, cells: Integers, months: Integers, patches: bool = False) -> Floats:
        return self._level("usual", cells, months, patches)

    def expected(self, cells: Integers, months: Integers, patches: bool = False) -> Floats:
        return self._level("expected", cells, months, patches)

    def anomaly(self, cells: Integers, patches: bool = False) -> Floats:
        donated = self.donor.anomaly(self._donor_cells(cells), patches)
        return self._merged(self.own.anomaly(cells, patches), donated + self.anomaly_rise)

    def _level(self, reading: str, cells: Integers, months: Integers, patches: bool) -> Floats:
        donated = getattr(self.donor, reading)(
            self._donor_cells(cells), months - self.months_back, patches
        )
        return self._merged(
            getattr(self.own, reading)(cells, months, patches), donated + self.level_rise
        )

    def _donor_cells(self, cells: Integers) -> Integers:
        return np.array([self.cells.get(cell, cell) for cell in cells.tolist()])

    def _merged(self, own: Floats, donated: Floats) -> Floats:
        return np.where(
            np.isin(self.names, list(self.variables)) & ~np.isnan(donated), donated, own
        )


@dataclass(frozen=True, eq=False)
class _History(History):
    changed_ocean: ChangedOcean | None = None

    @property
    def ocean(self) -> KnownOcean:
        return cast(KnownOcean, self.changed_ocean)


def with_ocean_changed(
    past: History, variables: Collection[str], donor: History | None = None, **change: Any
) -> History:
    own, donated = past.ocean, (donor or past).ocean
    if own is None or donated is None:
        return past
    same = {one.name: getattr(past, one.name) for one in fields(past)}
    return _History(**same, changed_ocean=ChangedOcean(own, donated, variables, **change))


def with_ocean_shuffled(
    past: History, variables: Collection[str], cells: Integers, random: Generator
) -> History:
    """Each cell gets another's values, from an earlier month: an index is the same in all cells."""
    known = np.unique(cells)
    donors = dict(zip(known.tolist(), random.permutation(known).tolist(), strict=True))
    back = int(random.integers(1, _MOST_MONTHS_BACK + 1))
    while back and not _has_values(
        past, variables, known, past.origin - back - 12
    ):  # a year, to know every season
        back //= 2
    return with_ocean_changed(
        past, variables, past.until(past.origin - back), cells=donors, months_back=back
    )


def with_cpue_shuffled(past: History, among: pl.Expr, random: Generator) -> History:
    """Within each month, the rows that `among` picks exchange their CPUE."""
    cpue = pl.when(among).then(past.catch["cpue"][_within_months(past, random)]).otherwise("cpue")
    return replace(past, catch=past.catch.with_columns(cpue=cpue, catch=cpue * pl.col("effort")))


def with_fleet_shuffled(past: History, random: Generator) -> History:
    """Within each month, rows exchange their effort and their CPUE of other species."""
    donors = _within_months(past, random)
    effort = past.catch["effort"][donors]
    catch = past.catch.with_columns(effort=effort, catch=pl.col("cpue") * effort)
    return replace(
        past, catch=catch, others=past.others[donors] if past.others.width else past.others
    )


def in_another_month(
    past: History, targets: pl.DataFrame, later: int
) -> tuple[History, pl.DataFrame]:
    """The same cells some months later, under the ocean of the month that was asked."""
    moved = past.targets(targets.with_columns(pl.col("month").dt.offset_by(f"{later}mo")))
    return with_ocean_changed(
        past, past.ocean.names if past.ocean else [], months_back=later
    ), moved


def _within_months(past: History, random: Generator) -> Integers:
    return np.lexsort([random.random(len(past.catch)), past.catch["month_number"].to_numpy()])


def _has_values(past: History, variables: Collection[str], cells: Integers, month: int) -> bool:
    assert past.ocean is not None
    values = past.ocean.observed(cells, np.full(len(cells), month))[
        :, np.isin(past.ocean.names, list(variables))
    ]
    return bool(np.isfinite(values).any(axis=0).all())
