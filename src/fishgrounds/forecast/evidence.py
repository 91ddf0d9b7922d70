"""How much a cell's forecast has to go on."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fishgrounds.forecast.history import History
from fishgrounds.forecast.own_reports import OwnReports

OTHER_FLEETS_ONLY = "other fleets only"
NOT_FISHED_LATELY = "not fished lately"
OUT_OF_SEASON = "out of season"
LITTLE_HISTORY = "little history"
NO_HISTORY = "no history"
FLAGS = {
    OTHER_FLEETS_ONLY: 0,
    NOT_FISHED_LATELY: 1,
    OUT_OF_SEASON: 2,
    LITTLE_HISTORY: 3,
    NO_HISTORY: 4,
}
"""With the doubt that each casts on a cell's rank."""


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
    flags_cells_not_fished_lately: bool


EVIDENCE_SETTINGS = EvidenceSettings(
    window_months=120,
    recent_months=12,
    little_history_months=3,
    season_reach_months=1,
    least_months_to_judge_season=24,
    flags_cells_not_fished_lately=True,
)


def with_evidence(
    targets: pl.DataFrame, history: History, settings: EvidenceSettings = EVIDENCE_SETTINGS
) -> pl.DataFrame:
    """Add what the window of recent years holds about each row's cell.

    - `months_fished`: the months with fishing.
    - `fished_in_season`: those of them that lie in the target's season.
    - `recent_effort`: the summed effort of the recent months.
    - `usual_effort`: the geometric mean effort of a month with fishing, or NaN.
    - `months_since_fished`: from the last fishing by any fleet to the origin, or null.
    - `flag`: marks a forecast that rests on other cells, years or fleets.

    The last two count other fleets' fishing too.
    """
    own = _cell_record(targets, history, settings)
    sources = [own]
    first_month = history.first_month
    if history.other_fleets and len(history.other_fleets.pooled.catch):
        public = history.other_fleets.pooled
        sources.append(_cell_record(targets, public, settings))
        first_month = min(first_month, public.first_month)
    any_fleet = pl.DataFrame(
        {name: np.fmax.reduce([each[name].to_numpy() for each in sources]) for name in own.columns}
    )

    can_judge_season = history.origin - first_month + 1 >= settings.least_months_to_judge_season
    flag = _flag(own["recent_effort"] > 0, can_judge_season, settings)
    months_since_fished = (history.origin - pl.col("last_fished")).fill_nan(None).cast(pl.Int64)
    of_any_fleet = any_fleet.select(months_since_fished=months_since_fished, flag=flag)
    return targets.with_columns(*own.drop("last_fished"), *of_any_fleet)


def _cell_record(
    targets: pl.DataFrame, history: History, settings: EvidenceSettings
) -> pl.DataFrame:
    """For each target, from one source up to its own cut."""
    reports = OwnReports.of(history, targets, settings.window_months)
    ones = np.ones(len(reports.months))
    months_fished = reports.sum(ones)
    season = range(-settings.season_reach_months, settings.season_reach_months + 1)
    fished_in_season = np.sum([reports.sum_in_season(ones, shift) for shift in season], axis=0)

    is_recent = reports.months > history.origin - settings.recent_months
    summed_log_effort = reports.sum(np.log(reports.effort))
    mean_log_effort = summed_log_effort / np.where(months_fished > 0, months_fished, np.nan)
    return pl.DataFrame(
        {
            "months_fished": months_fished.astype(np.int64),
            "fished_in_season": fished_in_season.astype(np.int64),
            "recent_effort": reports.sum(reports.effort * is_recent),
            "usual_effort": np.exp(mean_log_effort),
            "last_fished": reports.last_month(),
        }
    )


def _flag(
    is_fished_by_own_fleet: pl.Series, can_judge_season: bool, settings: EvidenceSettings
) -> pl.Expr:
    is_fished_lately = pl.col("recent_effort") > 0
    return (
        pl.when(pl.col("months_fished") == 0)
        .then(pl.lit(NO_HISTORY))
        .when(pl.col("months_fished") <= settings.little_history_months)
        .then(pl.lit(LITTLE_HISTORY))
        .when((pl.col("fished_in_season") == 0) & can_judge_season)
        .then(pl.lit(OUT_OF_SEASON))
        .when(~is_fished_lately & settings.flags_cells_not_fished_lately)
        .then(pl.lit(NOT_FISHED_LATELY))
        .when(is_fished_lately & ~is_fished_by_own_fleet)
        .then(pl.lit(OTHER_FLEETS_ONLY))
    )
