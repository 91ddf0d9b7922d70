"""Whether it was day or night at a ping."""

import numpy as np

from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.pings import Pings
from fishgrounds.tracks.steps import MS_PER_HOUR, Flags, Ints

_DUSK_DEGREES = -3.0
_DAYS_PER_YEAR = 365.2422
_AXIAL_TILT_DEGREES = 23.44
_DAYS_FROM_SOLSTICE_TO_1970 = 10


def is_dark(pings: Pings) -> Flags:
    return sun_elevation(pings.time, pings.lon, pings.lat) < _DUSK_DEGREES


def sun_elevation(time_ms: Ints, lon: Floats, lat: Floats) -> Floats:
    """The sun's height above the horizon in degrees, to within about four.

    sin(height) = sin(lat) sin(declination) + cos(lat) cos(declination) cos(hour angle)

    >>> noon_at_midsummer = np.array([np.datetime64("2021-06-21T12:00", "ms").astype(int)])
    >>> sun_elevation(noon_at_midsummer, np.array([0.0]), np.array([60.0])).round()
    array([53.])
    """
    days = time_ms / (24 * MS_PER_HOUR)
    season = 2 * np.pi * (days + _DAYS_FROM_SOLSTICE_TO_1970) / _DAYS_PER_YEAR
    declination = -np.radians(_AXIAL_TILT_DEGREES) * np.cos(season)
    hour_angle = 2 * np.pi * (days - 0.5) + np.radians(lon)
    steady_part = np.sin(np.radians(lat)) * np.sin(declination)
    daily_part = np.cos(np.radians(lat)) * np.cos(declination) * np.cos(hour_angle)
    return np.degrees(np.arcsin(np.clip(steady_part + daily_part, -1, 1)))
