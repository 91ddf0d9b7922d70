"""Trawling recognised without labels, from each vessel's own towing and steaming speeds."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from fishgrounds.activity.model import Calls
from fishgrounds.activity.possible import on_open_water
from fishgrounds.activity.tows.finder import Tows, find_tows
from fishgrounds.activity.tows.fleet import MAY_TRAWL, fleet_modes
from fishgrounds.activity.tows.rules import TowRules
from fishgrounds.activity.tows.speeds import STEAM, TOW
from fishgrounds.geo.sphere import Floats
from fishgrounds.notes import Note, detail
from fishgrounds.tracks.gear_table import Family
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags
from fishgrounds.tracks.survey import hours_by_family_and_speed

RULES = TowRules()
_LEAST_TOWED_SHARE = 0.4
_HOURS_TO_JUDGE = 2.0


@dataclass(frozen=True)
class AutoTrawl:
    fleet: Floats
    """The fleet's row of modes."""
    trusts_gear: bool = True
    """Otherwise every vessel is taken for a trawler, whatever its gear and however it moves."""

    @classmethod
    def adapted(cls, speed_hours: Floats, trusts_gear: bool = True) -> Self:
        """`speed_hours` has a row of hours by speed for each family."""
        trawlers = speed_hours[MAY_TRAWL] if trusts_gear else speed_hours
        return cls(fleet_modes(trawlers.sum(axis=0), RULES), trusts_gear)

    @classmethod
    def adapted_to(cls, tracks: Tracks) -> Self:
        return cls.adapted(hours_by_family_and_speed(tracks))

    def describe(self) -> dict[str, Any]:
        return {
            "name": "auto" if self.trusts_gear else "trawl",
            "towing_knots": round(float(self.fleet[TOW]), 1),
            "steaming_knots": round(float(self.fleet[STEAM]), 1),
        }

    @property
    def method_notes(self) -> tuple[Note, ...]:
        note = detail(
            "Trawling was recognised without labels, from each vessel's own speeds. The fleet "
            "tows at about {towing_knots} kn and steams at about {steaming_knots} kn.",
            **self.describe(),
        )
        return (note,)

    def classify(self, tracks: Tracks) -> Calls:
        family = tracks.family if self.trusts_gear else np.full(len(tracks), np.int8(Family.TRAWL))
        may_trawl = np.isin(family, MAY_TRAWL)
        tows = self.find_tows(tracks, on_open_water(tracks) & may_trawl)
        unlike = _unlike_trawlers(tracks, tows)[tracks.vessel]
        is_trawl = (family == Family.TRAWL) | (may_trawl & ~unlike)
        unjudged = ~is_trawl & ~tracks.in_port
        judged_as = np.where(is_trawl, np.int8(Family.TRAWL), family)
        return Calls(tows.in_haul & ~unjudged, unjudged, judged_as, tows.towing & ~unjudged)

    def find_tows(self, tracks: Tracks, eligible: Flags) -> Tows:
        return find_tows(tracks, eligible, self.fleet, RULES)


def _unlike_trawlers(tracks: Tracks, tows: Tows) -> Flags:
    """For each vessel. A trawler that is moving, but not steaming, is mostly towing."""
    moves_slowly = tows.slow & (tracks.knots >= RULES.still_knots)
    working_hours = tracks.sum_by_vessel(tracks.observed_hours * (tows.towing | moves_slowly))
    towed_hours = tracks.sum_by_vessel(tracks.observed_hours * tows.towing)
    return (working_hours >= _HOURS_TO_JUDGE) & (towed_hours < _LEAST_TOWED_SHARE * working_hours)
