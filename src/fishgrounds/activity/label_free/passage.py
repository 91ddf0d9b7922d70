"""Slow passages, which have the speed of fishing and none of its turns."""

import numpy as np

from fishgrounds.tracks.headway import measure_headway
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.runs import find_runs, sum_runs
from fishgrounds.tracks.steps import MS_PER_HOUR, Flags

# No gear is worked for so long on one heading. A tug, or a vessel with its head to a storm, is.
_PASSAGE_HOURS = 12.0
_STRAIGHTNESS = 0.98
_UNDER_WAY_KNOTS = 1.0  # slower, it may be drifting with its gear
_LONGEST_STEP_HOURS = 2.5  # longer steps hide the turns
_ROUNDING_HOURS = 1e-3


def slow_passages(tracks: Tracks, slow: Flags) -> Flags:
    """Those of the slow pings that lie within half a day of going straight on."""
    first, last = find_runs(slow, tracks.observed)
    run_hours = sum_runs(tracks.hours, first + 1, last)
    sparse_hours = sum_runs(tracks.hours * (tracks.hours > _LONGEST_STEP_HOURS), first + 1, last)
    is_long = (run_hours >= _PASSAGE_HOURS) & (2 * sparse_hours < run_hours)
    on_passage = np.zeros(len(tracks), bool)
    if not is_long.any():
        return on_passage
    first = first[is_long]
    last = last[is_long]
    headway = measure_headway(tracks, first, last, _PASSAGE_HOURS)
    is_middle = (
        (headway.hours > _PASSAGE_HOURS - _ROUNDING_HOURS)
        & (headway.straightness > _STRAIGHTNESS)
        & (headway.knots > _UNDER_WAY_KNOTS)
    )
    # Each run of such middles stands for a passage that is half a window longer at both ends.
    reach_ms = (_PASSAGE_HOURS / 2 + 1) * MS_PER_HOUR  # windows lie an hour apart
    for start, end in zip(*find_runs(is_middle, tracks.observed), strict=True):
        run = np.searchsorted(first, start, "right") - 1
        pings = slice(first[run], last[run] + 1)
        time = tracks.time[pings]
        is_near = (time >= tracks.time[start] - reach_ms) & (time <= tracks.time[end] + reach_ms)
        on_passage[pings] |= is_near
    return on_passage
