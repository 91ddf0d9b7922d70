"""A fitted model with its intervals and scores: what `forecast` uses, and a model file holds."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.forecast.backtest import replay
from fishgrounds.forecast.baselines import BASELINE_SETTINGS, usual_for_month
from fishgrounds.forecast.evidence import EVIDENCE_SETTINGS, FLAGS, EvidenceSettings, with_evidence
from fishgrounds.forecast.history import MAX_LEAD, History
from fishgrounds.forecast.intervals import CALIBRATION_MONTHS, Intervals
from fishgrounds.forecast.known_ocean import OCEAN_SETTINGS, OceanSettings
from fishgrounds.forecast.model import Model, fit_model, predict_cpue
from fishgrounds.forecast.ocean_range import OceanRange
from fishgrounds.forecast.scores import score
from fishgrounds.months import month_name, month_start
from fishgrounds.progress import Progress, silent

TRIAL_LEADS = (1, 2, 3, 4, 6, 9, 12, 18, 24, 30, MAX_LEAD)

_COLUMNS = (
    *("month", "lead", "lon", "lat", "predicted", "lower", "upper", "usual", "anomaly"),
    *("months_fished", "recent_effort", "flag", "ocean_out_of_range"),
)


@dataclass(frozen=True)
class ForecastSettings:
    """What a forecast table depends on outside its model and its intervals."""

    ocean: OceanSettings
    evidence: EvidenceSettings
    usual_cpue_months: int


FORECAST_SETTINGS = ForecastSettings(
    ocean=OCEAN_SETTINGS,
    evidence=EVIDENCE_SETTINGS,
    usual_cpue_months=BASELINE_SETTINGS.climatology_months,
)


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
    settings: ForecastSettings

    @classmethod
    def fit(
        cls,
        history: History,
        name: str,
        level: float = 0.8,
        seed: int = 0,
        progress: Progress = silent,
    ) -> Self:
        """Try the model on the last three years, for its intervals and scores. Then fit it."""
        if history.catch["month_number"].n_unique() < 2:
            raise InputError(
                f"The catch data has only one month, {month_name(history.first_month)}, so no "
                "forecast can be checked. Give at least two months; a year or more is better."
            )
        compared = dict.fromkeys([name, "climatology"])
        trials = {each: _trial(history, each, seed, progress) for each in compared}
        scores = score(pl.concat(trials.values())).drop("coverage")
        every_lead = list(range(1, MAX_LEAD + 1))
        intervals = Intervals.calibrate(trials[name], history, every_lead, level)

        progress(f"Fitting {name}", 0, 1)
        model = fit_model(name, history, seed)
        progress(f"Fitting {name}", 1, 1)
        return cls(
            name=name,
            model=model,
            origin=history.origin,
            level=level,
            intervals=intervals,
            skill=scores.sort(pl.col("model") != name, "lead"),
            ocean_range=OceanRange.of(name, history),
            settings=FORECAST_SETTINGS,
        )

    def forecast(self, history: History, cells: pl.DataFrame, months: range) -> pl.DataFrame:
        """Every cell (`lon, lat`) in every month, with its interval and what it rests on."""
        history = history.with_ocean_settings(self.settings.ocean)
        every_month = pl.DataFrame({"month": [month_start(month) for month in months]})
        cell_months = every_month.join(cells, how="cross", maintain_order="left_right")
        targets = history.targets(cell_months)

        usual = usual_for_month(history, targets, self.settings.usual_cpue_months)
        rows = with_evidence(targets, history, self.settings.evidence).with_columns(
            self.ocean_range.exceeded(history, targets),
            predicted=predict_cpue(self.model, history, targets),
            usual=pl.Series(usual, nan_to_null=True),
        )
        rows = rows.with_columns(anomaly=pl.col("predicted") - pl.col("usual"))
        return self.intervals.around(rows).select(_COLUMNS)


def ranked(forecast: pl.DataFrame, zoned: pl.DataFrame | None = None) -> pl.DataFrame:
    """Add each month's `rank`, among the cells of `zoned` (`lon, lat, zone`) if it is given.

    A flagged cell is a guess, so it is ranked only where no other is better known.
    """
    is_eligible = pl.col("predicted").is_not_null()
    if zoned is not None:
        forecast = forecast.join(zoned, on=["lon", "lat"], how="left", maintain_order="left")
        is_eligible = pl.col("zone").is_not_null()
    doubt_by_flag = {flag: doubt for doubt, flag in enumerate(FLAGS, start=1)}
    doubt = pl.col("flag").replace_strict(doubt_by_flag, default=0, return_dtype=pl.Int8)
    is_ranked = is_eligible & (doubt == doubt.filter(is_eligible).min())
    rank = pl.when(is_ranked).then("predicted").rank("ordinal", descending=True).over("month")
    return forecast.with_columns(rank=rank.cast(pl.Int64))


def _trial(history: History, name: str, seed: int, progress: Progress) -> pl.DataFrame:
    """Forecast the last three years of fishing."""
    fished_months = history.catch["month_number"].unique().sort()
    first = fished_months[0]
    last = fished_months[-1]
    # Origins with under a third of the history would understate the model. But one origin must be
    # left, so never ask for more than the months up to the last fished month but one.
    a_third = max((last - first + 1) // 3, 1)
    least_history = min(a_third, fished_months[-2] - first + 1)

    months = range(last - CALIBRATION_MONTHS + 1, last + 1)
    rounds = replay(
        history,
        name,
        months,
        TRIAL_LEADS,
        seed=seed,
        least_history=least_history,
        progress=progress,
    )
    return pl.concat(each.forecasts for each in rounds).with_columns(model=pl.lit(name))
