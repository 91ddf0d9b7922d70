"""The quantities that the Gaussian processes follow, each scaled to a mean of 0 and a variance of 1."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from fishgrounds.forecast.auto.field import Belief
from fishgrounds.forecast.history import TRAINING_MONTHS, History
from fishgrounds.forecast.keys import Floats

ROOT, PLAIN, LOG, EFFORT = range(4)
"""CPUE on three scales, then effort. The species' share of the catch and other species' CPUE follow."""

OFFSET = 0.1
"""Added to CPUE, as a share of its mean, so that a zero is not an extreme."""

_OTHER_SPECIES = 3
_LEAST_CPUE = 0.01  # of the mean
_LARGEST_SURPRISE = 4  # standard deviations


@dataclass(frozen=True)
class Channels:
    mean_cpue: float
    ceiling: float
    """One slip of a decimal point must not become a hotspot."""
    usual_effort: float
    other_species: list[str]
    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, history: History) -> Self:
        rows = history.recent(TRAINING_MONTHS)
        others = history.others.tail(len(rows))
        cpue, effort = rows["cpue"].to_numpy(), rows["effort"].to_numpy()
        usual_effort = float(np.median(effort))
        weights = np.minimum(effort, usual_effort)
        ceiling = (
            3 * float(np.quantile(cpue[cpue > 0], 0.995, method="lower")) if cpue.any() else 1.0
        )
        mean_cpue = float(np.average(np.minimum(cpue, ceiling), weights=weights))
        totals = {name: others[name].sum() for name in others.columns}
        caught = sorted(
            (name for name in totals if totals[name] > 0), key=lambda name: (-totals[name], name)
        )
        unscaled = cls(
            mean_cpue, ceiling, usual_effort, caught[:_OTHER_SPECIES], np.zeros(1), np.ones(1)
        )
        values = np.ma.masked_invalid(unscaled.read(rows, others))
        centre = np.ma.average(values, axis=0, weights=weights)
        spread = np.ma.average((values - centre) ** 2, axis=0, weights=weights) ** 0.5
        return replace(
            unscaled,
            centre=np.ma.filled(centre, 0),
            spread=np.maximum(np.ma.filled(spread, 1), 1e-3),
        )

    def relative(self, cpue: Floats) -> Floats:
        return np.minimum(cpue, self.ceiling) / (self.mean_cpue or 1.0)

    def reliability(self, effort: Floats) -> Floats:
        """How far to trust a CPUE, from 0 to 1."""
        return effort / (effort + self.usual_effort / 2)

    def read(self, rows: pl.DataFrame, others: pl.DataFrame) -> Floats:
        """By row and channel, NaN where another species was not reported."""
        cpue = self.relative(rows["cpue"].to_numpy())
        columns = [
            np.sqrt(cpue + OFFSET),
            cpue,
            np.log(cpue + OFFSET),
            np.log(rows["effort"].to_numpy()),
        ]
        if self.other_species:
            unreported = pl.Series(np.full(len(rows), np.nan))
            rest = [
                others.get_column(name, default=unreported).to_numpy()
                for name in self.other_species
            ]
            rest = [other / (self.mean_cpue or 1.0) for other in rest]
            columns += [(cpue + 1e-3) / (cpue + np.nansum(rest, axis=0) + 2e-3), *np.sqrt(rest)]
        return (np.column_stack(columns) - self.centre) / self.spread

    def unscale(self, belief: Belief, channel: int) -> Floats:
        return belief.mean[:, channel] * self.spread[channel] + self.centre[channel]

    def expected_cpue(self, belief: Belief) -> Floats:
        """As a share of the mean."""
        root = np.maximum(self.unscale(belief, ROOT), 0)
        return np.maximum(root**2 + belief.variance * self.spread[ROOT] ** 2 - OFFSET, _LEAST_CPUE)

    def working_values(self, values: Floats, before: Belief, noise: Floats) -> Floats:
        """What a linear filter should be shown in place of `values`.

        A mean of square roots is too low, and the more so the more zeros there are. So the root is replaced by its
        tangent at the level that this report suggests, as when a generalised linear model is fitted.
        """
        reach = _LARGEST_SURPRISE * np.sqrt(before.variance + noise)[:, None]
        working = before.mean + np.clip(np.nan_to_num(values - before.mean), -reach, reach)
        seen = (values[:, ROOT] * self.spread[ROOT] + self.centre[ROOT]) ** 2
        expected = np.maximum(self.unscale(before, ROOT), OFFSET**0.5) ** 2
        root = np.sqrt(expected + (seen - expected) * before.variance / (before.variance + noise))
        working[:, ROOT] = ((root + seen / root) / 2 - self.centre[ROOT]) / self.spread[ROOT]
        return working
