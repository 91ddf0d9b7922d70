"""The trawl study's models as published: XGBoost, random forest and extreme learning machine on seven features."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import xgboost

from fishgrounds.activity.folds import FOLDS, check_labels
from fishgrounds.activity.model import Calls, could_fish
from fishgrounds.activity.training import describe_training
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags

STUDY_FEATURES = ("hours", "km", "coast_km", "implied speed", "speed", "hour", "month")

_PUBLISHED: dict[str, list[Any]] = {
    "rounds": [200],
    "eta": [0.01],
    "max_depth": [6],
    "subsample": [0.8],
    "colsample_bytree": [0.8],
}
GRIDS: dict[str, dict[str, list[Any]]] = {
    # The paper gives the winning settings but not its grid, so the grid is ours and holds them.
    "xgboost": _PUBLISHED | {"eta": [0.01, 0.1], "max_depth": [3, 6]},
    "xgboost-published": _PUBLISHED,
    # The paper calls gamma 1 and lambda 0 the defaults. XGBoost's are the reverse.
    "xgboost-gamma1": _PUBLISHED | {"gamma": [1], "lambda": [0]},
    "random-forest": {
        "rounds": [1],
        "num_parallel_tree": [100],
        "eta": [1],
        "max_depth": [6, 12],
        "subsample": [0.632],  # the share of distinct rows in a bootstrap sample
        "colsample_bynode": [0.4],
        "lambda": [1e-5],
    },
    "elm": {"hidden": [25, 100, 200]},
}
_MAX_SEARCH_ROWS, _MAX_ROWS, _CHUNK_ROWS = 6_000, 200_000, 100_000


@dataclass(frozen=True)
class Elm:
    """One hidden layer of fixed random weights, and an output layer fitted by least squares."""

    low: Floats
    span: Floats
    weights: Floats
    output: Floats

    def hidden(self, features: Floats) -> Floats:
        scaled = np.nan_to_num(2 * (features - self.low) / self.span - 1, nan=-1)
        return 0.5 + 0.5 * np.tanh(
            (scaled @ self.weights[1:] + self.weights[0]) / 2
        )  # the sigmoid, without overflow

    def inplace_predict(self, features: Floats) -> Floats:
        return self.hidden(features) @ self.output


@dataclass(frozen=True)
class StudyModel:
    method: str
    learner: xgboost.Booster | Elm
    features: tuple[str, ...]
    settings: dict[str, Any]
    training: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)

    def describe(self) -> dict[str, Any]:
        details = {"settings": self.settings, "training": self.training, "scores": self.scores}
        return {
            "name": self.method,
            "features": list(self.features),
            "ping_minutes": [self.training["ping_minutes"]],
            **details,
        }

    def classify(self, tracks: Tracks) -> Calls:
        fishing = _predict(self.learner, study_features(tracks, self.features))
        return Calls(fishing & could_fish(tracks), np.zeros(len(tracks), bool))


def study_features(tracks: Tracks, names: Sequence[str] = STUDY_FEATURES) -> Floats:
    """A row for each ping. What rests on the previous ping is missing after a gap."""
    steps = [
        np.where(tracks.observed, values, np.nan)
        for values in (tracks.hours, tracks.km, tracks.implied)
    ]
    clock = tracks.times().dt
    columns = (
        *steps[:2],
        np.abs(tracks.coast_km),
        steps[2],
        tracks.knots,
        clock.hour().to_numpy(),
        clock.month().to_numpy(),
    )
    return np.column_stack([columns[STUDY_FEATURES.index(name)] for name in names])


def fit_study_model(
    tracks: Tracks, method: str, seed: int = 0, features: Sequence[str] = STUDY_FEATURES
) -> StudyModel:
    """Balance the classes, choose settings by five-fold search over rows, and fit."""
    check_labels(tracks)
    random = np.random.default_rng(seed)
    classes = [np.flatnonzero(tracks.label == label) for label in (0, 1)]
    size = min(*map(len, classes), _MAX_ROWS // 2)
    rows = random.permutation(
        np.concatenate([random.choice(pings, size, replace=False) for pings in classes])
    )
    inputs, fishing = study_features(tracks, features)[rows], tracks.label[rows] == 1
    grid = [
        dict(zip(GRIDS[method], values, strict=True)) for values in product(*GRIDS[method].values())
    ]
    best, training = grid[0], describe_training(tracks)
    if len(grid) > 1:
        searched = inputs[:_MAX_SEARCH_ROWS], fishing[:_MAX_SEARCH_ROWS]
        accuracies = [cross_validate(settings, *searched, seed) for settings in grid]
        best, training["search_accuracy"] = grid[int(np.argmax(accuracies))], max(accuracies)
    return StudyModel(method, _fit(best, inputs, fishing, seed), tuple(features), best, training)


def cross_validate(settings: dict[str, Any], inputs: Floats, fishing: Flags, seed: int) -> float:
    """Accuracy over five folds of shuffled rows, as in the paper. Neighbouring pings make it flattering."""
    fold, right = np.arange(len(fishing)) % FOLDS, 0
    for left_out in range(FOLDS):
        learner = _fit(settings, inputs[fold != left_out], fishing[fold != left_out], seed)
        right += int(
            (_predict(learner, inputs[fold == left_out]) == fishing[fold == left_out]).sum()
        )
    return right / len(fishing)


def _fit(
    settings: dict[str, Any], inputs: Floats, fishing: Flags, seed: int
) -> xgboost.Booster | Elm:
    if "hidden" in settings:
        known = np.nan_to_num(inputs)
        weights = np.random.default_rng(seed).uniform(
            -1, 1, (inputs.shape[1] + 1, settings["hidden"])
        )
        layer = known.min(axis=0), np.ptp(known, axis=0).astype(float) + 1e-9, weights
        hidden = Elm(*layer, np.empty(0)).hidden(inputs)
        output = np.linalg.solve(
            hidden.T @ hidden + 1e-6 * np.eye(hidden.shape[1]), hidden.T @ fishing
        )
        return Elm(*layer, output.astype(float))
    parameters = {name: value for name, value in settings.items() if name != "rounds"}
    parameters |= {"objective": "binary:logistic", "seed": seed, "nthread": 1}
    return xgboost.train(
        parameters, xgboost.DMatrix(inputs, fishing, nthread=1), settings["rounds"]
    )


def _predict(learner: xgboost.Booster | Elm, inputs: Floats) -> Flags:
    chunks = np.array_split(inputs, len(inputs) // _CHUNK_ROWS + 1)
    return np.concatenate([learner.inplace_predict(chunk) for chunk in chunks]) > 0.5
