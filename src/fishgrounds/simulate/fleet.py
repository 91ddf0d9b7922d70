"""A simulated trawler fleet in the northern Yellow Sea, with a stock whose best ground is known.

Places are pairs of longitude and latitude. The order of the random draws fixes the demo's numbers.
"""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import shapely

from fishgrounds.geo.sphere import Floats, distance_km

Place = Floats | tuple[float, float]


@dataclass(frozen=True)
class Harbour:
    name: str
    quay: Place
    approach: Place
    """The open water through which vessels leave and return, which keeps them off the land."""


HARBOURS = (
    Harbour("Yantai", quay=(121.42, 37.57), approach=(121.62, 37.72)),
    Harbour("Weihai", quay=(122.17, 37.51), approach=(122.36, 37.62)),
    Harbour("Dalian", quay=(121.69, 38.87), approach=(121.78, 38.76)),
    Harbour("Lushun", quay=(121.24, 38.78), approach=(121.3, 38.62)),
)
BEST_GROUND = (122.2, 38.1)
GROUNDS = np.array([(121.2, 38.2), BEST_GROUND, (123.0, 38.5)])

_FIRST_DAY = date(2021, 9, 1)
_KM_PER_MILE = 1.852
_MILES_PER_DEGREE = 60

# The stock
_BACKGROUND_KG_PER_HOUR = 8
_BEST_GROUND_EXTRA_KG_PER_HOUR = 40
_BEST_GROUND_RADIUS_KM = 35
_CHANCE_OF_BYCATCH = 0.6  # per trip

# The fishing
_DAYS_WITHOUT_DEPARTURE = 6  # at the end, so that every vessel is home in time
_SHOOTING_KNOTS = 1.3
_SHOOTING_MILES = 0.2
_HAULING_KNOTS = 0.9
_HAULING_MILES = 0.3
_TOW_LEG_HOURS = 0.5
_CHANCE_OF_MOVING = 0.3  # after a haul
_CHANCE_OF_ANCHORING = 0.15  # after a haul, if the vessel does not move

# The transponder
_POSITION_ERROR_DEGREES = 1e-4
_SPEED_ERROR_KNOTS = 0.1
_EXTRA_SPEED_ERROR_UNDER_WAY_KNOTS = 0.2


@dataclass(frozen=True)
class SimulatedFleet:
    positions: pl.DataFrame
    """With the true `fishing`."""
    vessels: pl.DataFrame
    landings: pl.DataFrame


def simulate_fleet(
    vessels: int = 24, days: int = 90, ping_minutes: float = 10, seed: int = 0
) -> SimulatedFleet:
    random = np.random.default_rng(seed)
    trawlers = []
    tracks = []
    for number in range(vessels):
        trawler = _Trawler(f"SIM-{number + 1:03}", HARBOURS[number % len(HARBOURS)], random)
        trawler.fish_for(days)
        tracks.append(trawler.pings(ping_minutes))
        trawlers.append(trawler)

    register = {
        "vessel": [trawler.name for trawler in trawlers],
        "power_kw": random.integers(9, 45, vessels) * 10,
        "gear": "otter trawl",
        "home_port": [trawler.home.name for trawler in trawlers],
    }
    landings = [landing for trawler in trawlers for landing in trawler.landings]
    return SimulatedFleet(
        positions=pl.concat(tracks).sort("time", "vessel"),
        vessels=pl.DataFrame(register),
        landings=pl.DataFrame(landings, _Landing._fields, orient="row"),
    )


def simulated_zones() -> dict[str, Any]:
    """Two of the fleet's grounds as GeoJSON. One closes for a week each October."""
    nursery = _zone(
        shapely.box(120.9, 38.1, 121.2, 38.4),
        name="Nursery",
        closed_from="10-01 12:00",
        closed_to="10-08 12:00",
    )
    central_ground = _zone(shapely.box(121.8, 37.8, 122.6, 38.4), name="Central ground")
    return {"type": "FeatureCollection", "features": [nursery, central_ground]}


def catch_rate(lon: float, lat: float) -> float:
    """Kilograms of prawn per hour of towing: a Gaussian hill over the best ground."""
    radii_away = distance_km(lon, lat, *BEST_GROUND) / _BEST_GROUND_RADIUS_KM
    closeness = float(np.exp(-(radii_away**2)))
    return _BACKGROUND_KG_PER_HOUR + _BEST_GROUND_EXTRA_KG_PER_HOUR * closeness


def _zone(shape: shapely.Polygon, **properties: str) -> dict[str, Any]:
    return {"type": "Feature", "properties": properties, "geometry": shape.__geo_interface__}


class _Waypoint(NamedTuple):
    """The end of a straight leg, with the speed and activity along that leg."""

    hours: float
    lon: float
    lat: float
    knots: float
    fishing: bool


class _Landing(NamedTuple):
    vessel: str
    date: date
    species: str
    kg: int


class _Trawler:
    """One vessel, which records its route and its landings as it fishes."""

    def __init__(self, name: str, home: Harbour, random: np.random.Generator) -> None:
        self.name = name
        self.home = home
        self.random = random
        self.towing_knots = random.uniform(2.7, 4.0)
        self.steaming_knots = random.uniform(7.5, 10)
        self.route = [_Waypoint(0.0, home.quay[0], home.quay[1], knots=0.0, fishing=False)]
        self.landings: list[_Landing] = []

    @property
    def hours(self) -> float:
        """Since the start of the first day."""
        return self.route[-1].hours

    @property
    def place(self) -> Floats:
        return np.array([self.route[-1].lon, self.route[-1].lat])

    def fish_for(self, days: int) -> None:
        while self.hours < (days - _DAYS_WITHOUT_DEPARTURE) * 24:
            self._wait(hours=self.random.uniform(14, 60))
            self._make_trip()
        self._wait(hours=12)

    def pings(self, ping_minutes: float) -> pl.DataFrame:
        """The route, as a transponder with small errors would report it."""
        random = self.random
        route_hours, route_lon, route_lat, route_knots, route_fishing = np.array(self.route).T
        step_hours = ping_minutes / 60
        hours = np.arange(random.uniform(0, step_hours), self.hours, step_hours)
        times = np.datetime64(_FIRST_DAY, "s") + (hours * 3600).astype("timedelta64[s]")
        leg = np.searchsorted(route_hours, hours)

        lon = np.interp(hours, route_hours, route_lon)
        lon += random.normal(0, _POSITION_ERROR_DEGREES, len(hours))
        lat = np.interp(hours, route_hours, route_lat)
        lat += random.normal(0, _POSITION_ERROR_DEGREES, len(hours))
        is_under_way = route_knots[leg] > 0
        speed_error = _SPEED_ERROR_KNOTS + _EXTRA_SPEED_ERROR_UNDER_WAY_KNOTS * is_under_way
        speed = np.abs(route_knots[leg] + random.normal(0, speed_error))
        return pl.DataFrame(
            {
                "vessel": self.name,
                "time": times.astype("datetime64[ms]"),
                "lon": lon.round(5),
                "lat": lat.round(5),
                "speed": speed.round(1),
                "fishing": route_fishing[leg].astype(np.int8),
            }
        )

    def _make_trip(self) -> None:
        random = self.random
        ground = GROUNDS[random.integers(len(GROUNDS))] + random.normal(0, (0.16, 0.07))
        self._steam_to(self.home.approach)
        self._steam_to(ground)
        prawn_kg = 0.0
        for _haul in range(random.integers(5, 13)):
            prawn_kg += self._make_haul(ground)
            self._move_or_rest(ground)
        self._steam_to(self.home.approach)
        self._steam_to(self.home.quay)

        day = _FIRST_DAY + timedelta(days=self.hours // 24)
        self.landings.append(_Landing(self.name, day, "prawn", round(prawn_kg)))
        croaker_kg = random.uniform(50, 400)
        if random.random() < _CHANCE_OF_BYCATCH:
            self.landings.append(_Landing(self.name, day, "croaker", round(croaker_kg)))

    def _make_haul(self, ground: Floats) -> float:
        """Shoot, tow in a curve that starts towards the ground, and haul. Returns the kg caught."""
        random = self.random
        east, north = ground - self.place
        bearing_radians = np.arctan2(east, north) + random.normal(0, 0.7)
        self._fish_ahead(bearing_radians, _SHOOTING_MILES, _SHOOTING_KNOTS)
        kg = 0.0
        for _leg in range(random.integers(5, 9)):
            bearing_radians += random.normal(0, 0.25)
            knots = self.towing_knots + random.normal(0, 0.15)
            self._fish_ahead(bearing_radians, self.towing_knots * _TOW_LEG_HOURS, knots)
            kg += catch_rate(*self.place) * _TOW_LEG_HOURS * random.lognormal(0, 0.3)
        self._fish_ahead(bearing_radians, _HAULING_MILES, _HAULING_KNOTS)
        return kg

    def _move_or_rest(self, ground: Floats) -> None:
        if self.random.random() < _CHANCE_OF_MOVING:
            self._steam_to(ground + self.random.normal(0, (0.12, 0.06)))
        elif self.random.random() < _CHANCE_OF_ANCHORING:
            self._wait(hours=self.random.uniform(4, 8))

    def _fish_ahead(self, bearing_radians: float, miles: float, knots: float) -> None:
        longitude_scale = np.cos(np.radians(self.place[1]))
        direction = np.array([np.sin(bearing_radians) / longitude_scale, np.cos(bearing_radians)])
        self._go(self.place + miles / _MILES_PER_DEGREE * direction, knots, fishing=True)

    def _steam_to(self, place: Place) -> None:
        self._go(place, self.steaming_knots, fishing=False)

    def _go(self, place: Place, knots: float, fishing: bool) -> None:
        lon, lat = place
        start = self.route[-1]
        hours = distance_km(start.lon, start.lat, lon, lat) / _KM_PER_MILE / knots
        self.route.append(_Waypoint(self.hours + hours, lon, lat, knots, fishing))

    def _wait(self, hours: float) -> None:
        lon, lat = self.place
        self.route.append(_Waypoint(self.hours + hours, lon, lat, knots=0.0, fishing=False))
