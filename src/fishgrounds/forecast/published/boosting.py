"""XGBoost on the inputs themselves or on a CNN's features, with its settings fixed or found by annealing."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numpy as np
import xgboost
from joblib import cpu_count

from fishgrounds.forecast.keys import Floats
from fishgrounds.forecast.model import State
from fishgrounds.forecast.published.annealing import Setting, anneal, best
from fishgrounds.forecast.published.learners import Neural
from fishgrounds.forecast.published.networks import FeatureCnn
from fishgrounds.forecast.published.training import Inputs, Samples, apply, shuffled

ROUNDS, FOLDS, STEPS = 50, 5, 100
GRID = {
    "max_depth": (5, 10, 15),
    "subsample": (0.7, 0.9),
    "colsample_bytree": (0.7, 0.9),
    "eta": (0.1, 0.2, 0.3),
    "gamma": (0.01, 0.05, 0.1),
    "scale_pos_weight": (1, 2),
    "min_child_weight": (2, 6, 10),
}
"""The study gives only the parameters, the 648 combinations and its best one, which is among these."""

FIXED = {"max_bin": 256, "nthread": 1}  # sums in another order would give other trees


class Boosted:
    def __init__(self, setting: Setting | None = None) -> None:
        self.setting = setting or {}

    def fit(self, samples: Samples, seed: int, validation: Samples | None = None) -> None:
        self.trees = _grow(_binned(samples.inputs[0], samples.answers), self.setting, seed)

    def predict(self, inputs: Inputs) -> Floats:
        return self.trees.inplace_predict(inputs[0])

    def state(self) -> State:
        return {"trees": np.frombuffer(self.trees.save_raw(), np.uint8)}

    def restore(self, state: State) -> None:
        self.trees = xgboost.Booster({"nthread": 1}, model_file=bytearray(state["trees"]))


class CnnBoosted:
    """A CNN learns CPUE through a linear head. Trees then learn it from the layer before that head."""

    def __init__(self) -> None:
        self.cnn, self.boosted = Neural(FeatureCnn, shuffled), Boosted()

    def fit(self, samples: Samples, seed: int, validation: Samples | None = None) -> None:
        self.cnn.fit(samples, seed, validation)
        self.boosted.fit(
            Samples((_features(self.cnn, samples.inputs),), samples.answers, samples.months), seed
        )

    def predict(self, inputs: Inputs) -> Floats:
        return self.boosted.predict((_features(self.cnn, inputs),))

    def state(self) -> State:
        return {**self.cnn.state(), **self.boosted.state()}

    def restore(self, state: State) -> None:
        self.cnn.restore(state)
        self.boosted.restore(state)


class AnnealedCnnBoosted(CnnBoosted):
    def fit(self, samples: Samples, seed: int, validation: Samples | None = None) -> None:
        folds = list(cnn_folds(samples, seed))
        self.path = anneal(
            GRID, lambda setting: cross_validate(folds, setting, seed), steps=STEPS, seed=seed
        )
        self.boosted = Boosted(best(self.path).setting)
        super().fit(samples, seed, validation)


@dataclass(frozen=True, eq=False)
class Fold:
    """Binned once, for all the settings that will be tried on it."""

    training: xgboost.DMatrix
    features: Floats
    answers: Floats

    @classmethod
    def of(cls, features: Floats, answers: Floats, is_held_out: np.ndarray) -> Self:
        return cls(
            _binned(features[~is_held_out], answers[~is_held_out]),
            features[is_held_out],
            answers[is_held_out],
        )

    def rmse(self, setting: Setting, seed: int) -> float:
        predicted = _grow(self.training, setting, seed).inplace_predict(self.features)
        return float(np.sqrt(np.mean((predicted - self.answers) ** 2)))


def cnn_folds(samples: Samples, seed: int) -> Iterator[Fold]:
    """Each fold gets a CNN of its own. One fitted to all rows would carry the held-out answers in its features."""
    fold = np.random.default_rng(seed).permutation(len(samples)) % FOLDS
    for number in np.unique(fold):
        cnn = Neural(FeatureCnn, shuffled)
        cnn.fit(samples[fold != number], seed)
        yield Fold.of(_features(cnn, samples.inputs), samples.answers, fold == number)


def cross_validate(folds: Sequence[Fold], setting: Setting, seed: int) -> float:
    with ThreadPoolExecutor(cpu_count()) as threads:
        return float(np.mean(list(threads.map(lambda fold: fold.rmse(setting, seed), folds))))


def _features(cnn: Neural, inputs: Inputs) -> Floats:
    return apply(cnn.network, inputs, "features")


def _binned(features: Floats, answers: Floats) -> xgboost.DMatrix:
    return xgboost.QuantileDMatrix(features, answers, max_bin=FIXED["max_bin"], nthread=1)


def _grow(training: xgboost.DMatrix, setting: Setting, seed: int) -> xgboost.Booster:
    return xgboost.train({**FIXED, **setting, "seed": seed}, training, ROUNDS)
