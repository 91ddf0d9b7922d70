"""How much a cell's forecast has to go on."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fishgrounds.forecast.history import History
from fishgrounds.forecast.own_reports import OwnReports

OUT_OF_SEASON = "out of season"
LITTLE_HISTORY = "little history"
NO_HISTORY = "no history"
FLAGS = (OUT_OF_SEASON, LITTLE_HISTORY, NO_HISTORY)
"""From the least doubt to the most."""


@dataclass(frozen=True)
class EvidenceSettings:
    window_months: int
    recent_months: int
    little_history_months: int
    """A cell that was fished in no more months than this is flagged."""
    season_reach_months: int
    """A target's season is its month of the year, and this many on each side."""
    least_months_to_judge_season: int
    """In a shorter history, a season may just not have come round."""


EVIDENCE_SETTINGS = EvidenceSettings(
    window_months=120,
    recent_months=12,
    little_history_months=3,
    season_reach_months=1,
    least_months_to_judge_season=24,
)


def with_evidence(
    targets: pl.DataFrame, history: History, settings: EvidenceSettings = EVIDENCE_SETTINGS
) -> pl.DataFrame:
    """Add what the window of recent years holds about each row's cell.

    - `months_fished`: the months with fishing.
    - `fished_in_season`: those of them that lie in the target's season.
    - `recent_effort`: the summed effort of the recent months.
    - `usual_effort`: the geometric mean effort of a month with fishing, or NaN.
    - `flag`: marks a forecast that rests on the neighbours more than on the cell itself.
    """
    reports = OwnReports.of(history, targets, settings.window_months)
    ones = np.ones(len(reports.months))
    months_fished = reports.sum(ones)
    season = range(-settings.season_reach_months, settings.season_reach_months + 1)
    fished_in_season = np.sum([reports.sum_in_season(ones, shift) for shift in season], axis=0)

    is_recent = reports.months > history.origin - settings.recent_months
    summed_log_effort = reports.sum(np.log(reports.effort))
    mean_log_effort = summed_log_effort / np.where(months_fished > 0, months_fished, np.nan)

    evidence = targets.with_columns(
        months_fished=months_fished.astype(np.int64),
        fished_in_season=fished_in_season.astype(np.int64),
        recent_effort=reports.sum(reports.effort * is_recent),
        usual_effort=np.exp(mean_log_effort),
    )
    return evidence.with_columns(flag=_flag(history, settings))


def _flag(history: History, settings: EvidenceSettings) -> pl.Expr:
    history_months = history.origin - history.first_month + 1
    can_judge_season = history_months >= settings.least_months_to_judge_season
    return (
        pl.when(pl.col("months_fished") == 0)
        .then(pl.lit(NO_HISTORY))
        .when(pl.col("months_fished") <= settings.little_history_months)
        .then(pl.lit(LITTLE_HISTORY))
        .when((pl.col("fished_in_season") == 0) & can_judge_season)
        .then(pl.lit(OUT_OF_SEASON))
    )
