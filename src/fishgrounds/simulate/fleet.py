"""A simulated trawler fleet in the northern Yellow Sea, with a stock whose best ground is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
import polars as pl
import shapely

from fishgrounds.geo.sphere import distance_km
from fishgrounds.simulate.vessels import Fishery, Harbour, Vessel

HARBOURS = (
    Harbour("Yantai", quay=(121.42, 37.57), approach=(121.62, 37.72)),
    Harbour("Weihai", quay=(122.17, 37.51), approach=(122.36, 37.62)),
    Harbour("Dalian", quay=(121.69, 38.87), approach=(121.78, 38.76)),
    Harbour("Lushun", quay=(121.24, 38.78), approach=(121.3, 38.62)),
)
BEST_GROUND = (122.2, 38.1)
GROUNDS = np.array([(121.2, 38.2), BEST_GROUND, (123.0, 38.5)])

_FIRST_DAY = date(2021, 9, 1)

# The stock
_BACKGROUND_KG_PER_HOUR = 8
_BEST_GROUND_EXTRA_KG_PER_HOUR = 40
_BEST_GROUND_RADIUS_KM = 35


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
    fishery = Fishery(GROUNDS, catch_rate)
    trawlers = []
    tracks = []
    for number in range(vessels):
        trawler = Vessel(f"SIM-{number + 1:03}", HARBOURS[number % len(HARBOURS)], fishery, random)
        trawler.fish_for(days)
        tracks.append(trawler.pings(_FIRST_DAY, ping_minutes))
        trawlers.append(trawler)

    register = {
        "vessel": [trawler.name for trawler in trawlers],
        "power_kw": random.integers(9, 45, vessels) * 10,
        "gear": "otter trawl",
        "home_port": [trawler.home.name for trawler in trawlers],
    }
    landings = [landing for trawler in trawlers for landing in _landings_of(trawler)]
    return SimulatedFleet(
        positions=pl.concat(tracks).sort("time", "vessel"),
        vessels=pl.DataFrame(register),
        landings=pl.DataFrame(landings, ["vessel", "date", "species", "kg"], orient="row"),
    )


def simulated_zones() -> dict[str, Any]:
    """Two of the fleet's grounds as GeoJSON. One closes for a week each October."""
    nursery = zone_feature(
        shapely.box(120.9, 38.1, 121.2, 38.4),
        name="Nursery",
        closed_from="10-01 12:00",
        closed_to="10-08 12:00",
    )
    central_ground = zone_feature(shapely.box(121.8, 37.8, 122.6, 38.4), name="Central ground")
    return {"type": "FeatureCollection", "features": [nursery, central_ground]}


def catch_rate(lon: float, lat: float) -> float:
    """Kilograms of prawn per hour of towing: a Gaussian hill over the best ground."""
    radii_away = distance_km(lon, lat, *BEST_GROUND) / _BEST_GROUND_RADIUS_KM
    closeness = float(np.exp(-(radii_away**2)))
    return _BACKGROUND_KG_PER_HOUR + _BEST_GROUND_EXTRA_KG_PER_HOUR * closeness


def zone_feature(shape: shapely.Polygon, **properties: str) -> dict[str, Any]:
    return {"type": "Feature", "properties": properties, "geometry": shape.__geo_interface__}


def _landings_of(trawler: Vessel) -> Iterator[tuple[str, date, str, int]]:
    for trip in trawler.trips:
        day = _FIRST_DAY + timedelta(days=trip.landing_hours // 24)
        yield trawler.name, day, "prawn", round(sum(haul.kg for haul in trip.hauls))
        if trip.bycatch_kg:
            yield trawler.name, day, "croaker", round(trip.bycatch_kg)
