"""From a vessel's speeds to its tows."""

from dataclasses import dataclass

import numpy as np

from fishgrounds.activity.segments import best_segments
from fishgrounds.activity.tows.evidence import weigh_speeds
from fishgrounds.activity.tows.handling import mark_handling
from fishgrounds.activity.tows.rules import TowRules
from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.runs import find_runs, mark_runs, sum_runs
from fishgrounds.tracks.steps import Flags, Ints, km_between

_RULED_OUT = -100.0  # in log odds
_INSTANT_HOURS = 1e-9


@dataclass(frozen=True)
class Tows:
    """Each array has one value for each ping."""

    towing: Flags
    in_haul: Flags
    """Towing, with the shooting, hauling and short pauses around it."""
    slow: Flags
    """Nearer to towing speed than to steaming."""
    odds: Floats
    """The log odds of towing, from this ping's speed alone."""


def find_tows(tracks: Tracks, eligible: Flags, priors: Floats, rules: TowRules) -> Tows:
    """Tows among the eligible pings. `priors` is one row of modes, or a row for each vessel."""
    priors = np.broadcast_to(priors, (len(tracks.names), priors.shape[-1])).copy()
    odds, slow = weigh_speeds(tracks, eligible, priors, rules)
    on_passage = _slow_departures(
        *tracks.trip_ends,
        tracks.lon,
        tracks.lat,
        tracks.km,
        tracks.hours,
        tracks.implied,
        slow | ~eligible,
        rules,
    )

    # Pings within `evidence_hours` share the weight of one. Over a longer step, a change of
    # activity is no surprise, so it costs less.
    relative_step = np.maximum(tracks.hours, _INSTANT_HOURS) * (1 / rules.evidence_hours)
    weight = np.where(tracks.observed, np.minimum(relative_step, 1), rules.weight_after_silence)
    evidence = np.where(eligible & ~on_passage, odds * weight, _RULED_OUT)
    switch_cost = rules.switch_cost * tracks.observed / np.maximum(relative_step, 1)
    first, last = find_runs(best_segments(evidence, switch_cost), tracks.observed)

    hours = tracks.observed_hours * eligible
    is_lasting = sum_runs(hours, first, last) >= rules.shortest_tow_hours
    first = first[is_lasting]
    last = last[is_lasting]
    towing = mark_runs(first, last, len(tracks))
    handling = mark_handling(tracks, first, last, hours, slow, rules)
    return Tows(towing=towing, in_haul=towing | handling, slow=slow, odds=odds)


@kernel
def _slow_departures(
    first: Ints,
    last: Ints,
    lon: Floats,
    lat: Floats,
    km: Floats,
    hours: Floats,
    implied: Floats,
    slow: Flags,
    rules: TowRules,
) -> Flags:
    """Some skippers go out at towing speed: straight from port, until they stop to shoot."""
    on_passage = np.zeros(len(km), np.bool_)
    for trip in range(len(first)):
        ping = first[trip]
        sailed_km = 0.0
        while ping <= last[trip] and 0 < hours[ping] < rules.short_step_hours and slow[ping]:
            sailed_km += km[ping]
            if implied[ping] < rules.stopped_knots and sailed_km > rules.passage_km:
                direct_km = km_between(lon, lat, first[trip] - 1, ping)
                on_passage[first[trip] : ping] = direct_km > rules.passage_straightness * sailed_km
                break
            ping += 1
    return on_passage
