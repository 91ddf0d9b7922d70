"""What every way of recognising fishing provides, and the two that need no fitting."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import KM_PER_NAUTICAL_MILE, Floats
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.read import UNLABELLED
from fishgrounds.tracks.steps import Flags, Ints, km_between

INLAND_KM = 0.3  # the shoreline is true to about this
_MAX_FISHING_KNOTS = 13.0
_CHANNEL_KM, _CHANNEL_HOURS = 3.0, 1.0


@dataclass(frozen=True)
class Calls:
    """Per ping. A call holds for the step that ends at the ping."""

    fishing: Flags
    unjudged: Flags
    """Where the model cannot tell. Such time counts as unobserved, never as not fishing."""


class ActivityModel(Protocol):
    def classify(self, tracks: Tracks) -> Calls: ...

    def describe(self) -> dict[str, Any]:
        """Its name and settings, for run.json and the report."""
        ...


@dataclass(frozen=True)
class TrustLabels:
    def classify(self, tracks: Tracks) -> Calls:
        return Calls(tracks.label == 1, (tracks.label == UNLABELLED) & ~tracks.in_port)

    def describe(self) -> dict[str, Any]:
        return {"name": "labels"}


@dataclass(frozen=True)
class SpeedRule:
    low: float
    high: float

    def within(self, tracks: Tracks) -> Flags:
        knots = tracks.knots.astype(
            np.float32
        )  # as reported speeds are stored, so that the bounds are included
        return (knots >= np.float32(self.low)) & (knots <= np.float32(self.high))

    def classify(self, tracks: Tracks) -> Calls:
        return Calls(self.within(tracks) & on_open_water(tracks), np.zeros(len(tracks), bool))

    def describe(self) -> dict[str, Any]:
        return {"name": f"speed:{self.low:g}-{self.high:g}"}


def could_fish(tracks: Tracks) -> Flags:
    """Steps that neither start nor end in port, at a pace that a fishing vessel can make."""
    is_leap = tracks.observed & (
        tracks.km > _CHANNEL_KM + _MAX_FISHING_KNOTS * KM_PER_NAUTICAL_MILE * tracks.hours
    )
    leaves_port = np.roll(tracks.in_port, 1) & tracks.observed
    return ~tracks.in_port & ~leaves_port & ~is_leap


def on_open_water(tracks: Tracks) -> Flags:
    """As `could_fish`, less rivers, which the shoreline counts as land, and the slow way in and out of harbour."""
    in_channel = _mark_channels(*tracks.trip_ends, tracks.hours, tracks.lon, tracks.lat)
    return could_fish(tracks) & (tracks.coast_km > -INLAND_KM) & ~in_channel


@kernel
def _mark_channels(first: Ints, last: Ints, hours: Floats, lon: Floats, lat: Floats) -> Flags:
    channel = np.zeros(len(hours), np.bool_)
    for trip in range(len(first)):
        for ping, way in ((first[trip], 1), (last[trip], -1)):
            berth, elapsed = ping - way, 0.0
            while (
                first[trip] <= ping <= last[trip]
                and 0 <= berth < len(hours)
                and hours[max(ping, ping - way)] > 0
            ):
                elapsed += hours[max(ping, ping - way)]
                if elapsed > _CHANNEL_HOURS or km_between(lon, lat, berth, ping) > _CHANNEL_KM:
                    break
                channel[ping] = True
                ping += way
    return channel
