"""What a model makes of each ping, and how likely it is to be wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from fishgrounds.activity.label_free.model import LabelFree
from fishgrounds.activity.label_free.work import find_work
from fishgrounds.activity.model import Calls
from fishgrounds.activity.trained.training import RATES_MINUTES, train_model
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags

_EVEN_CHANCE = 0.5


@dataclass(frozen=True)
class Guess:
    fishing: Flags
    """What the page fills in. It makes a guess even where `effort` would not judge."""
    unjudged: Flags
    doubt: Floats
    """From 0 to 1: how far the evidence at the ping is from the guess."""
    hours: float
    """The fleet's fishing hours, as `effort` counts them with this model."""
    scores: dict[str, Any] | None = None
    """On vessels left out of training. Empty if only one has labels, and None without training."""

    @classmethod
    def without_labels(cls, tracks: Tracks) -> Self:
        calls = LabelFree().classify(tracks)
        assert calls.odds is not None
        chance = 0.5 + 0.5 * np.tanh(calls.odds / 2)  # the logistic curve, without overflow
        return cls._from(tracks, calls, find_work(tracks, calls.unjudged).slow, chance)

    @classmethod
    def from_labels(cls, tracks: Tracks, rates: Sequence[float] = RATES_MINUTES) -> Self:
        """By default, with the very model that `activity train` makes of these labels."""
        model = train_model(tracks, rates)
        chance = model.probability(tracks)
        guess = cls._from(tracks, model.classify(tracks), chance > _EVEN_CHANCE, chance)
        has_other_vessels = model.training["vessels"] > 1
        return replace(guess, scores=model.scores if has_other_vessels else {})

    @classmethod
    def _from(cls, tracks: Tracks, calls: Calls, fallback: Flags, chance: Floats) -> Self:
        """`fallback` is the guess where the model does not judge, and `chance` that of fishing."""
        fishing = np.where(calls.unjudged, fallback, calls.fishing)
        doubt = np.where(calls.unjudged, _EVEN_CHANCE, np.abs(fishing - chance))
        hours = float(tracks.observed_hours[calls.fishing].sum())
        return cls(fishing, calls.unjudged, doubt, hours)
