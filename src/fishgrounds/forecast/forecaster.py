"""A fitted model with its intervals and its record: what `forecast` uses, and what a model file holds."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.forecast.backtest import replay
from fishgrounds.forecast.baselines import usual_for_month
from fishgrounds.forecast.evidence import FLAGS, with_evidence
from fishgrounds.forecast.history import MAX_LEAD, History
from fishgrounds.forecast.intervals import CALIBRATION_MONTHS, Intervals
from fishgrounds.forecast.model import Model, ask, fit_model
from fishgrounds.forecast.ocean_range import OceanRange
from fishgrounds.forecast.scores import score
from fishgrounds.months import month_name, month_start
from fishgrounds.progress import Progress, silent

TRIAL_LEADS = (1, 2, 3, 4, 6, 9, 12, 18, 24, 30, MAX_LEAD)


@dataclass(frozen=True, eq=False)
class Forecaster:
    name: str
    model: Model
    origin: int
    """The newest month that it learnt from."""
    level: float
    intervals: Intervals
    skill: pl.DataFrame
    """Its scores and climatology's, by lead, in a trial on the three years up to `origin`."""
    ocean_range: OceanRange

    @classmethod
    def fit(
        cls,
        history: History,
        name: str,
        level: float = 0.8,
        seed: int = 0,
        progress: Progress = silent,
    ) -> Self:
        if history.catch["month_number"].n_unique() < 2:
            raise InputError(
                f"The catch data has only one month, {month_name(history.first_month)}, so no forecast can be checked. "
                "Give at least two months; a year or more is better."
            )
        trials = {
            one: _trial(history, one, seed, progress)
            for one in dict.fromkeys([name, "climatology"])
        }
        skill = (
            score(pl.concat(trials.values())).drop("coverage").sort(pl.col("model") != name, "lead")
        )
        intervals = Intervals.calibrate(trials[name], history, list(range(1, MAX_LEAD + 1)), level)
        progress(f"Fitting {name}", 0, 1)
        model = fit_model(name, history, seed)
        progress(f"Fitting {name}", 1, 1)
        return cls(
            name, model, history.origin, level, intervals, skill, OceanRange.of(name, history)
        )

    def forecast(self, history: History, cells: pl.DataFrame, months: range) -> pl.DataFrame:
        """Every cell (`lon, lat`) in every month, with its interval and what it rests on."""
        every_month = pl.DataFrame({"month": [month_start(month) for month in months]})
        targets = history.targets(every_month.join(cells, how="cross", maintain_order="left_right"))
        rows = with_evidence(targets, history).with_columns(
            predicted=ask(self.model, history, targets)
        )
        usual = pl.Series("usual", usual_for_month(history, targets), nan_to_null=True)
        return self.intervals.around(rows).select(
            *("month", "lead", "lon", "lat", "predicted", "lower", "upper"),
            usual,
            (pl.col("predicted") - usual).alias("anomaly"),
            *("months_fished", "recent_effort", "flag"),
            self.ocean_range.exceeded(history, targets),
        )


def ranked(forecast: pl.DataFrame, zoned: pl.DataFrame | None = None) -> pl.DataFrame:
    """Add each month's `rank`, among the cells of `zoned` (`lon, lat, zone`) if it is given.

    A flagged cell is a guess, so it is ranked only where no other is better known.
    """
    eligible = pl.col("predicted").is_not_null()
    if zoned is not None:
        forecast = forecast.join(zoned, on=["lon", "lat"], how="left", maintain_order="left")
        eligible = pl.col("zone").is_not_null()
    doubt = pl.col("flag").replace_strict(
        FLAGS, range(len(FLAGS)), default=-1, return_dtype=pl.Int8
    )
    competes = eligible & (doubt == doubt.filter(eligible).min())
    rank = pl.when(competes).then("predicted").rank("ordinal", descending=True).over("month")
    return forecast.with_columns(rank=rank.cast(pl.Int64))


def _trial(history: History, name: str, seed: int, progress: Progress) -> pl.DataFrame:
    """Forecast the last three years. Origins with under a third of the history would understate the model."""
    months = history.catch["month_number"].unique().sort()
    first, last = months[0], months[-1]
    least = min(max((last - first + 1) // 3, 1), months[-2] - first + 1)
    recent = range(last - CALIBRATION_MONTHS + 1, last + 1)
    rounds = replay(
        history, name, recent, TRIAL_LEADS, seed=seed, least_history=least, progress=progress
    )
    return pl.concat(one.forecasts for one in rounds).with_columns(model=pl.lit(name))
