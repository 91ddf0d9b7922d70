"""Rolling origins: forecasts of the past, each made with only what was known at the time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from fishgrounds.forecast.evidence import with_evidence
from fishgrounds.forecast.history import History
from fishgrounds.forecast.intervals import CALIBRATION_MONTHS, Intervals
from fishgrounds.forecast.model import Model, ask, fit_model
from fishgrounds.forecast.ocean_range import OceanRange
from fishgrounds.progress import Progress, silent

REFIT_MONTHS = 12
_GROWTH_BEFORE_REFIT = 0.5  # a short history soon outgrows its model


@dataclass(frozen=True, eq=False)
class Round:
    """One origin's forecasts."""

    model: Model
    past: History
    targets: pl.DataFrame
    forecasts: pl.DataFrame
    """The targets with their evidence, `ocean_out_of_range`, `predicted`, and the `observed` CPUE and `effort`."""


def replay(
    history: History,
    name: str,
    months: range,
    leads: Sequence[int],
    *,
    seed: int = 0,
    least_history: int = 1,
    yearly_from: int | None = None,
    progress: Progress = silent,
) -> Iterator[Round]:
    """Forecast each fished cell in `months` at each lead, from origins with `least_history` months, oldest first.

    The model is refitted whenever its history has grown by half, and from the origin `yearly_from` also every year.
    """
    origins = range(
        max(months.start - max(leads), history.first_month + least_history - 1),
        months.stop - min(leads),
    )
    outcomes = history.catch.filter(
        pl.col("month_number").is_between(months.start, months.stop, "left")
    )
    model, fitted = None, origins.start
    for done, origin in enumerate(origins):
        progress(f"Backtesting {name}", done, len(origins))
        if _is_stale(fitted, origin, history.first_month, yearly_from):
            model, fitted = None, origin
        asked = outcomes.filter((pl.col("month_number") - origin).is_in(leads))
        if asked.is_empty():
            continue
        if model is None:
            model, learnt = (
                fit_model(name, history.until(fitted), seed),
                OceanRange.of(name, history.until(fitted)),
            )
        past = history.until(origin)
        targets = past.targets(asked)
        predicted = ask(model, past, targets)
        forecasts = with_evidence(targets, past).with_columns(
            learnt.exceeded(past, targets),
            predicted=predicted,
            observed=asked["cpue"],
            effort=asked["effort"],
        )
        yield Round(model, past, targets, forecasts)
    progress(f"Backtesting {name}", len(origins), len(origins))


def backtest(
    history: History,
    name: str,
    months: range,
    leads: Sequence[int],
    *,
    level: float = 0.8,
    seed: int = 0,
    progress: Progress = silent,
    watch: Callable[[Round], None] | None = None,
) -> pl.DataFrame:
    """Forecasts with intervals for every fished cell in `months` at every lead.

    The three years before the first origin are forecast too, only to give the first intervals their errors.
    `watch` is shown each round that has a target in `months`, while its model is still at that origin.
    """
    first_origin = months.start - max(leads)
    with_warm_up = range(first_origin - CALIBRATION_MONTHS + 1, months.stop)
    errors, results = [], []
    for step in replay(
        history, name, with_warm_up, leads, seed=seed, yearly_from=first_origin, progress=progress
    ):
        errors.append(step.forecasts)
        tested = step.forecasts.filter(pl.col("month_number") >= months.start)
        if len(tested):
            intervals = Intervals.calibrate(
                pl.concat(errors), step.past, tested["lead"].unique().to_list(), level
            )
            results.append(intervals.around(tested))
            if watch:
                watch(step)
    return pl.concat(results).sort("lead", "month", "lon", "lat")


def _is_stale(fitted: int, origin: int, first_month: int, yearly_from: int | None) -> bool:
    if origin - fitted >= _GROWTH_BEFORE_REFIT * (fitted - first_month + 1):
        return True
    return yearly_from is not None and origin >= yearly_from and origin - fitted >= REFIT_MONTHS
