"""A fleet that lies far inland shows that its axes are swapped, or its minus signs lost."""

import numpy as np

from fishgrounds.errors import InputError
from fishgrounds.geo.coast import coast_distance_km
from fishgrounds.geo.sphere import Floats

_FAR_INLAND_KM = 20.0
_ASHORE_KM = 1.0
# Any place mirrors into some ocean, so a mirrored fleet counts only if it comes near a coast.
_NEAR_A_COAST_KM = 200.0
_MOST = 0.5
_NEARLY_ALL = 0.9


def check_at_sea(lon: Floats, lat: Floats, source: str) -> None:
    """Refuse a sample of positions that lies inland, if one such mistake explains it."""
    if not len(lon):
        return
    share_inland = np.mean(coast_distance_km(lon, lat) < -_FAR_INLAND_KM)
    if share_inland <= _MOST:
        return
    causes = []
    can_be_swapped = np.abs(lon).max() <= 90
    if share_inland > _NEARLY_ALL and can_be_swapped and _is_at_sea(coast_distance_km(lat, lon)):
        causes.append("longitude and latitude are swapped (swap the headers)")
    for headers in _sides_at_sea(lon, lat):
        causes.append(f"minus signs were lost (name the headers {headers})")
    if causes:
        raise InputError(
            f"{source}: the vessels are far inland, as at {lon[0]:.2f}, {lat[0]:.2f}. "
            f"They would be at sea if {', or if '.join(causes)}. If they do fish inland, "
            "state their hemisphere in a header, as in `lat (N)`."
        )


def _sides_at_sea(lon: Floats, lat: Floats) -> list[str]:
    """The headers that would put unsigned positions at sea, off a coast."""
    mirrors = {}
    if lon.min() > 0:
        mirrors["`lon (W)` and `lat`"] = (-lon, lat)
    if lat.min() > 0:
        mirrors["`lon` and `lat (S)`"] = (lon, -lat)
    if len(mirrors) == 2:
        mirrors["`lon (W)` and `lat (S)`"] = (-lon, -lat)
    sides = []
    for headers, mirrored in mirrors.items():
        coast_km = coast_distance_km(*mirrored)
        if _is_at_sea(coast_km) and coast_km.min() < _NEAR_A_COAST_KM:
            sides.append(headers)
    return sides


def _is_at_sea(coast_km: Floats) -> bool:
    return bool(np.mean(coast_km > -_ASHORE_KM) > _NEARLY_ALL)
