"""`auto`: trawling recognised without labels, from each vessel's own towing and steaming speeds."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fishgrounds.activity.hauls import best_segments
from fishgrounds.activity.model import Calls, on_open_water
from fishgrounds.activity.modes import (
    STEAM,
    STEAM_SPREAD,
    STILL_KNOTS,
    TOW,
    TOW_SPREAD,
    bell,
    fit_modes,
    fleet_modes,
    manoeuvring,
)
from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.gears import OTHER, TRAWL, UNNAMED
from fishgrounds.tracks.prepare import Tracks, hours_by_gear_and_speed
from fishgrounds.tracks.runs import find_runs, mark_runs, sum_runs
from fishgrounds.tracks.steps import (
    MS_PER_HOUR,
    SPEED_BIN_KNOTS,
    SPEED_BINS,
    Flags,
    Ints,
    km_between,
    speed_bins,
)

_SPELL_HOURS, _SPELL_PINGS = (
    48,
    150,
)  # towing speed changes with the target and the tide, so it is fitted this often
_EVIDENCE_HOURS = 1 / 6  # speeds closer together than this repeat one another
_SHORT_STEP_HOURS, _DOUBLING_HOURS = 0.3, 1.5
_DOUBT, _SWITCH_COST = (
    0.25,
    1.0,
)  # in log odds: against towing at each ping, and against each change
_FASTEST_BURST_KNOTS = 6.0
_SHORTEST_TOW_HOURS = 0.55
_HANDLING_SHARE, _UNHANDLED_HOURS, _MOST_HANDLING_HOURS = 0.4, 1.5, 1.0
_LONGEST_PAUSE_HOURS, _ANCHORED_KNOTS = 4.0, 0.25
_PASSAGE_STRAIGHTNESS, _STOPPED_KNOTS = 0.95, 1.5
_LEAST_TOWED_SHARE, _HOURS_TO_JUDGE = 0.4, 2.0


class Hauls(NamedTuple):
    """Per ping."""

    fishing: Flags
    """Shooting, towing and hauling."""
    towing: Flags
    slow: Flags
    """Nearer to towing speed than to steaming."""
    odds: Floats
    """The log odds of towing, from this ping's speed alone."""


@dataclass(frozen=True)
class AutoTrawl:
    fleet: Floats
    """The fleet's row of modes."""
    trusts_gear: bool = True
    """Otherwise every vessel is taken for a trawler, whatever its gear is called and however it moves."""

    @classmethod
    def adapted(cls, speed_hours: Floats, trusts_gear: bool = True) -> Self:
        """`speed_hours` has a row of hours by speed for each kind of gear."""
        return cls(
            fleet_modes(speed_hours[: OTHER if trusts_gear else None].sum(axis=0)), trusts_gear
        )

    @classmethod
    def adapted_to(cls, tracks: Tracks) -> Self:
        return cls.adapted(hours_by_gear_and_speed(tracks))

    def describe(self) -> dict[str, Any]:
        return {
            "name": "auto" if self.trusts_gear else "trawl",
            "towing_knots": round(float(self.fleet[TOW]), 1),
            "steaming_knots": round(float(self.fleet[STEAM]), 1),
        }

    def classify(self, tracks: Tracks) -> Calls:
        kind = tracks.gear if self.trusts_gear else np.full(len(tracks), TRAWL)
        eligible = on_open_water(tracks) & (kind != OTHER)
        fishing, towing, slow, _ = self.find_hauls(tracks, eligible)
        unlike = self._unlike_trawlers(tracks, towing, slow)[tracks.vessel]
        unjudged = ((kind == OTHER) | ((kind == UNNAMED) & unlike)) & ~tracks.in_port
        return Calls(fishing & ~unjudged, unjudged)

    def find_hauls(self, tracks: Tracks, eligible: Flags) -> Hauls:
        hours = tracks.hours * (tracks.observed & eligible)
        bins = speed_bins(_steadiest_knots(tracks))
        spell_starts = _spells(tracks.starts, tracks.time)
        owner = tracks.vessel[spell_starts[:-1]]
        vessels = fit_modes(
            _hours_by_speed(tracks.starts, bins, hours), np.tile(self.fleet, (len(tracks.names), 1))
        )
        modes = fit_modes(_hours_by_speed(spell_starts, bins, hours), vessels[owner])
        odds, slow = _weigh(spell_starts, modes, bins, speed_bins(tracks.knots), eligible)
        # A tow doubles back within hours, so two positions that far apart understate its speed.
        doubles_back = (
            np.isnan(tracks.speed)
            & (tracks.hours > _DOUBLING_HOURS)
            & slow
            & (tracks.implied > STILL_KNOTS)
        )
        odds[doubles_back] = np.maximum(odds[doubles_back], _DOUBT)
        route = tracks.lon, tracks.lat, tracks.km, tracks.hours, tracks.implied
        passage = _slow_passages(*tracks.trip_ends, *route, slow | ~eligible)
        pings_worth = np.maximum(tracks.hours, 1e-9) * (1 / _EVIDENCE_HOURS)
        evidence = odds * np.where(tracks.observed, np.minimum(pings_worth, 1), 0.1)
        evidence[passage | ~eligible] = -100
        cost = (
            _SWITCH_COST * tracks.observed / np.maximum(pings_worth, 1)
        )  # over a long step, a change is no surprise
        first, last = find_runs(best_segments(evidence, cost), tracks.observed)
        tow_hours = sum_runs(hours, first, last)
        lasting = tow_hours >= _SHORTEST_TOW_HOURS
        first, last, tow_hours = first[lasting], last[lasting], tow_hours[lasting]
        towing = mark_runs(first, last, len(tracks))
        owner = tracks.vessel[first]
        usual_hours = (
            np.bincount(owner, tow_hours - np.maximum(hours[first] - _SHORT_STEP_HOURS, 0))[owner]
            / np.bincount(owner)[owner]
        )
        handling_hours = np.clip(
            _HANDLING_SHARE * (usual_hours - _UNHANDLED_HOURS), 0, _MOST_HANDLING_HOURS
        )
        fishing = _with_handling(
            towing, first, last, handling_hours, hours, slow, tracks.knots < _ANCHORED_KNOTS
        )
        return Hauls(fishing | _pauses(tracks, first, last, usual_hours, slow), towing, slow, odds)

    def _unlike_trawlers(self, tracks: Tracks, towing: Flags, slow: Flags) -> Flags:
        """Per vessel. A trawler that is moving, but not steaming, is mostly towing."""
        hours, vessels = tracks.hours * tracks.observed, (tracks.starts[:-1], tracks.starts[1:] - 1)
        working = sum_runs(hours * (towing | slow & (tracks.knots >= STILL_KNOTS)), *vessels)
        towed = sum_runs(hours * towing, *vessels)
        return (working >= _HOURS_TO_JUDGE) & (towed < _LEAST_TOWED_SHARE * working)


def _steadiest_knots(tracks: Tracks) -> Floats:
    """Over a short step, positions give a steadier speed than the log does. A long one cuts the track's corners."""
    is_stale = (tracks.km == 0) & (
        tracks.speed > _STOPPED_KNOTS
    )  # some terminals repeat their last fix
    is_short = tracks.observed & (tracks.hours < _SHORT_STEP_HOURS)
    return np.where(
        is_short & ~is_stale & ~(np.roll(is_stale & is_short, 1)), tracks.implied, tracks.knots
    )


def _pauses(tracks: Tracks, first: Ints, last: Ints, usual_hours: Floats, slow: Flags) -> Flags:
    """Time spent working between two tows of a vessel that makes long ones, neither steaming nor at anchor."""
    between = last[:-1] + 1, first[1:] - 1
    hours = sum_runs(tracks.hours, *between)
    steaming, still = (
        sum_runs(tracks.hours * ~slow, *between),
        sum_runs(tracks.hours * (tracks.knots < _ANCHORED_KNOTS), *between),
    )
    limit = np.minimum(2 * (usual_hours[1:] - _UNHANDLED_HOURS), _LONGEST_PAUSE_HOURS)
    unbroken = sum_runs(~tracks.observed | tracks.in_port, between[0], first[1:]) == 0
    pause = (
        unbroken
        & (hours <= limit)
        & (steaming <= 2 * _EVIDENCE_HOURS)
        & (still <= _MOST_HANDLING_HOURS)
    )
    return mark_runs(between[0][pause], between[1][pause], len(tracks))


@kernel
def _spells(starts: Ints, time: Ints) -> Ints:
    """The first ping of each spell, and then the number of pings. A short remainder joins the spell before it."""
    firsts = np.empty(len(starts) + len(time) // _SPELL_PINGS, np.int64)
    count = 0
    for vessel in range(len(starts) - 1):
        for ping in range(starts[vessel], starts[vessel + 1]):
            opened = firsts[count - 1]
            if ping == starts[vessel] or (
                min(ping - opened, starts[vessel + 1] - ping) >= _SPELL_PINGS
                and min(time[ping] - time[opened], time[starts[vessel + 1] - 1] - time[ping])
                >= _SPELL_HOURS * MS_PER_HOUR
            ):
                firsts[count] = ping
                count += 1
    firsts[count] = len(time)
    return firsts[: count + 1]


@kernel
def _hours_by_speed(starts: Ints, bins: NDArray[np.uint8], hours: Floats) -> Floats:
    table = np.zeros((len(starts) - 1, SPEED_BINS))
    for group in range(len(table)):
        for ping in range(starts[group], starts[group + 1]):
            table[group, bins[ping]] += hours[ping]
    return table


@kernel
def _weigh(
    starts: Ints,
    modes: Floats,
    bins: NDArray[np.uint8],
    reported_bins: NDArray[np.uint8],
    eligible: Flags,
) -> tuple[Floats, Flags]:
    """Each ping's log odds of towing, and whether it is nearer to towing speed than to steaming."""
    evidence, slow = np.full(len(bins), -4.0), np.zeros(len(bins), np.bool_)
    odds = np.empty(SPEED_BINS)
    for spell in range(len(modes)):
        mode = modes[spell]
        for place in range(SPEED_BINS):
            knots = place * SPEED_BIN_KNOTS
            tow = 0.9 * bell(knots, mode[TOW], mode[TOW_SPREAD]) + 0.1 * bell(
                knots, mode[TOW], 1 + mode[TOW_SPREAD]
            )
            other = 0.6 * manoeuvring(knots) + 0.4 * bell(knots, mode[STEAM], mode[STEAM_SPREAD])
            is_possible = STILL_KNOTS * 2 <= knots <= max(mode[TOW] + 1, _FASTEST_BURST_KNOTS)
            odds[place] = min(
                max(np.log(tow / other) - _DOUBT, -4.0), np.inf if is_possible else -1.0
            )
        midway = (mode[TOW] + mode[STEAM]) / 2 / SPEED_BIN_KNOTS
        for ping in range(starts[spell], starts[spell + 1]):
            if eligible[ping]:
                evidence[ping] = (odds[bins[ping]] + odds[reported_bins[ping]]) / 2
                slow[ping] = bins[ping] < midway
    return evidence, slow


@kernel
def _slow_passages(
    first: Ints,
    last: Ints,
    lon: Floats,
    lat: Floats,
    km: Floats,
    hours: Floats,
    implied: Floats,
    slow: Flags,
) -> Flags:
    """Some skippers go out at towing speed: straight from port, never faster, until they stop to shoot."""
    passage = np.zeros(len(km), np.bool_)
    for trip in range(len(first)):
        ping, sailed = first[trip], 0.0
        while ping <= last[trip] and 0 < hours[ping] < _SHORT_STEP_HOURS and slow[ping]:
            sailed += km[ping]
            if implied[ping] < _STOPPED_KNOTS and sailed > 3:
                passage[first[trip] : ping] = (
                    km_between(lon, lat, first[trip] - 1, ping) > _PASSAGE_STRAIGHTNESS * sailed
                )
                break
            ping += 1
    return passage


@kernel
def _with_handling(
    towing: Flags,
    first: Ints,
    last: Ints,
    allowance: Floats,
    hours: Floats,
    slow: Flags,
    still: Flags,
) -> Flags:
    """Add the shooting and hauling on either side of each tow, which take longer the longer it is."""
    fishing = towing.copy()
    for tow in range(len(first)):
        for ping, way in ((first[tow] - 1, -1), (last[tow] + 1, 1)):
            spent, fast, stopped, reached = 0.0, 0.0, 0.0, ping
            while (
                0 <= ping < len(hours)
                and hours[ping] > 0
                and spent + hours[ping] / 2 < allowance[tow]
            ):
                spent += hours[ping]
                fast += 0 if slow[ping] else hours[ping]
                stopped = stopped + hours[ping] if still[ping] else 0
                # A burst of speed pays out the warps, and a stop lands the net. More is leaving, or anchoring.
                if fast > _EVIDENCE_HOURS or stopped > 1.5 * _EVIDENCE_HOURS:
                    break
                ping += way
                while slow[ping - way] and reached != ping:
                    fishing[reached] = True
                    reached += way
    return fishing
