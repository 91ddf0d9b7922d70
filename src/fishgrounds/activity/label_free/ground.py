"""Nets, and Danish and Scottish seines. Fishing is the whole stay on the ground.

These gears are shot at nearly steaming speed, so the moves between hauls count too.
"""

from fishgrounds.activity.label_free.work import Work, lying_still, with_moves
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags

_LONGEST_MOVE_HOURS = 4.0
LONGEST_WAIT_HOURS = 14.0  # a vessel lies by its gear for a night; longer is rest or shelter


def on_the_ground(tracks: Tracks, work: Work) -> Flags:
    stay = with_moves(tracks, work.slow, work.possible, _LONGEST_MOVE_HOURS)
    return stay & ~lying_still(tracks, work, LONGEST_WAIT_HOURS)
