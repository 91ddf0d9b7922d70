"""A simulated trawler fleet in the northern Yellow Sea, with a stock whose best ground is known."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fishgrounds.geo.sphere import Floats, distance_km

HARBOURS = {
    "Yantai": (121.42, 37.57),
    "Weihai": (122.17, 37.51),
    "Dalian": (121.69, 38.87),
    "Lushun": (121.24, 38.78),
}
GROUNDS = np.array([(121.2, 38.2), (122.2, 38.1), (123.0, 38.5)])
BEST_GROUND = (122.2, 38.1)
_OFFINGS = {
    "Yantai": (121.62, 37.72),
    "Weihai": (122.36, 37.62),
    "Dalian": (121.78, 38.76),
    "Lushun": (121.3, 38.62),
}
_START = np.datetime64("2021-09-01", "s")
_NEARBY_KM = 35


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
    names = [f"SIM-{number + 1:03}" for number in range(vessels)]
    homes = [list(HARBOURS)[number % len(HARBOURS)] for number in range(vessels)]
    lives = [
        _live(name, home, days, ping_minutes, random)
        for name, home in zip(names, homes, strict=True)
    ]
    power = random.integers(9, 45, vessels) * 10
    register = {"vessel": names, "power_kw": power, "gear": "otter trawl", "home_port": homes}
    positions, landings = (pl.concat(tables) for tables in zip(*lives, strict=True))
    return SimulatedFleet(positions.sort("time", "vessel"), pl.DataFrame(register), landings)


def catch_rate(lon: float, lat: float) -> float:
    """Kilograms of prawn per hour of towing."""
    return 8 + 40 * float(np.exp(-((distance_km(lon, lat, *BEST_GROUND) / _NEARBY_KM) ** 2)))


class _Route:
    """Waypoints of hours, longitude and latitude, each with the speed and activity of the leg that ends there."""

    def __init__(self, lon: float, lat: float) -> None:
        self.points = [(0.0, lon, lat, 0.0, 0.0)]

    @property
    def hours(self) -> float:
        return self.points[-1][0]

    @property
    def at(self) -> Floats:
        return np.array(self.points[-1][1:3])

    def go(self, to: Floats | tuple[float, float], knots: float, fishing: bool = False) -> None:
        hours = distance_km(*self.at, *to) / 1.852 / knots
        self.points.append((self.hours + hours, to[0], to[1], knots, fishing))

    def wait(self, hours: float) -> None:
        self.points.append((self.hours + hours, *self.points[-1][1:3], 0.0, False))

    def ahead(self, bearing: float, miles: float) -> Floats:
        return self.at + miles / 60 * np.array(
            [np.sin(bearing) / np.cos(np.radians(self.at[1])), np.cos(bearing)]
        )


def _live(
    name: str, home: str, days: int, ping_minutes: float, random: np.random.Generator
) -> tuple[pl.DataFrame, pl.DataFrame]:
    towing, steaming = random.uniform(2.7, 4.0), random.uniform(7.5, 10)
    route, landings = _Route(*HARBOURS[home]), []
    while route.hours < (days - 6) * 24:
        route.wait(random.uniform(14, 60))
        ground = GROUNDS[random.integers(len(GROUNDS))] + random.normal(0, (0.16, 0.07))
        route.go(_OFFINGS[home], steaming)
        route.go(ground, steaming)
        kg = sum(
            _haul(route, ground, towing, steaming, random) for _ in range(random.integers(5, 13))
        )
        route.go(_OFFINGS[home], steaming)
        route.go(HARBOURS[home], steaming)
        day = (_START + np.timedelta64(int(route.hours * 3600), "s")).astype("datetime64[D]").item()
        landings += [(name, day, "prawn", round(kg))] + [
            (name, day, "croaker", round(random.uniform(50, 400)))
        ] * int(random.random() < 0.6)
    route.wait(12)
    hours, lon, lat, knots, fishing = np.array(route.points).T
    at = np.arange(random.uniform(0, ping_minutes / 60), route.hours, ping_minutes / 60)
    leg = np.searchsorted(hours, at)
    pings = {
        "vessel": name,
        "time": (_START + (at * 3600).astype("timedelta64[s]")).astype("datetime64[ms]"),
        "lon": (np.interp(at, hours, lon) + random.normal(0, 1e-4, len(at))).round(5),
        "lat": (np.interp(at, hours, lat) + random.normal(0, 1e-4, len(at))).round(5),
        "speed": np.abs(knots[leg] + random.normal(0, 0.1 + 0.2 * (knots[leg] > 0))).round(1),
        "fishing": fishing[leg].astype(np.int8),
    }
    return pl.DataFrame(pings), pl.DataFrame(
        landings, ["vessel", "date", "species", "kg"], orient="row"
    )


def _haul(
    route: _Route, ground: Floats, towing: float, steaming: float, random: np.random.Generator
) -> float:
    """Shoot, tow in a curve and haul; then perhaps move on or lie at anchor. Returns the catch."""
    east, north = ground - route.at
    bearing, kg = np.arctan2(east, north) + random.normal(0, 0.7), 0.0
    route.go(route.ahead(bearing, 0.2), 1.3, fishing=True)
    for _ in range(random.integers(5, 9)):
        bearing += random.normal(0, 0.25)
        route.go(route.ahead(bearing, towing / 2), towing + random.normal(0, 0.15), fishing=True)
        kg += catch_rate(*route.at) / 2 * random.lognormal(0, 0.3)
    route.go(route.ahead(bearing, 0.3), 0.9, fishing=True)
    if random.random() < 0.3:
        route.go(ground + random.normal(0, (0.12, 0.06)), steaming)
    elif random.random() < 0.15:
        route.wait(random.uniform(4, 8))
    return kg
