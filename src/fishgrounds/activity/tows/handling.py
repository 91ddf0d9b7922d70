"""The work around tows: shooting, hauling, and short pauses on the ground."""

import numpy as np

from fishgrounds.activity.tows.rules import TowRules
from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.runs import mark_runs, sum_runs
from fishgrounds.tracks.steps import Flags, Ints


def mark_handling(
    tracks: Tracks, first: Ints, last: Ints, hours: Floats, slow: Flags, rules: TowRules
) -> Flags:
    """The work around the tows from `first` to `last`. Vessels with long tows have more of it."""
    excess_hours = _usual_tow_hours(tracks, first, last, hours, rules) - rules.unhandled_tow_hours
    anchored = tracks.knots < rules.anchored_knots
    allowance_hours = np.clip(rules.handling_share * excess_hours, 0, rules.most_handling_hours)
    handling = _shooting_and_hauling(first, last, allowance_hours, hours, slow, anchored, rules)
    pause_limit_hours = np.minimum(rules.pause_share * excess_hours, rules.longest_pause_hours)
    return handling | _pauses(tracks, first, last, pause_limit_hours, slow, anchored, rules)


def _usual_tow_hours(
    tracks: Tracks, first: Ints, last: Ints, hours: Floats, rules: TowRules
) -> Floats:
    """For each tow, the mean length of its vessel's tows. A long first step is mostly not tow."""
    before_tow_hours = np.maximum(hours[first] - rules.short_step_hours, 0)
    tow_hours = sum_runs(hours, first, last) - before_tow_hours
    vessel = tracks.vessel[first]
    return np.bincount(vessel, tow_hours)[vessel] / np.bincount(vessel)[vessel]


def _pauses(
    tracks: Tracks,
    first: Ints,
    last: Ints,
    limit_hours: Floats,
    slow: Flags,
    anchored: Flags,
    rules: TowRules,
) -> Flags:
    """Time between two tows that is spent neither steaming nor at anchor."""
    start = last[:-1] + 1
    end = first[1:] - 1
    is_unbroken = sum_runs(~tracks.observed | tracks.in_port, start, first[1:]) == 0
    is_short = sum_runs(tracks.hours, start, end) <= limit_hours[1:]
    steams = sum_runs(tracks.hours * ~slow, start, end) > rules.pause_steaming_hours
    anchors = sum_runs(tracks.hours * anchored, start, end) > rules.most_handling_hours
    is_pause = is_unbroken & is_short & ~steams & ~anchors
    return mark_runs(start[is_pause], end[is_pause], len(tracks))


@kernel
def _shooting_and_hauling(
    first: Ints,
    last: Ints,
    allowance_hours: Floats,
    hours: Floats,
    slow: Flags,
    anchored: Flags,
    rules: TowRules,
) -> Flags:
    """Walk outwards from both ends of each tow, and mark all up to the furthest slow ping."""
    handling = np.zeros(len(hours), np.bool_)
    for tow in range(len(first)):
        for ping, direction in ((first[tow] - 1, -1), (last[tow] + 1, 1)):
            unmarked = ping
            spent_hours = 0.0
            fast_hours = 0.0
            stopped_hours = 0.0
            while 0 <= ping < len(hours) and hours[ping] > 0:
                if spent_hours + hours[ping] / 2 >= allowance_hours[tow]:
                    break
                spent_hours += hours[ping]
                fast_hours += 0 if slow[ping] else hours[ping]
                stopped_hours = stopped_hours + hours[ping] if anchored[ping] else 0
                # A burst of speed pays out the warps, and a stop lands the net.
                is_leaving = fast_hours > rules.handling_burst_hours
                if is_leaving or stopped_hours > rules.handling_stop_hours:
                    break
                while slow[ping] and unmarked != ping + direction:
                    handling[unmarked] = True
                    unmarked += direction
                ping += direction
    return handling
