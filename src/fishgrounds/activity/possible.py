"""Where no vessel can be fishing, whatever the model.

Stored models call `could_fish` and `is_afloat`, so a change to either needs a new
`FEATURES_VERSION`.
"""

import numpy as np

from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import KM_PER_NAUTICAL_MILE, Floats
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags, Ints, km_between

INLAND_KM = 0.3  # the shoreline is true to about this

_MAX_FISHING_KNOTS = 13.0
_LEAP_SLACK_KM = 3.0  # for errors of position and time
# Within this distance and time of its berth, a slow vessel is in the harbour's channel.
_CHANNEL_KM = 3.0
_CHANNEL_HOURS = 1.0


def could_fish(tracks: Tracks) -> Flags:
    """Steps that neither start nor end in port, at a pace that a fishing vessel can make."""
    reach_km = _LEAP_SLACK_KM + _MAX_FISHING_KNOTS * KM_PER_NAUTICAL_MILE * tracks.hours
    is_leap = tracks.observed & (tracks.km > reach_km)
    leaves_port = np.roll(tracks.in_port, 1) & tracks.observed
    return ~tracks.in_port & ~leaves_port & ~is_leap


def is_afloat(tracks: Tracks) -> Flags:
    """The shoreline counts most rivers as land."""
    return tracks.coast_km > -INLAND_KM


def on_open_water(tracks: Tracks) -> Flags:
    """As `could_fish`, less land and the slow way in and out of harbour."""
    first, last = tracks.trip_ends
    in_channel = _mark_channels(first, last, tracks.hours, tracks.lon, tracks.lat)
    return could_fish(tracks) & is_afloat(tracks) & ~in_channel


@kernel
def _mark_channels(first: Ints, last: Ints, hours: Floats, lon: Floats, lat: Floats) -> Flags:
    """Walk inwards from both ends of each trip, while the berth is near in time and distance."""
    in_channel = np.zeros(len(hours), np.bool_)
    for trip in range(len(first)):
        for ping, direction in ((first[trip], 1), (last[trip], -1)):
            berth = ping - direction
            elapsed_hours = 0.0
            while first[trip] <= ping <= last[trip] and 0 <= berth < len(hours):
                step_hours = hours[max(ping, ping - direction)]
                elapsed_hours += step_hours
                is_clear = km_between(lon, lat, berth, ping) > _CHANNEL_KM
                if step_hours == 0 or elapsed_hours > _CHANNEL_HOURS or is_clear:
                    break
                in_channel[ping] = True
                ping += direction
    return in_channel
