"""A simulated tuna stock in the South Pacific, the sea it lives in, and a longline fleet's monthly reports."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
import xarray as xr
from scipy.ndimage import gaussian_filter

from fishgrounds.geo import Grid, Region

OPEN_PACIFIC = Region(155, -135, -40, -5)
_BEST_TEMPERATURE, _TOLERANCE = 21.0, 4.0


@dataclass(frozen=True, eq=False)
class SimulatedStock:
    catch: pl.DataFrame
    """A plain catch table: `month, lon, lat, species, fish, hooks`. `ALB` likes 21 C and `YFT` warmer water."""
    truth: pl.DataFrame
    """`month, lon, lat, cpue`: the albacore per 1000 hooks to be expected in every cell, fished or not."""
    ocean: xr.Dataset
    """Monthly `sst` on the same cells."""


def simulate_stock(
    last_month: date,
    months: int = 120,
    region: Region = OPEN_PACIFIC,
    cell: float = 5.0,
    seed: int = 0,
) -> SimulatedStock:
    """The fish follow the temperature, gather on fixed grounds, and come and go in patches. The fleet follows them."""
    random, grid = np.random.default_rng(seed), Grid(cell)
    lon = np.arange(region.west + cell / 2, region.west + region.width, cell)
    lat = np.arange(region.south + cell / 2, region.north, cell)
    times = np.datetime64(last_month, "M") - np.arange(months)[::-1]
    shape = (months, len(lat), len(lon))

    summer = np.cos(2 * np.pi * (times.astype(int) - 1) / 12)[:, None, None]
    southward = np.linspace(1, 0, len(lat))[:, None]
    sst = (
        29
        - 12 * southward**1.3
        + (0.5 + 2.5 * southward) * summer
        + 0.7 * _drifting(random, shape, 2.5, memory=8)
    )
    grounds = 0.3 * _drifting(random, shape, 1, memory=400) + 0.25 * _drifting(
        random, shape, 1.5, memory=5
    )
    albacore = (3 + 20 * np.exp(-0.5 * ((sst - _BEST_TEMPERATURE) / _TOLERANCE) ** 2)) * np.exp(
        grounds
    )
    yellowfin = 0.3 + 6 / (1 + np.exp(26 - sst))

    is_fished = random.random(shape) < 0.25 + 0.6 * albacore / (albacore + albacore.mean())
    hooks = np.round(random.lognormal(12, 0.7, shape), -2)
    step, row, column = np.indices(shape).reshape(3, -1)
    centre_lon, centre_lat = grid.snap(lon[column], lat[row])
    cells = pl.DataFrame(
        {"month": times[step].astype("datetime64[D]"), "lon": centre_lon, "lat": centre_lat}
    )

    def reports(species: str, cpue: np.ndarray) -> pl.DataFrame:
        luck = random.gamma(hooks / 15_000 + 4) / (hooks / 15_000 + 4)
        fish = random.poisson(cpue * luck * hooks / 1000)
        table = cells.with_columns(
            species=pl.lit(species), fish=fish.ravel(), hooks=hooks.ravel().astype(int)
        )
        return table.filter(is_fished.ravel())

    catch = pl.concat([reports("ALB", albacore), reports("YFT", yellowfin)]).sort(
        "month", "lon", "lat", "species"
    )
    return SimulatedStock(
        catch, cells.with_columns(cpue=albacore.ravel()), _as_dataset(sst, times, lat, lon)
    )


def _drifting(
    random: np.random.Generator, shape: tuple[int, ...], reach: float, memory: float
) -> np.ndarray:
    """A field of unit variance that is smooth over `reach` cells and forgets itself in `memory` months."""
    field = gaussian_filter(random.standard_normal(shape), (0, reach / 1.5, reach * 1.5))
    field /= field.std()
    kept = np.exp(-1 / memory)
    for month in range(1, len(field)):
        field[month] = kept * field[month - 1] + np.sqrt(1 - kept**2) * field[month]
    return field


def _as_dataset(sst: np.ndarray, times: np.ndarray, lat: np.ndarray, lon: np.ndarray) -> xr.Dataset:
    attributes = {"standard_name": "sea_surface_temperature", "units": "degree_C"}
    return xr.Dataset(
        {"sst": (("time", "lat", "lon"), sst.astype(np.float32), attributes)},
        coords={
            "time": times.astype("datetime64[ns]"),
            "lat": ("lat", lat, {"standard_name": "latitude", "units": "degrees_north"}),
            "lon": ("lon", lon, {"standard_name": "longitude", "units": "degrees_east"}),
        },
        attrs={"title": "Simulated sea surface temperature", "Conventions": "CF-1.8"},
    )
