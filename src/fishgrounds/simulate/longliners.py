"""A simulated logbook whose nominal CPUE hides a decline, as better vessels replace worse ones."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fishgrounds.geo import Grid, Region
from fishgrounds.geo.sphere import Floats
from fishgrounds.index.area import cell_km2
from fishgrounds.index.tweedie import Tweedie

GROUND = Region(-160, -150, -35, -27)
"""Open water in the South Pacific."""

_FIRST_YEAR = 2010
_GRID = Grid(0.5)
_FIRST_CPUE = 15.0  # fish per 1000 hooks
_DECLINE_PER_YEAR = 0.06
_VESSELS_AT_SEA = 12
_VESSELS_REPLACED_PER_YEAR = 2
_GAIN_PER_VESSEL = 0.03
_SEASON_AMPLITUDE = 0.3
_CATCHES = Tweedie(dispersion=3.0, power=1.4)
_WAVES = 100


@dataclass(frozen=True, eq=False)
class SimulatedLogbook:
    sets: pl.DataFrame
    """`date, vessel, lon, lat, fish, hooks`."""
    area: pl.DataFrame
    """`lon, lat, area_km2`."""
    truth: pl.DataFrame
    """`year, index`: the abundance, with a mean of 1."""


def simulate_logbook(
    years: int = 12, sets_per_year: int = 300, vessels: int = _VESSELS_AT_SEA, seed: int = 0
) -> SimulatedLogbook:
    """Density is a falling level times a lasting field times a field for each year."""
    random = np.random.default_rng(seed)
    lon = np.arange(GROUND.west, GROUND.east, _GRID.size) + _GRID.size / 2
    lat = np.arange(GROUND.south, GROUND.north, _GRID.size) + _GRID.size / 2
    cells = np.reshape(np.meshgrid(lon, lat), (2, -1)).T
    km2 = cell_km2(cells[:, 1], _GRID)
    lasting_field = _random_field(cells, sd=0.5, reach_degrees=2.0, random=random)
    vessel_count = vessels + _VESSELS_REPLACED_PER_YEAR * years
    gain = _GAIN_PER_VESSEL * _VESSELS_AT_SEA / vessels
    skill = random.normal(gain * np.arange(vessel_count), 0.15)

    sets = []
    abundance = np.empty(years)
    for number in range(years):
        level = np.log(_FIRST_CPUE) - _DECLINE_PER_YEAR * number + random.normal(0, 0.08)
        departure = _random_field(cells, sd=0.2, reach_degrees=1.5, random=random)
        density = np.exp(level + lasting_field + departure)
        abundance[number] = km2 @ density

        cell = random.integers(len(cells), size=sets_per_year)
        position = cells[cell] + _GRID.size * random.uniform(-0.5, 0.5, (sets_per_year, 2))
        vessel = _VESSELS_REPLACED_PER_YEAR * number + random.integers(vessels, size=sets_per_year)
        day = random.integers(365, size=sets_per_year)
        hooks = 100 * random.integers(20, 36, size=sets_per_year)
        catchability = np.exp(skill[vessel] - _SEASON_AMPLITUDE * np.cos(2 * np.pi * day / 365))
        fish = _CATCHES.draw(hooks / 1000 * density[cell] * catchability, random)
        columns = {
            "date": np.datetime64(f"{_FIRST_YEAR + number}-01-01") + day,
            "vessel": np.char.mod("LL%02d", vessel + 1),
            "lon": position[:, 0].round(4),
            "lat": position[:, 1].round(4),
            "fish": fish.round().astype(int),
            "hooks": hooks,
        }
        sets.append(pl.DataFrame(columns))
    return SimulatedLogbook(
        sets=pl.concat(sets).sort("date", maintain_order=True),
        area=pl.DataFrame({"lon": cells[:, 0], "lat": cells[:, 1], "area_km2": km2.round(1)}),
        truth=pl.DataFrame(
            {"year": _FIRST_YEAR + np.arange(years), "index": abundance / abundance.mean()}
        ),
    )


def _random_field(
    places: Floats, sd: float, reach_degrees: float, random: np.random.Generator
) -> Floats:
    """A smooth field, as a sum of waves in random directions."""
    wave_numbers = random.normal(0, 1 / reach_degrees, (2, _WAVES))
    phases = random.uniform(0, 2 * np.pi, _WAVES)
    return sd * np.sqrt(2 / _WAVES) * np.cos(places @ wave_numbers + phases).sum(axis=1)
