"""Whether one model's gain over another is more than chance, on the test rows of one run."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from fishgrounds.studies.parts import TEST

CONFIDENCE = 0.99
"""Stricter than usual: a report tests many claims, and training adds chance of its own."""


def clear_sign(gains: ArrayLike) -> int:
    """The sign of the mean gain, or 0 if a two-sided t-test cannot tell it from zero.

    Each gain is that of one independent block of rows, such as a month or a vessel.

    >>> [clear_sign(gains) for gains in ([4, 5, 6, 5], [4, -5, 6, 5], [-4, -5, -6, -5], [9])]
    [1, 0, -1, 0]
    """
    gains = np.asarray(gains, float)
    if len(gains) < 2:
        return 0
    standard_error = gains.std(ddof=1) / np.sqrt(len(gains))
    margin = stdtrit(len(gains) - 1, (1 + CONFIDENCE) / 2) * standard_error
    return int(np.sign(gains.mean())) if abs(gains.mean()) > margin else 0


def gains_by_month(predictions: pl.DataFrame, model: str, rival: str, measure: str) -> pl.Series:
    """How much of the rival's error the model saves in each month, for `rmse` or `mae`."""
    error = (pl.col("predicted") - pl.col("observed")).abs()
    loss = error**2 if measure == "rmse" else error

    def loss_of(name: str) -> pl.Expr:
        return loss.filter(pl.col("model") == name).sum()

    months = predictions.filter(part=TEST).group_by("month")
    return months.agg(gain=loss_of(rival) - loss_of(model)).sort("month")["gain"]
