"""Fields that lie on the same pixels, and each pixel's mean over a month."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.months import month_name
from fishgrounds.ocean.fields import Field
from fishgrounds.ocean.pixels import Spans
from fishgrounds.ocean.steps import SHORTEST_MONTH, Timing
from fishgrounds.ocean.stored import Window

BLOCK_VALUES = 4_000_000
"""The most values that are read at once."""

_SMALL_GRID_VALUES = 16_000_000
_AGREEMENT = 1e-3  # two copies of one step may differ by this much, from packing


@dataclass(frozen=True, eq=False)
class PixelMeans:
    """Arrays by month, row and column."""

    means: np.ndarray
    """Zero where there is no value."""
    weights: np.ndarray
    """The share of the month that has values, times the share of the pixel's area that has."""


@dataclass(frozen=True, eq=False)
class Tile:
    """Fields on the same pixels, such as a file for each day, read at one depth."""

    fields: list[Field]
    depth_m: float | None

    @property
    def lon(self) -> Spans:
        return self.fields[0].lon

    @property
    def lat(self) -> Spans:
        return self.fields[0].lat

    @cached_property
    def steps(self) -> pl.DataFrame:
        """All steps in order of time, each with its `field`.

        `repeat` marks those whose time an earlier field has too.
        """
        steps = pl.concat(
            field.steps.table.with_columns(field=number) for number, field in enumerate(self.fields)
        )
        stamp = pl.col("stamp")
        stamps = steps.select(stamp.unique().sort())
        gaps = stamps.with_columns(gap=pl.min_horizontal(stamp.diff(), -stamp.diff(-1)))
        # A step without bounds lasts as long as the shortest gap between steps in its month.
        shortest_gap = pl.col("gap").min().over("month")
        length = pl.when(shortest_gap < SHORTEST_MONTH).then(shortest_gap).otherwise(1.0)
        return (
            steps.join(gaps, on="stamp")
            .sort("stamp", "field", "step", "month")
            .with_columns(
                share=pl.col("share").fill_null(length),
                repeat=~pl.struct("stamp", "month").is_first_distinct(),
            )
        )

    def has_months(self, months: np.ndarray) -> np.ndarray:
        return np.isin(months, self.steps["month"].to_numpy())

    def month_means(self, months: np.ndarray, window: Window) -> PixelMeans:
        """Each pixel's mean in each of these ascending months."""
        totals = np.zeros((len(months), *window.map_shape))
        weights = np.zeros_like(totals)
        steps = self.steps.filter(pl.col("month").is_in(months.tolist()))
        self._check_repeats(steps, window)

        steps_at_once = BLOCK_VALUES // totals[0].size
        for own_steps in steps.filter(~pl.col("repeat")).partition_by("field"):
            field = self.fields[own_steps["field"][0]]
            for run in runs(np.unique(own_steps["step"].to_numpy()), longest=steps_at_once):
                amounts, seen = self._read(field, replace(window, steps=run))
                in_run = own_steps.filter(pl.col("step").is_between(run.start, run.stop - 1))
                for step, month, share in in_run.select("step", "month", "share").iter_rows():
                    slot = np.searchsorted(months, month)
                    totals[slot] += _times(share, amounts[step - run.start])
                    weights[slot] += _times(share, seen[step - run.start])
        np.divide(totals, weights, out=totals, where=weights > 0)
        return PixelMeans(totals, weights)

    def _read(self, field: Field, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's value times the share of its area that has one, and that share."""
        values = field.read(window, self.depth_m)
        is_missing = np.isnan(values)
        values[is_missing] = 0
        seen = ~is_missing
        if field.has_cover:
            seen = seen * field.read_cover(window)
            values *= seen
        # All that is read of an open file stays in memory, which saves unpacking a small one twice.
        if len(self.fields) > 1 or field.grid.variable.size > _SMALL_GRID_VALUES:
            field.close()
        return values, seen

    def _check_repeats(self, steps: pl.DataFrame, window: Window) -> None:
        """Overlapping downloads repeat a step, which is harmless if they agree."""
        firsts = steps.filter(~pl.col("repeat"))
        pairs = steps.filter("repeat").join(firsts, on=["stamp", "month"], suffix="_first")
        for pair in pairs.iter_rows(named=True):
            first = self.fields[pair["field_first"]]
            again = self.fields[pair["field"]]
            first_values = first.read(window.at_step(pair["step_first"]), self.depth_m)
            again_values = again.read(window.at_step(pair["step"]), self.depth_m)
            again.close()
            if not np.allclose(first_values, again_values, atol=_AGREEMENT, equal_nan=True):
                raise two_products_error(first, again, pair["month"])


def _times(share: float, values: np.ndarray) -> np.ndarray:
    """Monthly steps are the usual case, and need no copy."""
    return values if share == 1 else share * values


def two_products_error(one: Field, other: Field, month: int) -> InputError:
    when = month_name(month) if one.steps.timing is Timing.DATED else "the same season"
    return InputError(
        f"{one.source} ({one.name}) and {other.source} ({other.name}) give different values for "
        f"the same waters in {when}. Leave one of the two products out."
    )


def runs(indices: np.ndarray, longest: int) -> list[slice]:
    """Cover ascending indices with slices that skip nothing.

    >>> [(run.start, run.stop) for run in runs(np.array([0, 1, 2, 7]), longest=2)]
    [(0, 2), (2, 3), (7, 8)]
    """
    longest = max(longest, 1)
    slices = []
    for unbroken in np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1):
        stop = int(unbroken[-1]) + 1
        starts = range(int(unbroken[0]), stop, longest)
        slices += [slice(start, min(start + longest, stop)) for start in starts]
    return slices
