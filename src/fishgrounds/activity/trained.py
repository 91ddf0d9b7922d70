"""Our trained model: trees on windows of the track, with decisions smoothed into hauls."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fishgrounds.activity.auto import AutoTrawl
from fishgrounds.activity.features import FEATURES, feature_chunks
from fishgrounds.activity.hauls import best_segments
from fishgrounds.activity.model import INLAND_KM, Calls, could_fish
from fishgrounds.activity.trees import Trees
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.gears import UNNAMED
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.runs import sum_runs
from fishgrounds.tracks.steps import Flags

IMPOSSIBLE = -50.0
_SWITCH_COST, _SWITCH_HOURS = 1.0, 0.05


@dataclass(frozen=True)
class Expert:
    """Trees for one ping rate, with or without reported speed."""

    step_minutes: float
    uses_speed: bool
    trees: Trees
    bias: float
    """Added to the log odds, so that on vessels left out of training the total effort came out right."""


@dataclass(frozen=True)
class TrainedModel:
    experts: tuple[Expert, ...]
    fleet: Floats
    """The training fleet's row of modes, from which each vessel's own are found."""
    gears: tuple[int, ...]
    fishes_inland: bool
    training: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)
    """On vessels left out of training; or on other days, where there was only one vessel."""

    def describe(self) -> dict[str, Any]:
        rates = sorted({float(expert.step_minutes) for expert in self.experts})
        details = {
            "features": list(FEATURES),
            "ping_minutes": rates,
            "training": self.training,
            "scores": self.scores,
        }
        return {"name": "trained auto", **details}

    def log_odds(self, tracks: Tracks) -> Floats:
        """Each vessel goes to the expert whose ping rate is nearest its own."""
        minutes, has_speed = ping_rates(tracks)
        distance = [
            np.abs(np.log(minutes / expert.step_minutes)) + 10 * (expert.uses_speed != has_speed)
            for expert in self.experts
        ]
        choice = np.argmin(distance, axis=0)
        possible, odds = self.possible(tracks), np.full(len(tracks), IMPOSSIBLE)
        for place in np.unique(choice):
            expert, chosen = self.experts[place], possible & (choice == place)[tracks.vessel]
            for pings, features in feature_chunks(
                tracks, AutoTrawl(self.fleet), expert.step_minutes, chosen
            ):
                odds[pings] = expert.trees.log_odds(features) + expert.bias
        return odds

    def probability(self, tracks: Tracks) -> Floats:
        return 1 / (1 + np.exp(-self.log_odds(tracks)))

    def classify(self, tracks: Tracks) -> Calls:
        is_foreign = (
            ~np.isin(tracks.gear, (UNNAMED, *self.gears))
            & ~tracks.in_port
            & (UNNAMED not in self.gears)
        )
        return Calls(into_hauls(tracks, self.log_odds(tracks)) & ~is_foreign, is_foreign)

    def possible(self, tracks: Tracks) -> Flags:
        return could_fish(tracks) & (self.fishes_inland | (tracks.coast_km > -INLAND_KM))


def into_hauls(tracks: Tracks, log_odds: Floats) -> Flags:
    cost = _SWITCH_COST * _SWITCH_HOURS / np.maximum(tracks.hours, _SWITCH_HOURS)
    return best_segments(log_odds, cost * tracks.observed)


def ping_rates(tracks: Tracks) -> tuple[Floats, Flags]:
    """Per vessel: the geometric mean of the minutes between its pings at sea, and whether it reports speed."""
    vessels, at_sea = (tracks.starts[:-1], tracks.starts[1:] - 1), tracks.observed & ~tracks.in_port
    logs = np.log(
        (60 * tracks.hours).astype(np.float32), where=at_sea, out=np.zeros(len(tracks), np.float32)
    )
    minutes = np.exp(sum_runs(logs, *vessels) / np.maximum(sum_runs(at_sea, *vessels), 1))
    return minutes, 2 * sum_runs(~np.isnan(tracks.speed), *vessels) > np.diff(tracks.starts)
