"""How much a cell's forecast has to go on."""

import numpy as np
import polars as pl

from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import find

EVIDENCE_MONTHS = 120
RECENT_MONTHS = 12
FEW_MONTHS = 3
FLAGS = OUT_OF_SEASON, LITTLE_HISTORY, NO_HISTORY = "out of season", "little history", "no history"
"""From the least doubt to the most."""


def with_evidence(targets: pl.DataFrame, history: History) -> pl.DataFrame:
    """Add what the last ten years hold about each row's cell.

    `months_fished` counts them all, and `fished_in_season` those within a month of the target's time of year.
    `recent_effort` sums the last twelve. `usual_effort` is the geometric mean in a month with fishing, or NaN.
    `flag` marks a forecast that rests on the neighbours more than on the cell itself.
    """
    rows = history.recent(EVIDENCE_MONTHS)
    cells, wanted = np.unique(targets["cell"].to_numpy(), return_inverse=True)
    cell = find(rows["cell"].to_numpy(), cells) % (len(cells) + 1)  # those not asked for go last
    months, effort, size = (
        rows["month_number"].to_numpy(),
        rows["effort"].to_numpy(),
        len(cells) + 1,
    )
    by_month = np.bincount(cell * 12 + months % 12, minlength=size * 12).reshape(size, 12)
    by_season = by_month + np.roll(by_month, 1, axis=1) + np.roll(by_month, -1, axis=1)
    fished = by_month.sum(axis=1)
    is_two_years = (
        history.origin - history.first_month >= 23
    )  # before that, a season may just not have come round

    flag = (
        pl.when(pl.col("months_fished") == 0)
        .then(pl.lit(NO_HISTORY))
        .when(pl.col("months_fished") <= FEW_MONTHS)
        .then(pl.lit(LITTLE_HISTORY))
        .when((pl.col("fished_in_season") == 0) & is_two_years)
        .then(pl.lit(OUT_OF_SEASON))
    )
    return targets.with_columns(
        months_fished=fished[wanted],
        fished_in_season=by_season[wanted, targets["month_number"].to_numpy() % 12],
        recent_effort=np.bincount(cell, effort * (months > history.origin - RECENT_MONTHS), size)[
            wanted
        ].astype(float),
        usual_effort=np.exp(
            np.bincount(cell, np.log(effort), size) / np.where(fished, fished, np.nan)
        )[wanted],
    ).with_columns(flag=flag)
