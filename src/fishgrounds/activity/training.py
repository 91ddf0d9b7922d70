"""Fitting our model to labelled tracks."""

import os
from bisect import bisect_left
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from fishgrounds.activity.auto import AutoTrawl
from fishgrounds.activity.features import FEATURES, Matrix, feature_chunks
from fishgrounds.activity.folds import (
    assign_folds,
    check_labels,
    first_in_each,
    labelled_vessels,
    subset,
)
from fishgrounds.activity.model import INLAND_KM
from fishgrounds.activity.scores import score_calls
from fishgrounds.activity.trained import IMPOSSIBLE, Expert, TrainedModel, into_hauls, ping_rates
from fishgrounds.activity.trees import Trees
from fishgrounds.errors import InputError
from fishgrounds.geo.sphere import Floats
from fishgrounds.progress import Progress, silent
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.read import UNLABELLED
from fishgrounds.tracks.steps import Flags, Ints

RATES_MINUTES = (3, 10, 30, 60, 120)
_ROWS = 12_000  # neighbouring pings repeat one another, so more only costs time
_SPEED_JITTER, _SWAPPED_SHARE = 0.1, 0.04
_IS_SPEED = np.array(["speed" in name and "spread" not in name for name in FEATURES])
_PHASES = 4
_THINNED_FOLDS = 3
_MOST_BIAS = 1.5


def train_model(
    tracks: Tracks,
    rates: Sequence[float] = RATES_MINUTES,
    seed: int = 0,
    progress: Progress = silent,
) -> TrainedModel:
    """Fit an expert at the labels' own ping rate, and one at each slower of `rates` on thinned copies.

    With `rates=()` training is quick, and the model suits only tracks like these.
    """
    check_labels(tracks)
    vessels = labelled_vessels(tracks)
    if len(vessels) < np.count_nonzero(np.diff(tracks.starts)):
        tracks = subset(tracks, np.isin(tracks.vessel, vessels))
    training = describe_training(tracks)
    own_rate, own_speed = training["ping_minutes"], bool(ping_rates(tracks)[1].any())
    model = TrainedModel(
        experts=(),
        fleet=AutoTrawl.adapted_to(tracks).fleet,
        gears=tuple(np.unique(tracks.gear[tracks.label != UNLABELLED]).tolist()),
        fishes_inland=bool(np.mean(tracks.coast_km[tracks.label == 1] < -INLAND_KM) > 0.01),
        training=training,
    )
    if not (model.possible(tracks) & (tracks.label == 1)).any():
        raise InputError(
            "All the labelled fishing lies in port. Check the labels' times and time zone."
        )
    fold = assign_folds(tracks)
    expert, (calls,) = _fit_expert(model, [(tracks, fold)], own_rate, own_speed, seed)
    experts = [expert]
    others = [
        (rate, with_speed)
        for rate in (
            (own_rate, *(rate for rate in rates if rate > 1.5 * own_rate)) if rates else ()
        )
        for with_speed in {own_speed, False}
        if (rate, with_speed) != (own_rate, own_speed)
    ]
    for done, (rate, with_speed) in enumerate(others, 1):
        progress("Training", done, len(others) + 1)
        phases = min(round(rate / own_rate), _PHASES)
        kept = [
            first_in_each(tracks, rate, phase / phases) | (rate == own_rate)
            for phase in range(phases)
        ]
        copies = [(subset(tracks, rows, with_speed), fold[rows] % _THINNED_FOLDS) for rows in kept]
        experts.append(_fit_expert(model, copies, rate, with_speed, seed)[0])
    return replace(model, experts=tuple(experts), scores=score_calls(tracks, calls))


def describe_training(tracks: Tracks) -> dict[str, Any]:
    vessels = labelled_vessels(tracks)
    return {
        "vessels": len(vessels),
        "labelled_pings": int((tracks.label != UNLABELLED).sum()),
        "fishing_pings": int((tracks.label == 1).sum()),
        "ping_minutes": float(f"{np.median(ping_rates(tracks)[0][vessels]):.2g}"),
    }


def _fit_expert(
    model: TrainedModel,
    copies: list[tuple[Tracks, Ints]],
    minutes: float,
    uses_speed: bool,
    seed: int,
) -> tuple[Expert, list[Flags]]:
    """The expert, and for each copy of the tracks the calls of trees that never saw the ping's fold."""
    chosen = [model.possible(tracks) & (tracks.label != UNLABELLED) for tracks, _ in copies]
    matrices = [
        matrix
        for (tracks, _), rows in zip(copies, chosen, strict=True)
        for _, matrix in feature_chunks(tracks, AutoTrawl(model.fleet), minutes, rows)
    ]
    if not matrices:
        raise InputError(
            "Too little of the labelled time is at sea to train on. Label whole trips."
        )
    features = np.hstack(matrices)
    fishing = np.concatenate(
        [tracks.label[rows] == 1 for (tracks, _), rows in zip(copies, chosen, strict=True)]
    )
    fold = np.concatenate([fold[rows] for (_, fold), rows in zip(copies, chosen, strict=True)])
    folds = [fold == number for number in np.unique(fold) if (fold != number).any()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        usable = [np.ones(len(fold), bool), *(~left_out for left_out in folds)]
        trees, *others = pool.map(lambda rows: _grow(features, fishing, rows, seed), usable)
    held_out = np.zeros(len(fold))
    for left_out, unseeing in zip(folds, others, strict=True):
        held_out[left_out] = unseeing.log_odds(features[:, left_out])
    pairs = []
    for (tracks, _), rows in zip(copies, chosen, strict=True):
        odds = np.full(len(tracks), IMPOSSIBLE)
        odds[rows], held_out = np.split(held_out, [rows.sum()])
        pairs.append((tracks, odds))
    expert = Expert(minutes, uses_speed, trees, _unbiased(pairs))
    # Scores leave the bias out, since it was chosen on these same labels.
    return expert, [into_hauls(tracks, values) for tracks, values in pairs]


def _grow(features: Matrix, fishing: Flags, usable: Flags, seed: int) -> Trees:
    """Grow on rows disguised as other vessels': a little faster or slower, and with a few features from elsewhere."""
    random = np.random.default_rng(seed)
    rows = random.choice(np.flatnonzero(usable), _ROWS)
    sample = features[:, rows]
    sample[_IS_SPEED] *= np.exp(random.normal(0, _SPEED_JITTER, _ROWS)).astype(np.float32)
    swapped = random.random(sample.shape) < _SWAPPED_SHARE
    return Trees.grow(
        np.where(swapped, sample[:, random.permutation(_ROWS)], sample), fishing[rows], seed
    )


def _unbiased(pairs: list[tuple[Tracks, Floats]]) -> float:
    """The least shift in log odds that leaves the effort total right to within its standard error across vessels.

    Shifting any further would only fit the chance errors of a few vessels, and cost accuracy on the rest.
    """

    vessels = np.flatnonzero(np.diff(pairs[0][0].starts))

    def excess_hours(bias: float) -> Floats:
        wrong = (
            (t, t.hours * t.observed * (into_hauls(t, odds + bias) * 1.0 - (t.label == 1)))
            for t, odds in pairs
        )
        return np.sum([np.bincount(t.vessel, hours, len(t.names)) for t, hours in wrong], axis=0)[
            vessels
        ]

    excess = excess_hours(0)
    way, tolerance = -np.sign(excess.sum()), excess.std() * np.sqrt(len(excess))
    shifts = np.linspace(0, _MOST_BIAS, 31)
    enough = bisect_left(
        shifts[:-1], True, key=lambda shift: -way * excess_hours(way * shift).sum() <= tolerance
    )
    return float(way * shifts[enough])
