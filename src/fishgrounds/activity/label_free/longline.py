"""Longlines. Fishing is setting, soaking and hauling.

A line is set at steaming speed and hauled back along itself, about once a day. So speed says
little, but a vessel that is fishing gets nowhere, while one on passage goes straight on.
"""

import numpy as np

from fishgrounds.activity.label_free.ground import LONGEST_WAIT_HOURS, on_the_ground
from fishgrounds.activity.label_free.work import Work, lying_still, on_trip_of
from fishgrounds.tracks.headway import measure_headway
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags

# A vessel on passage makes good this speed over one set's time, and keeps this straight for days.
# It is fishing where the mean of the two, as shares of these limits, is under 1.
_SET_WINDOW_HOURS = 12.0
_PASSAGE_KNOTS = 5.0
_DAYS_WINDOW_HOURS = 48.0
_PASSAGE_STRAIGHTNESS = 0.8

_SHORTEST_VOYAGE_HOURS = 48.0
_INSHORE_KM = 3.0


def longlining(tracks: Tracks, work: Work) -> Flags:
    """On a trip too short for those windows, lines are worked much as nets are."""
    on_voyage = on_trip_of(tracks, _SHORTEST_VOYAGE_HOURS) & (tracks.coast_km > _INSHORE_KM)

    first, last = tracks.trip_ends
    headway_knots = measure_headway(tracks, first, last, _SET_WINDOW_HOURS).knots
    straightness = measure_headway(tracks, first, last, _DAYS_WINDOW_HOURS).straightness
    like_passage = (headway_knots / _PASSAGE_KNOTS + straightness / _PASSAGE_STRAIGHTNESS) / 2
    at_work = (like_passage < 1) & ~lying_still(tracks, work, LONGEST_WAIT_HOURS)
    return np.where(on_voyage, at_work & work.possible, on_the_ground(tracks, work))
