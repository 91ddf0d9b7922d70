"""Distances on a spherical Earth."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

EARTH_RADIUS_KM = 6371.0088
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180
KM_PER_NAUTICAL_MILE = 1.852


def wrap_longitude(lon: Any) -> Any:
    """Bring a number, array or Polars expression into [-180, 180). Those inside do not change.

    >>> wrap_longitude(190.5)
    -169.5
    """
    return lon - 360 * ((lon + 180) // 360)


def distance_km(lon1: Any, lat1: Any, lon2: Any, lat2: Any) -> Any:
    """Great-circle distance between numbers or arrays of degrees, by the haversine formula.

    With hav(x) = sin(x / 2) ** 2:  hav(arc) = hav(dlat) + cos(lat1) * cos(lat2) * hav(dlon).

    >>> round(float(distance_km(179.5, 0, -179.5, 0)), 1)
    111.2
    """
    hav_lat = np.sin(np.radians(lat2 - lat1) / 2) ** 2
    hav_lon = np.sin(np.radians(lon2 - lon1) / 2) ** 2
    hav_arc = hav_lat + hav_lon * np.cos(np.radians(lat1)) * np.cos(np.radians(lat2))
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(hav_arc, 1.0)))


def to_xyz(lon: Floats, lat: Floats) -> Floats:
    """Earth-centred coordinates in km, in which a k-d tree needs no care at 180 or the poles."""
    lon_radians = np.radians(lon)
    lat_radians = np.radians(lat)
    from_axis_km = EARTH_RADIUS_KM * np.cos(lat_radians)
    x = from_axis_km * np.cos(lon_radians)
    y = from_axis_km * np.sin(lon_radians)
    z = EARTH_RADIUS_KM * np.sin(lat_radians)
    return np.column_stack([x, y, z])


def chord_to_arc(chord_km: Floats) -> Floats:
    """The distance along the surface for a straight one between two results of `to_xyz`."""
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chord_km / (2 * EARTH_RADIUS_KM), 1))
