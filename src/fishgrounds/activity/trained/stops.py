"""Stops far longer than any that was labelled fishing.

Trees carry what they saw into what they did not. Taught only that the short stops between tows are
fishing, they would call a night at anchor fishing too.
"""

import numpy as np

from fishgrounds.activity.trained.recipe import FeatureRules
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.runs import find_runs, mark_runs, sum_runs
from fishgrounds.tracks.steps import Flags

_MARGIN = 2.0
_SHORTEST_LIMIT_HOURS = 3.0


def stop_limit_hours(tracks: Tracks, rules: FeatureRules) -> float:
    """From the training labels: the length beyond which a stop is not fishing."""
    is_fishing_stop = (tracks.knots < rules.still_knots) & (tracks.label == 1)
    hours = sum_runs(tracks.observed_hours, *find_runs(is_fishing_stop, tracks.observed))
    return max(_MARGIN * float(np.max(hours, initial=0)), _SHORTEST_LIMIT_HOURS)


def in_long_stops(tracks: Tracks, rules: FeatureRules, limit_hours: float) -> Flags:
    """A stop is measured from its first ping, since one sparse ping at rest shows none."""
    first, last = find_runs(tracks.knots < rules.still_knots, tracks.observed)
    is_long = sum_runs(tracks.hours, first + 1, last) > limit_hours
    return mark_runs(first[is_long], last[is_long], len(tracks))
