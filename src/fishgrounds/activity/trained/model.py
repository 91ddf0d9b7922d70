"""Our trained model: trees on windows of the track, with their decisions smoothed into hauls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fishgrounds.activity.fitted import Fitted
from fishgrounds.activity.model import Calls
from fishgrounds.activity.possible import could_fish, is_afloat
from fishgrounds.activity.segments import best_segments
from fishgrounds.activity.trained.features import feature_chunks, feature_names
from fishgrounds.activity.trained.recipe import Recipe
from fishgrounds.activity.trained.stops import in_long_stops
from fishgrounds.activity.trained.trees import Trees
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.motion import ping_minutes, reports_speed
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags, Ints

IMPOSSIBLE = -50.0  # in log odds
_OTHER_KIND_OF_SPEED = 10  # outweighs any difference in ping rate


@dataclass(frozen=True)
class Variant:
    """A kind of track: one ping rate, with or without reported speed."""

    step_minutes: float
    uses_speed: bool


@dataclass(frozen=True)
class Expert(Variant):
    """Trees for one kind of track."""

    trees: Trees
    bias: float
    """Added to the log odds, so that the effort came out right on vessels left out of training."""


@dataclass(frozen=True, kw_only=True, repr=False)
class TrainedModel(Fitted):
    experts: tuple[Expert, ...]
    recipe: Recipe
    fishes_inland: bool
    stop_limit_hours: float | None
    """A longer stop is not fishing. Models of format 1 have no limit."""

    def describe(self) -> dict[str, Any]:
        return {
            "name": "trained auto",
            "features": list(feature_names(self.recipe)),
            "ping_minutes": sorted({float(expert.step_minutes) for expert in self.experts}),
            **super().describe(),
        }

    def classify(self, tracks: Tracks) -> Calls:
        fishing = self.into_hauls(tracks, self.log_odds(tracks))
        return self.for_own_gears(tracks, fishing)

    def probability(self, tracks: Tracks) -> Floats:
        return 1 / (1 + np.exp(-self.log_odds(tracks)))

    def log_odds(self, tracks: Tracks) -> Floats:
        possible = self.possible(tracks)
        if self.stop_limit_hours is not None:
            possible &= ~in_long_stops(tracks, self.recipe.features, self.stop_limit_hours)
        odds = np.full(len(tracks), IMPOSSIBLE)
        nearest = nearest_variants(tracks, self.experts)
        for place in np.unique(nearest):
            expert = self.experts[place]
            chosen = possible & (nearest == place)[tracks.vessel]
            for pings, features in feature_chunks(tracks, self.recipe, expert.step_minutes, chosen):
                odds[pings] = expert.trees.log_odds(features) + expert.bias
        return odds

    def possible(self, tracks: Tracks) -> Flags:
        return could_fish(tracks) & (self.fishes_inland | is_afloat(tracks))

    def into_hauls(self, tracks: Tracks, log_odds: Floats) -> Flags:
        """Smooth the pings' log odds into unbroken stretches of fishing."""
        rules = self.recipe.features
        cost = rules.switch_cost * rules.switch_hours / np.maximum(tracks.hours, rules.switch_hours)
        return best_segments(log_odds, cost * tracks.observed)


def nearest_variants(tracks: Tracks, variants: Sequence[Variant]) -> Ints:
    """For each vessel, the place of the variant whose ping rate is nearest its own."""
    minutes = ping_minutes(tracks, ~tracks.in_port)
    has_speed = reports_speed(tracks)
    distances = [
        np.abs(np.log(minutes / variant.step_minutes))
        + _OTHER_KIND_OF_SPEED * (variant.uses_speed != has_speed)
        for variant in variants
    ]
    return np.argmin(distances, axis=0)
