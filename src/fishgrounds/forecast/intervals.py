"""Intervals for the CPUE that a cell will report, from a model's own earlier errors.

Errors are taken on the square-root scale and divided by a fitted spread; their quantiles give the bounds. These are
found for each lead and for low and high forecasts apart, or the best cells, which matter most, would be covered least.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.optimize import lsq_linear

from fishgrounds.forecast.evidence import with_evidence
from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import Floats, Integers

CALIBRATION_MONTHS = 36
LEAST_ERRORS = 30
_LEAST_PER_QUANTILE = 100  # errors; a lead with fewer borrows from the nearest leads
_KNOTS, _KNOT_WIDTH = (
    (0.1, 0.3, 0.5, 0.7, 0.9),
    0.2,
)  # as shares of the forecasts, from the lowest up
_GROWTH_BEYOND_TESTED = 0.1  # the power of the lead by which an untested one is widened
_ITERATIONS = 4
_LARGEST_ERROR = 4  # spreads; a fluke beyond it counts as no larger

# Limits on the spread's coefficients. A cell with less history or less effort never gets a narrower interval.
_LOWEST = [-np.inf, 0.0, 0.3, 0.1, -0.5]
_HIGHEST = [np.inf, 0.7, 1.5, 1.0, 0.0]


@dataclass(frozen=True)
class Intervals:
    mean_cpue: float
    usual_effort: float
    least_catch_rate: float
    """A lower bound under this would exclude zero and nothing else, so it becomes zero."""
    coefficients: list[float]
    bounds: dict[int, list[list[float]]]
    """By lead, three rows: roots of forecasts, and the lower and the upper bound at each, in units of the spread."""

    @classmethod
    def calibrate(
        cls, errors: pl.DataFrame, history: History, leads: list[int], level: float
    ) -> Self:
        """Learn from the earlier forecasts in `errors` whose outcome `history` holds."""
        known = errors.filter(pl.col("month_number") <= history.origin)
        known = known.filter(
            pl.col("month_number") > pl.col("month_number").max() - CALIBRATION_MONTHS
        )
        if len(known) < LEAST_ERRORS:
            known = _errors_of_the_mean(history)
        observed, effort = known["observed"].to_numpy(), known["effort"].to_numpy()
        usual_effort = float(np.median(effort))
        weights = np.minimum(effort / usual_effort, 1) ** 0.5
        mean_cpue = float(np.average(observed, weights=weights))
        least = (
            float(np.quantile(observed[observed > 0], 0.05))
            if 0 < (observed == 0).mean() < 1
            else 0.0
        )

        design = _design(known, mean_cpue, usual_effort)
        root = np.sqrt(known["predicted"].to_numpy())
        coefficients = _fit_spread(design, np.abs(np.sqrt(observed) - root) + 1e-9, weights)
        spread, tested = np.exp(design @ coefficients), known["lead"].to_numpy()

        bounds = {}
        for lead in leads:
            pool = _nearest(np.log(tested), np.log(lead), _LEAST_PER_QUANTILE)
            rank, knots = np.searchsorted(np.sort(root[pool]), root[pool]) / len(pool), []
            for share in _KNOTS:
                near = pool[
                    _nearest(rank, share, max(_LEAST_PER_QUANTILE, int(_KNOT_WIDTH * len(pool))))
                ]
                pair = _covering(
                    root[near], spread[near], observed[near], weights[near], least, level
                )
                growth = max(lead / tested[near].max(), 1) ** _GROWTH_BEYOND_TESTED
                knots.append([np.median(root[near]), *np.multiply(pair, growth)])
            bounds[lead] = np.transpose(knots).tolist()
        return cls(mean_cpue, usual_effort, least, coefficients.tolist(), bounds)

    def around(self, forecasts: pl.DataFrame) -> pl.DataFrame:
        """Add `lower` and `upper` to rows that have `lead`, `predicted` and their evidence."""
        spread = np.exp(_design(forecasts, self.mean_cpue, self.usual_effort) @ self.coefficients)
        predicted, leads = forecasts["predicted"].to_numpy(), forecasts["lead"].to_numpy()
        root, offsets = np.sqrt(predicted), np.empty((2, len(forecasts)))
        for lead in np.unique(leads):
            knots, *sides = self.bounds[lead]
            offsets[:, leads == lead] = [
                np.interp(root[leads == lead], knots, side) for side in sides
            ]
        lower, upper = _bounds(
            root, offsets[0] * spread, offsets[1] * spread, self.least_catch_rate
        )
        return forecasts.with_columns(
            lower=np.minimum(lower, predicted), upper=np.maximum(upper, predicted)
        )


def _design(rows: pl.DataFrame, mean_cpue: float, usual_effort: float) -> Floats:
    level = np.log(rows["predicted"].to_numpy() / (mean_cpue or 1.0) + 0.1)
    scarcity = (1 + rows.select("months_fished", "fished_in_season").to_numpy()) ** -0.5
    effort = np.log(np.nan_to_num(rows["usual_effort"].to_numpy() / usual_effort, nan=0.25))
    return np.column_stack([np.ones(len(rows)), level, scarcity, effort.clip(-3, 2)])


def _nearest(values: Floats, wanted: float, count: int) -> Integers:
    """The rows of the `count` values nearest to `wanted`, and of any that tie with them."""
    distance, last = np.abs(values - wanted), min(count, len(values)) - 1
    return np.flatnonzero(distance <= np.partition(distance, last)[last])


def _fit_spread(design: Floats, sizes: Floats, weights: Floats) -> Floats:
    """A gamma regression of the errors' sizes with a log link, by reweighted least squares within the limits."""
    fitted, root = np.full(len(sizes), np.log(sizes.mean())), np.sqrt(weights)
    for _ in range(_ITERATIONS):
        working = fitted + np.minimum(sizes / np.exp(fitted), _LARGEST_ERROR) - 1
        coefficients = lsq_linear(
            design * root[:, None], working * root, (_LOWEST, _HIGHEST), "bvls"
        ).x
        fitted = design @ coefficients
    return coefficients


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
    margin = 0.5 * np.sqrt(level * (1 - level) / len(scores))  # a sample's own quantiles flatter it
    chosen = max(np.count_nonzero(covered >= level + margin) - 1, 0)
    return low[chosen], high[chosen]


def _errors_of_the_mean(history: History) -> pl.DataFrame:
    """With too few past forecasts to learn from, claim no more than the overall mean could."""
    rows = history.until_last_fishing().recent(CALIBRATION_MONTHS)
    rows = history.catch.tail(
        max(len(rows), LEAST_ERRORS)
    )  # one row after a closure would show no error at all
    return with_evidence(rows, history).with_columns(
        observed="cpue", predicted=pl.col("cpue").mean(), lead=1
    )
