"""Fitting our model to labelled tracks."""

import os
from bisect import bisect_left
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from fishgrounds.activity.evaluation.folds import (
    assign_folds,
    check_labels,
    first_in_each_period,
    only_labelled_vessels,
)
from fishgrounds.activity.evaluation.scores import score_calls
from fishgrounds.activity.fitted import describe_training, labelled_families
from fishgrounds.activity.possible import is_afloat
from fishgrounds.activity.tows.rules import TowRules
from fishgrounds.activity.trained.features import feature_chunks, feature_names
from fishgrounds.activity.trained.fleet_speeds import fleet_modes
from fishgrounds.activity.trained.model import (
    IMPOSSIBLE,
    Expert,
    TrainedModel,
    Variant,
    nearest_variants,
)
from fishgrounds.activity.trained.recipe import FeatureRules, Recipe
from fishgrounds.activity.trained.stops import stop_limit_hours
from fishgrounds.activity.trained.trees import Matrix, Trees
from fishgrounds.errors import InputError
from fishgrounds.geo.sphere import Floats
from fishgrounds.progress import Progress, silent
from fishgrounds.tracks.motion import reports_speed
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.read import UNLABELLED
from fishgrounds.tracks.steps import Flags, Ints

RATES_MINUTES = (3, 10, 30, 60, 120)
_SLOWER_RATIO = 1.5  # a rate needs an expert of its own if it is this much slower than the labels'
_MOST_THINNED_COPIES = 4
_THINNED_FOLDS = 3
_INLAND_SHARE = 0.01  # with more of its labelled fishing on charted land, a fleet fishes inland

_SAMPLED_ROWS = 12_000  # neighbouring pings repeat one another, so more only costs time
_SPEED_JITTER = 0.1  # the standard deviation of the logarithm of a factor on all speeds
_SWAPPED_SHARE = 0.04  # of the values, which are replaced by another row's
_BIASES = np.linspace(0, 1.5, 31)  # in log odds


@dataclass(frozen=True)
class _Examples:
    """The labelled tracks, or a thinned copy of them."""

    tracks: Tracks
    fold: Ints


def train_model(
    tracks: Tracks,
    rates: Sequence[float] = RATES_MINUTES,
    seed: int = 0,
    progress: Progress = silent,
    only_for: Sequence[Tracks] = (),
) -> TrainedModel:
    """Fit an expert at the labels' own ping rate, and one at each slower of `rates`.

    With `rates=()` training is quick, and the model suits only tracks like these. With `only_for`,
    experts that those tracks would not use are left out, which changes no call on them.
    """
    check_labels(tracks)
    tracks = only_labelled_vessels(tracks)
    model = _model_without_experts(tracks)
    if not (model.possible(tracks) & (tracks.label == 1)).any():
        raise InputError(
            "All the labelled fishing lies in port. Check the labels' times and time zone."
        )
    own_rate = model.training["ping_minutes"]
    has_speed = bool(reports_speed(tracks).any())
    whole = _Examples(tracks, assign_folds(tracks))
    own = Variant(own_rate, has_speed)
    own_expert, (held_out_odds,) = _fit_expert(model, [whole], own, seed)

    experts = [own_expert]
    variants = _other_variants(own_rate, has_speed, rates)
    if only_for:
        variants = _variants_in_use(own, variants, only_for)
    for variant in variants:
        progress("Training", len(experts), len(variants) + 1)
        copies = _thinned_copies(whole, own_rate, variant.step_minutes, variant.uses_speed)
        expert, _ = _fit_expert(model, copies, variant, seed)
        experts.append(expert)
    # Scores leave the bias out, since it was chosen on these same labels.
    scores = score_calls(tracks, model.into_hauls(tracks, held_out_odds))
    return replace(model, experts=tuple(experts), scores=scores)


def _model_without_experts(tracks: Tracks) -> TrainedModel:
    tow_rules = TowRules()
    inland_share = np.mean(~is_afloat(tracks)[tracks.label == 1])
    return TrainedModel(
        experts=(),
        recipe=Recipe(fleet_modes(tracks, tow_rules), tow_rules, FeatureRules()),
        families=labelled_families(tracks),
        fishes_inland=bool(inland_share > _INLAND_SHARE),
        stop_limit_hours=stop_limit_hours(tracks, FeatureRules()),
        training=describe_training(tracks),
    )


def _other_variants(own_rate: float, has_speed: bool, rates: Sequence[float]) -> list[Variant]:
    """The kinds of track that need a further expert."""
    if not rates:
        return []
    variants = [Variant(own_rate, False)] if has_speed else []
    for rate in rates:
        if rate > _SLOWER_RATIO * own_rate:
            variants += [Variant(rate, with_speed) for with_speed in sorted({False, has_speed})]
    return variants


def _variants_in_use(own: Variant, others: list[Variant], uses: Sequence[Tracks]) -> list[Variant]:
    nearest = np.concatenate([nearest_variants(tracks, [own, *others]) for tracks in uses])
    return [variant for place, variant in enumerate(others, 1) if place in nearest]


def _thinned_copies(
    whole: _Examples, own_rate: float, rate: float, with_speed: bool
) -> list[_Examples]:
    """Each copy keeps different pings, so that together they make up for their thinness."""
    count = min(round(rate / own_rate), _MOST_THINNED_COPIES)
    copies = []
    for copy in range(count):
        kept = first_in_each_period(whole.tracks, rate, phase=copy / count) | (rate == own_rate)
        thinned = whole.tracks.as_if_only(kept, with_speed)
        copies.append(_Examples(thinned, whole.fold[kept] % _THINNED_FOLDS))
    return copies


def _fit_expert(
    model: TrainedModel, copies: list[_Examples], variant: Variant, seed: int
) -> tuple[Expert, list[Floats]]:
    """The expert, and for each copy the log odds from trees that never saw the ping's fold."""
    usable = [model.possible(copy.tracks) & (copy.tracks.label != UNLABELLED) for copy in copies]
    if not any(rows.any() for rows in usable):
        raise InputError(
            "Too little of the labelled time is at sea to train on. Label whole trips."
        )
    matrices = []
    labels = []
    folds = []
    for copy, rows in zip(copies, usable, strict=True):
        chunks = feature_chunks(copy.tracks, model.recipe, variant.step_minutes, rows)
        matrices += [matrix for _, matrix in chunks]
        labels.append(copy.tracks.label[rows] == 1)
        folds.append(copy.fold[rows])
    trees, held_out = _grow_and_hold_out(
        np.hstack(matrices), np.concatenate(labels), np.concatenate(folds), model.recipe, seed
    )

    odds_by_copy = []
    for rows in usable:
        odds = np.full(len(rows), IMPOSSIBLE)
        odds[rows], held_out = np.split(held_out, [rows.sum()])
        odds_by_copy.append(odds)
    bias = _least_bias(model, [copy.tracks for copy in copies], odds_by_copy)
    return Expert(variant.step_minutes, variant.uses_speed, trees, bias), odds_by_copy


def _grow_and_hold_out(
    features: Matrix, fishing: Flags, fold: Ints, recipe: Recipe, seed: int
) -> tuple[Trees, Floats]:
    """Trees grown on all rows, and each row's log odds from trees grown without its fold."""
    is_speed = np.array(
        ["speed" in name and "spread" not in name for name in feature_names(recipe)]
    )

    def grow(usable: Flags) -> Trees:
        sample, rows = _augmented_sample(features, usable, is_speed, seed)
        return Trees.grow(sample, fishing[rows], seed)

    left_out = [fold == number for number in np.unique(fold) if (fold != number).any()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        trees, *by_fold = pool.map(grow, [np.ones(len(fold), bool), *(~rows for rows in left_out)])
    held_out_odds = np.zeros(len(fold))
    for rows, fold_trees in zip(left_out, by_fold, strict=True):
        held_out_odds[rows] = fold_trees.log_odds(features[:, rows])
    return trees, held_out_odds


def _augmented_sample(
    features: Matrix, usable: Flags, is_speed: Flags, seed: int
) -> tuple[Matrix, Ints]:
    """Rows that pass for other vessels': a little faster or slower, with a few values swapped."""
    random = np.random.default_rng(seed)
    size = _SAMPLED_ROWS
    rows = random.choice(np.flatnonzero(usable), size)
    sample = features[:, rows]
    sample[is_speed] *= np.exp(random.normal(0, _SPEED_JITTER, size)).astype(np.float32)
    swapped = random.random(sample.shape) < _SWAPPED_SHARE
    return np.where(swapped, sample[:, random.permutation(size)], sample), rows


def _least_bias(model: TrainedModel, copies: list[Tracks], odds_by_copy: list[Floats]) -> float:
    """The least shift in log odds that brings the total effort within its standard error.

    Shifting further would only fit the chance errors of a few vessels, and cost accuracy.
    """
    vessels = np.unique(copies[0].vessel)

    def excess_hours(bias: float) -> Floats:
        """For each vessel, the hours called fishing less those labelled so."""
        excess = np.zeros(len(copies[0].names))
        for tracks, odds in zip(copies, odds_by_copy, strict=True):
            wrong = model.into_hauls(tracks, odds + bias).astype(float) - (tracks.label == 1)
            excess += np.bincount(tracks.vessel, tracks.observed_hours * wrong, len(excess))
        return excess[vessels]

    unshifted = excess_hours(0)
    standard_error = unshifted.std() * np.sqrt(len(unshifted))
    direction = -np.sign(unshifted.sum())

    def is_enough(shift: float) -> bool:
        return -direction * excess_hours(direction * shift).sum() <= standard_error

    return float(direction * _BIASES[bisect_left(_BIASES[:-1], True, key=is_enough)])
