"""Every trainable method by name, and its calls on vessels left out of training."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fishgrounds.activity.folds import assign_folds, only_labels
from fishgrounds.activity.scores import score_calls
from fishgrounds.activity.study import GRIDS, StudyModel, fit_study_model
from fishgrounds.activity.trained import TrainedModel
from fishgrounds.activity.training import train_model
from fishgrounds.errors import InputError
from fishgrounds.progress import Progress, silent
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags

METHODS = ("auto", *GRIDS)


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"--method is one of {', '.join(METHODS)}, not {method!r}.")


def fit_and_score(
    tracks: Tracks, method: str, seed: int = 0, progress: Progress = silent
) -> TrainedModel | StudyModel:
    if method == "auto":
        return train_model(tracks, seed=seed, progress=progress)
    model, fishing = fit_study_model(tracks, method, seed), np.zeros(len(tracks), bool)
    try:
        for left_out, fold_model in fit_folds(tracks, method, seed):
            fishing[left_out] = fold_model.classify(tracks).fishing[left_out]
    except InputError:  # too few labels to spare a fold, which leaves the model usable but unscored
        return model
    return replace(model, scores=score_calls(tracks, fishing))


def fit_folds(
    tracks: Tracks, method: str, seed: int
) -> Iterator[tuple[Flags, TrainedModel | StudyModel]]:
    """The pings of each fold, and a model that saw none of their labels."""
    fold = assign_folds(tracks)
    for number in np.unique(fold):
        known = only_labels(tracks, fold != number)
        yield (
            fold == number,
            train_model(known, seed=seed)
            if method == "auto"
            else fit_study_model(known, method, seed),
        )
