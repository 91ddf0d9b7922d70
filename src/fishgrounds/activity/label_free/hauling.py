"""Pots and dredges. Fishing is the time in which the gear is hauled or dragged."""

import numpy as np

from fishgrounds.activity.label_free.work import Work, lying_still, with_moves
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.runs import find_runs, sum_runs
from fishgrounds.tracks.steps import Flags

_BREAK_HOURS = 1 / 3  # hauling pulls a boat along its string, so a longer stop is a break
# An offshore potter lives on its ground for days, and shoots each string back as it moves on.
_DAY_TRIP_HOURS = 14.0
_LONGEST_MOVE_HOURS = 2.0


def dredging(tracks: Tracks, work: Work) -> Flags:
    return work.slow & ~lying_still(tracks, work, _BREAK_HOURS)


def potting(tracks: Tracks, work: Work) -> Flags:
    # Each ping gets the length of its time out, which a port or a silence ends.
    every_ping = np.ones(len(tracks), bool)
    first, last = find_runs(every_ping, tracks.observed & ~tracks.in_port)
    hours_out = np.repeat(sum_runs(tracks.observed_hours, first, last), last - first + 1)
    move_hours = np.where(hours_out > _DAY_TRIP_HOURS, _LONGEST_MOVE_HOURS, 0)
    hauling = with_moves(tracks, work.slow, work.possible, move_hours)
    return hauling & ~lying_still(tracks, work, _BREAK_HOURS)
