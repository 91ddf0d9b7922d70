"""All methods side by side, on vessels left out of training."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fishgrounds.activity.auto import AutoTrawl
from fishgrounds.activity.features import FEATURES
from fishgrounds.activity.folds import FOLDS, check_labels, first_in_each, labelled_vessels, subset
from fishgrounds.activity.methods import fit_folds
from fishgrounds.activity.model import ActivityModel, SpeedRule
from fishgrounds.activity.scores import effort_by_vessel, score_calls
from fishgrounds.activity.trained import TrainedModel
from fishgrounds.activity.trees import LEAF
from fishgrounds.errors import InputError
from fishgrounds.progress import Progress, silent
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags

COMPARED = ("auto", "xgboost", "random-forest", "elm")
LABEL_FREE, SPEED_RULE = "label-free", "speed:2.5-5.5"
THINNED_MINUTES = (10, 30, 60, 120)


@dataclass(frozen=True)
class Evaluation:
    """Each table has the columns of the CSV file with its name."""

    scores: pl.DataFrame
    by_vessel: pl.DataFrame
    thinning: pl.DataFrame
    importance: pl.DataFrame
    calls: pl.DataFrame
    """Each ping with its label and every model's call."""
    folds: int


def evaluate(
    tracks: Tracks, methods: Sequence[str] = COMPARED, seed: int = 0, progress: Progress = silent
) -> Evaluation:
    check_labels(tracks)
    vessels = labelled_vessels(tracks)
    if len(vessels) < 2:
        raise InputError(
            "Folds by vessel need labels on at least two vessels, and only one has any."
        )
    tracks = subset(tracks, np.isin(tracks.vessel, vessels))
    kept = [
        np.ones(len(tracks), bool),
        *(first_in_each(tracks, minutes) for minutes in THINNED_MINUTES),
    ]
    versions = [tracks, *(subset(tracks, rows) for rows in kept[1:])]
    folds = min(FOLDS, len(vessels))
    calls: dict[str, list[Flags]] = {}
    gains: Counter[str] = Counter()
    for done, (name, left_out, model) in enumerate(_models(tracks, methods, seed), 1):
        for version, rows, fishing in zip(
            versions,
            kept,
            calls.setdefault(name, [np.zeros(len(one), bool) for one in versions]),
            strict=True,
        ):
            fishing[left_out[rows]] = model.classify(version).fishing[left_out[rows]]
        gains.update(_gains(model) if isinstance(model, TrainedModel) else {})
        progress("Evaluating", done, folds * len(methods) + 2)
    importance = pl.DataFrame(
        gains.most_common(), {"feature": pl.String, "share": pl.Float64}, orient="row"
    )
    pings = {
        "vessel": tracks.names.gather(tracks.vessel),
        "time": tracks.times(),
        "label": pl.Series(tracks.label).replace(-1, None),
    }
    return Evaluation(
        scores=pl.DataFrame(
            [{"model": name, **score_calls(tracks, called[0])} for name, called in calls.items()]
        ),
        by_vessel=pl.concat(
            effort_by_vessel(tracks, called[0]).select(pl.lit(name).alias("model"), pl.all())
            for name, called in calls.items()
        ),
        thinning=_thinning(versions, calls),
        importance=importance.with_columns(pl.col("share") / pl.sum("share")),
        calls=pl.DataFrame(pings | {name: called[0] for name, called in calls.items()}),
        folds=folds,
    )


def _models(
    tracks: Tracks, methods: Sequence[str], seed: int
) -> Iterator[tuple[str, Flags, ActivityModel]]:
    for method in dict.fromkeys(methods):
        yield from ((method, *fitted) for fitted in fit_folds(tracks, method, seed))
    everything = np.ones(len(tracks), bool)
    yield LABEL_FREE, everything, AutoTrawl.adapted_to(tracks)
    yield SPEED_RULE, everything, SpeedRule(2.5, 5.5)


def _gains(model: TrainedModel) -> Counter[str]:
    """The fall in training loss owed to each feature, with the two sides of a window together."""
    trees = model.experts[0].trees
    gain = np.bincount(trees.feature, trees.gain * (trees.left != LEAF), len(FEATURES))
    gains: Counter[str] = Counter()
    for name, value in zip(FEATURES, gain, strict=True):
        gains.update({re.sub(" (before|after|around)", "", name): float(value)})
    return gains


def _thinning(versions: list[Tracks], calls: dict[str, list[Flags]]) -> pl.DataFrame:
    """`effort_change` compares a model's total on thinned tracks with its own total on the full ones."""
    rows = []
    for name, called in calls.items():
        totals = [
            effort_by_vessel(*pair)["called_hours"].to_numpy().sum()
            for pair in zip(versions, called, strict=True)
        ]
        for minutes, version, fishing, total in zip(
            THINNED_MINUTES, versions[1:], called[1:], totals[1:], strict=True
        ):
            scores = score_calls(version, fishing)
            change = float(total / totals[0] - 1) if totals[0] else None
            rows.append(
                {
                    "model": name,
                    "minutes": minutes,
                    "accuracy": scores["accuracy"],
                    "mcc": scores["mcc"],
                    "effort_change": change,
                }
            )
    return pl.DataFrame(rows)
