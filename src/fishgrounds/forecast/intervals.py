"""Intervals for the CPUE that a cell will report, from a model's own earlier errors.

This is split conformal prediction with a fitted spread (Lei and others, 2018, "Distribution-free
predictive inference for regression"), on the square-root scale. Each earlier forecast has a score:

    score = (sqrt(observed) - sqrt(predicted)) / spread
    log(spread) = a linear function of the forecast and of the cell's evidence

A bound is then (sqrt(predicted) + spread * a quantile of the scores) ** 2. Quantiles are found for
each lead, and for low and high forecasts apart, or the best cells would be covered least.

At long leads they are found twice: from the last three years, which know today's fleet, and from
the last 15, which hold swings of the whole basin. A bound takes the wider of the two.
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
LONG_RECORD_MONTHS = 180
FIRST_LONG_LEAD = 6
"""At shorter leads a model has already seen most of a swing, so three years are enough."""
LONG_RECORD_STEP_MONTHS = 5
"""Before the last three years, only origins this far apart are used. They pass every season."""
LEAST_ERRORS = 30

_LEAST_ERRORS_PER_QUANTILE = 100  # a lead with fewer borrows from the nearest leads
_KNOT_RANKS = (0.1, 0.3, 0.5, 0.7, 0.9)  # as shares of the forecasts, from the lowest up
_SHARE_OF_ERRORS_PER_KNOT = 0.2
_UNTESTED_LEAD_POWER = 0.1  # beyond the longest tested lead, intervals widen as lead ** power
# The longer the lead, the more a year's errors move together, and the fewer independent ones a
# record holds. This share for each month of lead brought 1995-2006 to 80% on six longline stocks.
_WIDENING_PER_MONTH_OF_LEAD = 0.003
_SMALL_CPUE_QUANTILE = 0.05  # of the reports that are not zero

_ROUNDING_SHARE = 1e-9
_SPREAD_ITERATIONS = 4
_LARGEST_ERROR_IN_SPREADS = 4  # a fluke beyond it counts as no larger
_LEAST_ERROR = 1e-9  # keeps the logarithm finite when every forecast was exact
# In the order of `SpreadTerms.matrix`. Less or older history, or less effort, never
# narrows an interval.
_COEFFICIENT_LIMITS = {
    "constant": (-np.inf, np.inf),
    "forecast": (0.0, 0.7),
    "few months fished": (0.3, 1.5),
    "few months fished in season": (0.1, 1.0),
    "effort": (-0.5, 0.0),
    "months since fished": (0.03, 0.3),
}

# The shares of the allowed misses that are tried for each tail. Equal tails have 0.5, but where
# zeros are common the lower bound misses none, and the upper one may then take them all.
_TAIL_SHARES = np.linspace(0.4, 1, 25)
# A sample's own quantiles cover it better than they cover new data, so a little more is asked.
_COVERAGE_MARGIN_IN_STANDARD_ERRORS = 0.5


@dataclass(frozen=True)
class SpreadTerms:
    """What the logarithm of the spread is a linear function of."""

    forecast_offset: float
    """Added to a forecast, as a share of the mean CPUE, before its logarithm is taken."""
    months_fished_power: float
    unknown_relative_effort: float
    """Stands for the effort of a cell that was never fished, as a share of the median effort."""
    log_effort_limits: tuple[float, float]
    most_months_since_fished: int
    """Also stands for a cell that was never fished."""

    def matrix(self, rows: pl.DataFrame, mean_cpue: float, median_effort: float) -> Floats:
        """By row and term, for rows that have `predicted` and their evidence."""
        relative_forecast = rows["predicted"].to_numpy() / (mean_cpue or 1.0)
        log_forecast = np.log(relative_forecast + self.forecast_offset)

        months_fished = rows.select("months_fished", "fished_in_season").to_numpy()
        scarcity = (1 + months_fished) ** self.months_fished_power

        relative_effort = rows["usual_effort"].to_numpy() / median_effort
        relative_effort = np.nan_to_num(relative_effort, nan=self.unknown_relative_effort)
        log_effort = np.log(relative_effort).clip(*self.log_effort_limits)

        longest = self.most_months_since_fished
        log_age = np.log1p(rows["months_since_fished"].fill_null(longest).clip(0, longest))
        return np.column_stack([np.ones(len(rows)), log_forecast, scarcity, log_effort, log_age])


SPREAD_TERMS = SpreadTerms(
    forecast_offset=0.1,
    months_fished_power=-0.5,
    unknown_relative_effort=0.25,
    log_effort_limits=(-3.0, 2.0),
    most_months_since_fished=120,
)


@dataclass(frozen=True)
class ScoreQuantiles:
    """One lead's quantiles, at a few sizes of forecast (the knots). Others are interpolated."""

    root_forecasts: list[float]
    lower: list[float]
    upper: list[float]

    def covering(self, other: "ScoreQuantiles") -> "ScoreQuantiles":
        """At the same knots, the wider of the two on each side."""
        other_lower = np.interp(self.root_forecasts, other.root_forecasts, other.lower)
        other_upper = np.interp(self.root_forecasts, other.root_forecasts, other.upper)
        lower = np.minimum(self.lower, other_lower)
        upper = np.maximum(self.upper, other_upper)
        return ScoreQuantiles(self.root_forecasts, lower.tolist(), upper.tolist())


@dataclass(frozen=True)
class Intervals:
    mean_cpue: float
    median_effort: float
    small_cpue: float
    """A lower bound under this would exclude zero and nothing else, so it becomes zero."""
    spread_terms: SpreadTerms
    spread_coefficients: list[float]
    quantiles: dict[int, ScoreQuantiles]
    """By lead."""

    @classmethod
    def calibrate(
        cls, earlier_forecasts: pl.DataFrame, history: History, leads: list[int], level: float
    ) -> Self:
        """Learn from those of `backtest.Round.forecasts` whose outcome `history` holds."""
        rows = _calibration_rows(earlier_forecasts, history)
        is_recent = rows["is_recent"].to_numpy()
        observed = rows["observed"].to_numpy()
        root_forecast = np.sqrt(rows["predicted"].to_numpy())
        effort = rows["effort"].to_numpy()
        median_effort = float(np.median(effort[is_recent]))
        weights = np.sqrt(np.minimum(effort / median_effort, 1))
        mean_cpue = float(np.average(observed[is_recent], weights=weights[is_recent]))
        small_cpue = _small_cpue(observed[is_recent])

        terms = SPREAD_TERMS.matrix(rows, mean_cpue, median_effort)
        absolute_errors = np.abs(np.sqrt(observed) - root_forecast) + _LEAST_ERROR
        coefficients = _fit_spread(terms[is_recent], absolute_errors[is_recent], weights[is_recent])
        spread = np.exp(terms @ coefficients)

        errors = _Errors(rows["lead"].to_numpy(), root_forecast, spread, observed, weights)
        recent_errors = errors[np.flatnonzero(is_recent)]
        quantiles = {}
        for lead in leads:
            quantiles[lead] = _quantiles_at_lead(recent_errors, lead, small_cpue, level)
            if lead >= FIRST_LONG_LEAD and not is_recent.all():
                of_long_record = _quantiles_at_lead(errors, lead, small_cpue, level)
                quantiles[lead] = quantiles[lead].covering(of_long_record)
        return cls(
            mean_cpue, median_effort, small_cpue, SPREAD_TERMS, coefficients.tolist(), quantiles
        )

    def around(self, forecasts: pl.DataFrame) -> pl.DataFrame:
        """Add `lower` and `upper` to rows that have `lead`, `predicted` and their evidence."""
        terms = self.spread_terms.matrix(forecasts, self.mean_cpue, self.median_effort)
        spread = np.exp(terms @ self.spread_coefficients)
        predicted = forecasts["predicted"].to_numpy()
        root_forecast = np.sqrt(predicted)

        leads = forecasts["lead"].to_numpy()
        lower_score = np.empty(len(forecasts))
        upper_score = np.empty(len(forecasts))
        for lead in np.unique(leads):
            at_lead = leads == lead
            knots = self.quantiles[lead]
            roots = root_forecast[at_lead]
            lower_score[at_lead] = np.interp(roots, knots.root_forecasts, knots.lower)
            upper_score[at_lead] = np.interp(roots, knots.root_forecasts, knots.upper)

        lower, upper = _cpue_bounds(
            root_forecast, lower_score * spread, upper_score * spread, self.small_cpue
        )
        # A squared root may miss its number by a rounding error.
        return forecasts.with_columns(
            lower=np.minimum(lower, predicted), upper=np.maximum(upper, predicted)
        )


@dataclass(frozen=True, eq=False)
class _Errors:
    """Earlier forecasts and their outcomes, row for row."""

    leads: Integers
    root_forecast: Floats
    spread: Floats
    observed: Floats
    weights: Floats

    def __len__(self) -> int:
        return len(self.leads)

    def __getitem__(self, rows: Integers) -> "_Errors":
        return _Errors(**{name: column[rows] for name, column in vars(self).items()})


def _calibration_rows(earlier_forecasts: pl.DataFrame, history: History) -> pl.DataFrame:
    """The forecasts that have an outcome. `is_recent` marks those for the newest months."""
    month = pl.col("month_number")
    age_months = month.max() - month
    is_recent = age_months < CALIBRATION_MONTHS
    is_at_step = (month - pl.col("lead")) % LONG_RECORD_STEP_MONTHS == 0
    known = earlier_forecasts.filter(month <= history.origin).with_columns(is_recent=is_recent)
    rows = known.filter(pl.col("is_recent") | (is_at_step & (age_months < LONG_RECORD_MONTHS)))
    if rows["is_recent"].sum() >= LEAST_ERRORS:
        return rows
    return _forecasts_by_the_mean(history).with_columns(is_recent=True)


def _forecasts_by_the_mean(history: History) -> pl.DataFrame:
    """With too few past forecasts to learn from, claim no more than the overall mean could."""
    recent = history.until_last_fishing().recent(CALIBRATION_MONTHS)
    # One row after a closure would show no error at all.
    rows = history.catch.tail(max(len(recent), LEAST_ERRORS))
    evidence = with_evidence(rows, history)
    return evidence.with_columns(observed="cpue", predicted=pl.col("cpue").mean(), lead=1)


def _small_cpue(observed: Floats) -> float:
    is_zero = observed == 0
    if is_zero.all() or not is_zero.any():
        return 0.0
    return float(np.quantile(observed[observed > 0], _SMALL_CPUE_QUANTILE))


def _fit_spread(terms: Floats, absolute_errors: Floats, weights: Floats) -> Floats:
    """A gamma regression with a log link, by iteratively reweighted least squares within limits.

    Each round regresses the working response, log(spread) + error / spread - 1, on the terms
    (McCullagh and Nelder, 1989, "Generalized Linear Models").
    """
    limits = np.transpose(list(_COEFFICIENT_LIMITS.values()))
    root_weights = np.sqrt(weights)
    weighted_terms = terms * root_weights[:, None]
    log_spread = np.full(len(absolute_errors), np.log(absolute_errors.mean()))
    for _ in range(_SPREAD_ITERATIONS):
        in_spreads = np.minimum(absolute_errors / np.exp(log_spread), _LARGEST_ERROR_IN_SPREADS)
        working_response = log_spread + in_spreads - 1
        fit = lsq_linear(weighted_terms, working_response * root_weights, limits, method="bvls")
        log_spread = terms @ fit.x
    return fit.x


def _quantiles_at_lead(
    errors: _Errors, lead: int, small_cpue: float, level: float
) -> ScoreQuantiles:
    pool = errors[_nearest(np.log(errors.leads), np.log(lead), _LEAST_ERRORS_PER_QUANTILE)]
    ranks = np.searchsorted(np.sort(pool.root_forecast), pool.root_forecast) / len(pool)
    errors_per_knot = max(_LEAST_ERRORS_PER_QUANTILE, int(_SHARE_OF_ERRORS_PER_KNOT * len(pool)))

    knots = ScoreQuantiles(root_forecasts=[], lower=[], upper=[])
    for knot_rank in _KNOT_RANKS:
        near_knot = pool[_nearest(ranks, knot_rank, errors_per_knot)]
        lower, upper = _covering_quantiles(near_knot, small_cpue, level)
        widening = max(lead / near_knot.leads.max(), 1) ** _UNTESTED_LEAD_POWER
        if lead >= FIRST_LONG_LEAD:
            widening *= 1 + _WIDENING_PER_MONTH_OF_LEAD * lead
        knots.root_forecasts.append(float(np.median(near_knot.root_forecast)))
        knots.lower.append(float(lower * widening))
        knots.upper.append(float(upper * widening))
    return knots


def _nearest(values: Floats, wanted: float, count: int) -> Integers:
    """The rows of the `count` values nearest to `wanted`, and of any that tie with them."""
    distances = np.abs(values - wanted)
    last = min(count, len(values)) - 1
    farthest_kept = np.partition(distances, last)[last]
    return np.flatnonzero(distances <= farthest_kept)


def _covering_quantiles(errors: _Errors, small_cpue: float, level: float) -> tuple[float, float]:
    """The narrowest pair of score quantiles, with equal tails, that covers `level` of outcomes."""
    scores = (np.sqrt(errors.observed) - errors.root_forecast) / errors.spread
    tails = (1 - level) * _TAIL_SHARES  # from the widest candidate to the narrowest
    lower_scores, upper_scores = np.quantile(
        scores, [tails, 1 - tails], weights=errors.weights, method="inverted_cdf"
    )
    below = np.outer(lower_scores, errors.spread)
    above = np.outer(upper_scores, errors.spread)
    lower, upper = _cpue_bounds(errors.root_forecast, below, above, small_cpue)
    # Each bound lies on an outcome, which rounding must not put outside it.
    slack = _ROUNDING_SHARE * errors.observed
    is_covered = (lower <= errors.observed + slack) & (errors.observed - slack <= upper)
    coverage = is_covered @ errors.weights / errors.weights.sum()

    standard_error = np.sqrt(level * (1 - level) / len(errors))
    needed = level + _COVERAGE_MARGIN_IN_STANDARD_ERRORS * standard_error
    narrowest = max(np.count_nonzero(coverage >= needed) - 1, 0)
    return lower_scores[narrowest], upper_scores[narrowest]


def _cpue_bounds(
    root_forecast: Floats, below: Floats, above: Floats, small_cpue: float
) -> tuple[Floats, Floats]:
    """From offsets on the square-root scale to bounds on CPUE, which hold the forecast."""
    lower = np.clip(root_forecast + below, 0, root_forecast) ** 2
    upper = np.maximum(root_forecast + above, root_forecast) ** 2
    return np.where(lower < small_cpue, 0, lower), upper
