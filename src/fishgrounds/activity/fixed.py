"""The two models with nothing to fit: a speed rule, and the user's own labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fishgrounds.activity.model import Calls
from fishgrounds.activity.possible import on_open_water
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.read import UNLABELLED
from fishgrounds.tracks.steps import Flags


@dataclass(frozen=True)
class TrustLabels:
    def classify(self, tracks: Tracks) -> Calls:
        unlabelled_at_sea = (tracks.label == UNLABELLED) & ~tracks.in_port
        return Calls(fishing=tracks.label == 1, unjudged=unlabelled_at_sea)

    def describe(self) -> dict[str, Any]:
        return {"name": "labels"}


@dataclass(frozen=True)
class SpeedRule:
    """Fishing is any speed from `low` to `high` knots."""

    low: float
    high: float

    def within(self, tracks: Tracks) -> Flags:
        knots = tracks.knots.astype(np.float32)  # as speeds are stored, so the bounds are included
        return (knots >= np.float32(self.low)) & (knots <= np.float32(self.high))

    def classify(self, tracks: Tracks) -> Calls:
        fishing = self.within(tracks) & on_open_water(tracks)
        return Calls(fishing, unjudged=np.zeros(len(tracks), bool))

    def describe(self) -> dict[str, Any]:
        return {"name": f"speed:{self.low:g}-{self.high:g}"}


STUDY_SPEED_RULE = SpeedRule(2.5, 5.5)
"""The rule that the trawl study compares its models with."""
