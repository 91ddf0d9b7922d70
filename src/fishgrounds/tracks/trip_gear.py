"""Which gear a vessel was using, from all the sources that name one."""

import numpy as np

from fishgrounds.tracks.gear_table import Family
from fishgrounds.tracks.gears import UNNAMED
from fishgrounds.tracks.pings import GearPlaces, Pings
from fishgrounds.tracks.steps import Flags, Ints


def resolve_gear(pings: Pings, trip: Ints) -> GearPlaces:
    """The gear that the trip's pings name, or else the one in the vessel file.

    A name that we recognise goes before one that we do not, such as AIS's "Fishing".
    """
    listed = pings.gear_names.places(pings.register["gear"])[pings.vessel]
    if not pings.named_gear.any():
        return listed
    is_recognised = pings.gear_names.families != Family.UNKNOWN
    gear = _spread_over_trips(pings.named_gear, is_recognised[pings.named_gear], pings.vessel, trip)
    prefers_listed = ~is_recognised[gear] & (listed != UNNAMED)
    return np.where(prefers_listed, listed, gear)


def _spread_over_trips(gear: GearPlaces, is_known: Flags, vessel: Ints, trip: Ints) -> GearPlaces:
    """A ping without a gear takes the last one named on its trip, or else the next."""
    if is_known.all() or not is_known.any():
        return gear
    ping = np.arange(len(gear))
    last_known = np.maximum.accumulate(np.where(is_known, ping, 0))
    next_known = np.minimum.accumulate(np.where(is_known, ping, ping[-1])[::-1])[::-1]
    stretch = np.cumsum((trip != np.roll(trip, 1)) | (vessel != np.roll(vessel, 1)))
    spread = gear
    for source in (next_known, last_known):
        is_usable = is_known[source] & (stretch[source] == stretch)
        spread = np.where(is_usable, gear[source], spread)
    return spread
