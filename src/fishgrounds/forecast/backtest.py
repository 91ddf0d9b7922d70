"""Rolling origins: forecasts of the past, each made with only what was known at the time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from fishgrounds.forecast.evidence import with_evidence
from fishgrounds.forecast.history import History
from fishgrounds.forecast.intervals import (
    CALIBRATION_MONTHS,
    FIRST_LONG_LEAD,
    LONG_RECORD_MONTHS,
    LONG_RECORD_STEP_MONTHS,
    Intervals,
)
from fishgrounds.forecast.model import Model, fit_model, predict_cpue
from fishgrounds.forecast.ocean_range import OceanRange
from fishgrounds.progress import Progress, silent

REFIT_MONTHS = 12
_GROWTH_SHARE_BEFORE_REFIT = 0.5  # a short history soon outgrows its model
_LEAST_HISTORY_FOR_LONG_RECORD = 60  # months


@dataclass(frozen=True, eq=False)
class Round:
    """One origin's forecasts."""

    model: Model
    past: History
    targets: pl.DataFrame
    forecasts: pl.DataFrame
    """The targets with their evidence, `ocean_out_of_range`, `predicted`, and the `observed` CPUE
    and `effort`."""

    def under_usual_ocean(self) -> pl.DataFrame:
        """`forecasts` as they would be if every year's ocean were the usual one."""
        predicted = predict_cpue(self.model, self.past.with_usual_ocean(), self.targets)
        return self.forecasts.with_columns(predicted=predicted)


def replay(
    history: History,
    name: str,
    months: range,
    leads: Sequence[int],
    *,
    seed: int = 0,
    least_history: int = 1,
    yearly_from: int | None = None,
    step_months: int = 1,
    reported: pl.DataFrame | None = None,
    progress: Progress = silent,
) -> Iterator[Round]:
    """Forecast each fished cell in `months` at each lead, oldest origin first.

    An origin needs `least_history` months of data. The model is refitted whenever its history has
    grown by half, and from the origin `yearly_from` also every year. Only the origins that are
    a multiple of `step_months` are used. The outcomes are rows of `reported`, which may hold some
    that were kept from the model, or else those of the history.
    """
    first_origin = max(months.start - max(leads), history.first_month + least_history - 1)
    origins = range(first_origin, months.stop - min(leads))
    month = pl.col("month_number")
    reported = history.catch if reported is None else reported
    tested = reported.filter(month.is_between(months.start, months.stop, closed="left"))

    model = None
    fitted_to = first_origin
    for done, origin in enumerate(origins):
        progress(f"Backtesting {name}", done, len(origins))
        if _is_due_for_refit(fitted_to, origin, history.first_month, yearly_from):
            model = None  # it is fitted at the first origin that has a target
            fitted_to = origin
        outcomes = tested.filter((month - origin).is_in(leads))
        if outcomes.is_empty() or origin % step_months:
            continue
        if model is None:
            training = history.until(fitted_to)
            model = fit_model(name, training, seed)
            ocean_range = OceanRange.of(name, training)
        yield _forecast_outcomes(model, ocean_range, history.until(origin), outcomes)
    progress(f"Backtesting {name}", len(origins), len(origins))


def replay_long_record(
    history: History, name: str, until: int, leads: Sequence[int], seed: int, progress: Progress
) -> Iterator[Round]:
    """A sample of origins for the years before the month `until`, to show the rarer swings."""
    long_leads = [lead for lead in leads if lead >= FIRST_LONG_LEAD]
    if not long_leads:
        return iter(())
    return replay(
        history,
        name,
        range(until - LONG_RECORD_MONTHS + CALIBRATION_MONTHS, until),
        long_leads,
        seed=seed,
        least_history=_LEAST_HISTORY_FOR_LONG_RECORD,
        step_months=LONG_RECORD_STEP_MONTHS,
        progress=progress,
    )


def backtest(
    history: History,
    name: str,
    months: range,
    leads: Sequence[int],
    *,
    level: float = 0.8,
    seed: int = 0,
    reported: pl.DataFrame | None = None,
    progress: Progress = silent,
    watchers: Sequence[Callable[[Round], None]] = (),
) -> pl.DataFrame:
    """Forecasts with intervals for every fished cell in `months` at every lead.

    The years before the first origin are forecast too, only to give the first intervals their
    errors. Each of `watchers` is called with each round that has a target in `months`, while its
    model is still at that origin. `reported` is as for `replay`.
    """
    first_origin = months.start - max(leads)
    with_warm_up = range(first_origin - CALIBRATION_MONTHS + 1, months.stop)
    long_record = replay_long_record(history, name, with_warm_up.start, leads, seed, progress)
    forecasts_so_far = [each.forecasts for each in long_record]
    rounds = replay(
        history,
        name,
        with_warm_up,
        leads,
        seed=seed,
        yearly_from=first_origin,
        reported=reported,
        progress=progress,
    )
    results = []
    for this_round in rounds:
        forecasts_so_far.append(this_round.forecasts)
        tested = this_round.forecasts.filter(pl.col("month_number") >= months.start)
        if tested.is_empty():
            continue
        tested_leads = tested["lead"].unique().to_list()
        earlier = pl.concat(forecasts_so_far)
        intervals = Intervals.calibrate(earlier, this_round.past, tested_leads, level)
        results.append(intervals.around(tested))
        for watch in watchers:
            watch(this_round)
    return pl.concat(results).sort("lead", "month", "lon", "lat")


def _forecast_outcomes(
    model: Model, ocean_range: OceanRange, past: History, outcomes: pl.DataFrame
) -> Round:
    """Forecast some later rows of the catch. The model is given only their cells and months."""
    targets = past.targets(outcomes)
    predicted = predict_cpue(model, past, targets)
    forecasts = with_evidence(targets, past).with_columns(
        ocean_range.exceeded(past, targets),
        predicted=predicted,
        observed=outcomes["cpue"],
        effort=outcomes["effort"],
    )
    return Round(model, past, targets, forecasts)


def _is_due_for_refit(
    fitted_to: int, origin: int, first_month: int, yearly_from: int | None
) -> bool:
    months_since_fit = origin - fitted_to
    months_in_fit = fitted_to - first_month + 1
    if months_since_fit >= _GROWTH_SHARE_BEFORE_REFIT * months_in_fit:
        return True
    is_yearly = yearly_from is not None and origin >= yearly_from
    return is_yearly and months_since_fit >= REFIT_MONTHS
