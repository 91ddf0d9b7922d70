"""How calls compare with labels, ping by ping and in total effort."""

from typing import Any

import numpy as np
import polars as pl

from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.read import UNLABELLED
from fishgrounds.tracks.steps import Flags

_RESAMPLES = 2000
_LEAST_VESSELS_FOR_INTERVAL = 3


def score_calls(tracks: Tracks, fishing: Flags, among: Flags | None = None) -> dict[str, Any]:
    """Scores on the labelled pings. The 95% interval of the effort error comes from resampling whole vessels."""
    scored = (tracks.label != UNLABELLED) & (True if among is None else among)
    true_no, false_yes, false_no, true_yes = map(
        int, np.bincount(2 * tracks.label[scored] + fishing[scored], minlength=4)
    )
    margins = (
        (true_yes + false_yes)
        * (true_yes + false_no)
        * (true_no + false_yes)
        * (true_no + false_no)
    )
    true, called = (
        effort_by_vessel(tracks, fishing, among)
        .select("labelled_hours", "called_hours")
        .to_numpy()
        .T
    )
    low = high = None
    if np.count_nonzero(true) >= _LEAST_VESSELS_FOR_INTERVAL:
        draws = np.random.default_rng(0).integers(len(true), size=(_RESAMPLES, len(true)))
        errors = called[draws].sum(axis=1) / np.maximum(true[draws].sum(axis=1), 1e-9) - 1
        low, high = map(float, np.quantile(errors, [0.025, 0.975]))
    return {
        "accuracy": _ratio(true_yes + true_no, int(scored.sum())),
        "sensitivity": _ratio(true_yes, true_yes + false_no),
        "specificity": _ratio(true_no, true_no + false_yes),
        "mcc": _ratio(true_yes * true_no - false_yes * false_no, margins**0.5) or 0.0,
        "effort_error": _ratio(called.sum() - true.sum(), true.sum()),
        "effort_error_low": low,
        "effort_error_high": high,
        "true_fishing": true_yes,
        "false_fishing": false_yes,
        "missed_fishing": false_no,
        "true_other": true_no,
    }


def effort_by_vessel(tracks: Tracks, fishing: Flags, among: Flags | None = None) -> pl.DataFrame:
    scored = (tracks.label != UNLABELLED) & (True if among is None else among)
    hours = tracks.hours * tracks.observed

    def total(values: Any) -> np.ndarray:
        return np.bincount(tracks.vessel, values * scored, len(tracks.names))

    table = {
        "pings": total(1).astype(int),
        "labelled_hours": total(hours * (tracks.label == 1)),
        "called_hours": total(hours * fishing),
    }
    error = pl.when(pl.col("labelled_hours") > 0).then(
        pl.col("called_hours") / pl.col("labelled_hours") - 1
    )
    return (
        pl.DataFrame({"vessel": tracks.names, **table})
        .filter(pl.col("pings") > 0)
        .with_columns(effort_error=error)
    )


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
