"""Intervals for the CPUE that a cell will report, from a model's own earlier errors.

Errors are taken on the square-root scale and divided by a fitted spread; their quantiles give the bounds. Nothing in
the spread is known only after the origin.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.optimize import lsq_linear

from fishgrounds.forecast.evidence import with_evidence
from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import Floats

CALIBRATION_MONTHS = 36
LEAST_ERRORS = 30
_ERRORS_PER_LEAD = 100  # a lead with fewer borrows from the nearest ones
_GROWTH_BEYOND_TESTED = 0.1  # the power of the lead by which an untested one is widened

# Limits on the spread's coefficients. A cell with less history or less effort never gets a narrower interval.
_LOWEST = [-np.inf, 0.0, 0.3, 0.1, -0.5]
_HIGHEST = [np.inf, 0.6, 1.5, 1.0, 0.0]


@dataclass(frozen=True)
class Intervals:
    mean_cpue: float
    usual_effort: float
    least_catch_rate: float
    """A lower bound under this would exclude zero and nothing else, so it becomes zero."""
    coefficients: list[float]
    bounds: dict[int, tuple[float, float]]
    """By lead, in units of the spread."""

    @classmethod
    def calibrate(cls, errors: pl.DataFrame, history: History, leads: list[int], level: float) -> Self:
        """Learn from the earlier forecasts in `errors` whose outcome `history` holds."""
        known = errors.filter(pl.col("month_number") <= history.origin)
        known = known.filter(pl.col("month_number") > pl.col("month_number").max() - CALIBRATION_MONTHS)
        if len(known) < LEAST_ERRORS:
            known = _errors_of_the_mean(history)
        observed, effort = known["observed"].to_numpy(), known["effort"].to_numpy()
        usual_effort = float(np.median(effort))
        weights = np.minimum(effort / usual_effort, 1) ** 0.5
        mean_cpue = float(np.average(observed, weights=weights))
        least = float(np.quantile(observed[observed > 0], 0.05)) if 0 < (observed == 0).mean() < 1 else 0.0

        design = _design(known, mean_cpue, usual_effort)
        root = np.sqrt(known["predicted"].to_numpy())
        error = np.sqrt(observed) - root
        size = np.log(np.abs(error) + 0.3 * np.abs(error).mean() + 1e-9)
        coefficients = lsq_linear(design * weights[:, None], size * weights, (_LOWEST, _HIGHEST), "bvls").x
        spread, tested = np.exp(design @ coefficients), known["lead"].to_numpy()

        bounds = {}
        for lead in leads:
            distance = np.abs(np.log(tested / lead))
            enough = min(_ERRORS_PER_LEAD, len(distance)) - 1
            near = distance <= np.partition(distance, enough)[enough]
            low, high = _covering(root[near], spread[near], observed[near], weights[near], least, level)
            growth = max(lead / tested[near].max(), 1) ** _GROWTH_BEYOND_TESTED
            bounds[lead] = (float(low * growth), float(high * growth))
        return cls(mean_cpue, usual_effort, least, coefficients.tolist(), bounds)

    def around(self, forecasts: pl.DataFrame) -> pl.DataFrame:
        """Add `lower` and `upper` to rows that have `lead`, `predicted` and their evidence."""
        spread = np.exp(_design(forecasts, self.mean_cpue, self.usual_effort) @ self.coefficients)
        low, high = np.array([self.bounds[lead] for lead in forecasts["lead"]]).T
        predicted = forecasts["predicted"].to_numpy()
        lower, upper = _bounds(np.sqrt(predicted), low * spread, high * spread, self.least_catch_rate)
        return forecasts.with_columns(lower=np.minimum(lower, predicted), upper=np.maximum(upper, predicted))


def _design(rows: pl.DataFrame, mean_cpue: float, usual_effort: float) -> Floats:
    level = np.log(rows["predicted"].to_numpy() / (mean_cpue or 1.0) + 0.1)
    scarcity = (1 + rows.select("months_fished", "fished_in_season").to_numpy()) ** -0.5
    effort = np.log(np.nan_to_num(rows["usual_effort"].to_numpy() / usual_effort, nan=0.25))
    return np.column_stack([np.ones(len(rows)), level, scarcity, effort.clip(-3, 2)])


def _bounds(root: Floats, below: Floats, above: Floats, least: float) -> tuple[Floats, Floats]:
    lower, upper = np.clip(root + below, 0, root) ** 2, np.maximum(root + above, root) ** 2
    return np.where(lower < least, 0, lower), upper


def _covering(
    root: Floats, spread: Floats, observed: Floats, weights: Floats, least: float, level: float
) -> tuple[float, float]:
    """The narrowest pair of quantiles with equal tails that covers `level` of the errors.

    Where zeros are common the lower bound misses none, and the upper one may miss the more.
    """
    tails = (1 - level) * np.linspace(0.4, 1, 25)
    scores = (np.sqrt(observed) - root) / spread
    low, high = np.quantile(scores, [tails, 1 - tails], weights=weights, method="inverted_cdf")
    lower, upper = _bounds(root, np.outer(low, spread), np.outer(high, spread), least)
    covered = ((lower <= observed) & (observed <= upper)) @ weights / weights.sum()
    chosen = max(np.count_nonzero(covered >= level) - 1, 0)
    return low[chosen], high[chosen]


def _errors_of_the_mean(history: History) -> pl.DataFrame:
    """With too few past forecasts to learn from, claim no more than the overall mean could."""
    rows = history.until_last_fishing().recent(CALIBRATION_MONTHS)
    return with_evidence(rows, history).with_columns(observed="cpue", predicted=pl.col("cpue").mean(), lead=1)
