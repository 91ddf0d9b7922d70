"""Every trainable method by name, and its calls on labels that it was not trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fishgrounds.activity.evaluation.folds import assign_folds, only_labels
from fishgrounds.activity.evaluation.scores import score_calls
from fishgrounds.activity.published.model import StudyModel
from fishgrounds.activity.published.training import GRIDS, fit_study_model
from fishgrounds.activity.trained.model import TrainedModel
from fishgrounds.activity.trained.training import train_model
from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.progress import Progress, silent
from fishgrounds.tracks.gear_table import Family
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags

METHODS = ("auto", *GRIDS)


def check_method(method: str, argument: str) -> None:
    if method not in METHODS:
        raise InputError(f"{Argument(argument)} takes {', '.join(METHODS)}, not {method!r}.")


def fit_and_score(
    tracks: Tracks, method: str, seed: int = 0, progress: Progress = silent
) -> TrainedModel | StudyModel:
    if method == "auto":
        return train_model(tracks, seed=seed, progress=progress)
    model = fit_study_model(tracks, method, seed)
    fishing = np.zeros(len(tracks), bool)
    try:
        for left_out, fold_model in fit_folds(tracks, method, seed):
            fishing[left_out] = fold_model.classify(tracks).fishing[left_out]
    except InputError:  # too few labels to spare a fold, which leaves the model usable but unscored
        return model
    return replace(model, scores=score_calls(tracks, fishing))


def fit_folds(
    tracks: Tracks, method: str, seed: int, only_for: Sequence[Tracks] = ()
) -> Iterator[tuple[Flags, TrainedModel | StudyModel]]:
    """The pings of each fold, and a model that saw none of their labels.

    `only_for` saves time where the models will judge nothing but those tracks.
    """
    fold = assign_folds(tracks)
    for number in np.unique(fold):
        known = only_labels(tracks, fold != number)
        model: TrainedModel | StudyModel
        if method == "auto":
            model = train_model(known, seed=seed, only_for=only_for)
        else:
            model = fit_study_model(known, method, seed)
        # The fold may hold the only vessel of a gear, which is scored like any other.
        yield fold == number, replace(model, families=(Family.UNKNOWN,))
