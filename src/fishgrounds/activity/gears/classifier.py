"""Boosted trees that give each family a probability, with and without knowing the place."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from fishgrounds.activity.gears.examples import FOLDS, Examples
from fishgrounds.activity.gears.neighbours import CELL_DEGREES, HIDDEN, find_neighbours
from fishgrounds.activity.gears.profiles import Profiles
from fishgrounds.geo.sphere import Floats
from fishgrounds.progress import Progress
from fishgrounds.tracks.steps import Flags, Ints

_ROUNDS = 250
_GROWTH = {
    "objective": "multi:softprob",
    "max_depth": 5,
    "eta": 0.05,
    "subsample": 0.8,
    "colsample_bytree": 0.15,
    "max_bin": 32,
    "nthread": 1,  # one thread gives the same trees on every machine
}
_POSITION_QUANTILES = (0, 0.1, 0.5, 0.9, 1)
_TEMPERATURE_RANGE = (0.25, 20)

_FeatureMaker = Callable[[Ints], np.ndarray]
"""Makes every vessel's features from the examples' classes, of which some may be HIDDEN."""


@dataclass(frozen=True)
class Probabilities:
    """A row for each vessel and a column for each class. No row has seen that vessel's gear."""

    with_position: Floats
    without_position: Floats
    has_neighbours: Flags
    """Whether an example shares the vessel's waters. If none does, position is not used."""


def classify(
    profiles: Profiles, examples: Examples, seed: int, progress: Progress
) -> Probabilities:
    neighbours = []
    for done, cell_degrees in enumerate(CELL_DEGREES, start=1):
        neighbours.append(find_neighbours(profiles, examples.rows, cell_degrees))
        progress("Comparing grounds", done, len(CELL_DEGREES))
    coordinates = [
        np.quantile(degrees, _POSITION_QUANTILES, axis=1).T
        for degrees in (profiles.lon, profiles.lat)
    ]

    def movement_alone(visible_classes: Ints) -> np.ndarray:
        return profiles.movement

    def movement_and_position(visible_classes: Ints) -> np.ndarray:
        votes = [near.votes(visible_classes, len(examples.families)) for near in neighbours]
        return np.concatenate([profiles.movement, *coordinates, *votes], axis=1, dtype=np.float32)

    splits = _splits(examples, len(profiles))
    has_neighbours = np.zeros(len(profiles), bool)
    for split in splits:
        has_neighbours[split.judged] = neighbours[-1].has_any(split.visible_classes)[split.judged]
    predict = partial(_predict, examples=examples, splits=splits, seed=seed)
    without_position = predict(movement_alone, partial(progress, "Learning from movement"))
    with_position = predict(movement_and_position, partial(progress, "Learning with position"))
    with_position[~has_neighbours] = without_position[~has_neighbours]
    return Probabilities(with_position, without_position, has_neighbours)


def fit_temperature(margins: Floats, classes: Ints) -> float:
    """The T for which softmax(margins / T) has the least log loss (Guo and others, 2017).

    As in Platt's scaling (1999), the target for the true class of n vessels is (n + 1) / (n + 2),
    not 1. A few vessels that are all recognised then do not lead to certainty.
    """
    doubt = 1 / (len(classes) + 2)
    targets = np.full(margins.shape, doubt / (margins.shape[1] - 1))
    targets[np.arange(len(classes)), classes] = 1 - doubt

    def log_loss(temperature: float) -> float:
        return -np.sum(targets * log_softmax(margins / temperature, axis=1))

    return minimize_scalar(log_loss, bounds=_TEMPERATURE_RANGE, method="bounded").x


@dataclass(frozen=True)
class _Split:
    """What one model may learn from, and the rows of the vessels that it judges."""

    visible_classes: Ints
    judged: Ints


def _splits(examples: Examples, vessels: int) -> list[_Split]:
    """Each fold is judged with its gears hidden. All the examples then judge the other vessels."""
    splits = []
    for fold in range(FOLDS):
        in_fold = examples.folds == fold
        splits.append(_Split(np.where(in_fold, HIDDEN, examples.classes), examples.rows[in_fold]))
    splits.append(_Split(examples.classes, np.setdiff1d(np.arange(vessels), examples.rows)))
    return [split for split in splits if len(split.judged)]


def _predict(
    make_features: _FeatureMaker,
    progress: Callable[[float, float], None],
    examples: Examples,
    splits: list[_Split],
    seed: int,
) -> Floats:
    import xgboost

    vessels = sum(len(split.judged) for split in splits)
    margins = np.empty((vessels, len(examples.families)))
    settings = _GROWTH | {"num_class": len(examples.families), "seed": seed}
    for done, split in enumerate(splits, start=1):
        features = make_features(split.visible_classes)
        is_visible = split.visible_classes != HIDDEN
        training = xgboost.DMatrix(
            features[examples.rows[is_visible]], split.visible_classes[is_visible], nthread=1
        )
        trees = xgboost.train(settings, training, _ROUNDS)
        judged = xgboost.DMatrix(features[split.judged], nthread=1)
        margins[split.judged] = trees.predict(judged, output_margin=True)
        progress(done, len(splits))
    temperature = fit_temperature(margins[examples.rows], examples.classes)
    return softmax(margins / temperature, axis=1)
