"""A forecast as CF NetCDF: a georeferenced grid with a band for each month, for GIS and xarray."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.forecast.results import ForecastOutcome
from fishgrounds.geo import Grid
from fishgrounds.months import month_number, month_start

if TYPE_CHECKING:
    import netCDF4
    import xarray as xr

MAX_PIXELS = 20_000_000
"""In one month's grid. A few small cells far apart would make a vast grid of nothing."""
MAX_PIXELS_IN_MEMORY = 100_000_000
"""In all months' grids together: 1.6 GB for the four variables."""

_EPOCH = date(1970, 1, 1)
_TIME = {
    "standard_name": "time",
    "units": f"days since {_EPOCH}",
    "calendar": "standard",
    "axis": "T",
    "bounds": "time_bounds",
}
_LATITUDE = {"standard_name": "latitude", "units": "degrees_north", "axis": "Y"}
_LONGITUDE = {"standard_name": "longitude", "units": "degrees_east", "axis": "X"}
_WGS84 = {
    "grid_mapping_name": "latitude_longitude",
    "longitude_of_prime_meridian": 0.0,
    "semi_major_axis": 6378137.0,
    "inverse_flattening": 298.257223563,
    "crs_wkt": (
        'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],'
        'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]'
    ),
}


@dataclass(frozen=True)
class _Axis:
    """An unbroken run of the grid's rows, or of its columns."""

    grid: Grid
    indices: range

    @classmethod
    def spanning(cls, degrees: pl.Series, grid: Grid) -> Self:
        indices = grid.index(degrees.to_numpy())
        first = int(indices.min())
        last = int(indices.max())
        if first == last:  # GDAL needs two cells to see their size; add one towards zero
            if first > 0:
                first -= 1
            else:
                last += 1
        return cls(grid, range(first, last + 1))

    @property
    def centres(self) -> np.ndarray:
        return self.grid.centre(np.array(self.indices))

    def places_of(self, degrees: pl.Series) -> np.ndarray:
        return self.grid.index(degrees.to_numpy()).astype(int) - self.indices.start


def fits_in_netcdf(forecast: ForecastOutcome) -> bool:
    return _pixels_per_month(forecast) <= MAX_PIXELS


def to_dataset(forecast: ForecastOutcome) -> "xr.Dataset":
    """What `write_netcdf` writes, read back into memory, so that the two cannot differ."""
    import xarray as xr

    from fishgrounds.netcdf import open_netcdf

    pixels = _pixels_per_month(forecast) * len(forecast.months)
    if pixels > MAX_PIXELS_IN_MEMORY:
        raise InputError(
            f"This forecast would fill a grid of {pixels:,} cell-months, and the limit is "
            f"{MAX_PIXELS_IN_MEMORY:,}. Use its `table`, or choose a larger {Argument('cell')}."
        )
    with TemporaryDirectory(prefix="fishgrounds-") as scratch:
        path = Path(scratch) / "forecast.nc"
        write_netcdf(forecast, path)
        with open_netcdf(path) as dataset:
            dataset.encoding.clear()  # it names a file that is about to go
            return xr.decode_cf(dataset.load())


def write_netcdf(forecast: ForecastOutcome, path: Path) -> None:
    """Longitudes stay in [-180, 180), so a forecast across 180 lies at both edges of the grid."""
    from fishgrounds.netcdf import create_netcdf

    catch = forecast.basis.table
    months = forecast.table.partition_by("month")
    month_bounds = np.array([_bounds_in_days(month) for month in forecast.months])
    lat_axis = _Axis.spanning(forecast.table["lat"], catch.grid)
    lon_axis = _Axis.spanning(forecast.table["lon"], catch.grid)
    title = f"Forecast of {catch.species} CPUE by the model {forecast.model}"

    with create_netcdf(path) as dataset:
        dataset.setncatts({"Conventions": "CF-1.8", "title": title, "source": "fishgrounds"})
        dataset.createVariable("crs", "i4").setncatts(_WGS84)
        _add_coordinate(dataset, "time", month_bounds[:, 0], _TIME)
        lead = dataset.createVariable("lead", "i4", ("time",))
        lead.long_name = "months since the newest catch"
        lead[:] = [rows["lead"][0] for rows in months]
        _add_coordinate(dataset, "lat", lat_axis.centres, _LATITUDE)
        _add_coordinate(dataset, "lon", lon_axis.centres, _LONGITUDE)

        for column, meaning in _meanings(forecast.level).items():
            variable = _add_cpue_variable(dataset, column, meaning, catch.cpue_unit)
            for step, rows in enumerate(months):  # a month at a time, to keep memory bounded
                variable[step] = _as_image(rows, column, lat_axis, lon_axis)

        dataset.createDimension("bounds", 2)
        dataset.createVariable("time_bounds", "f8", ("time", "bounds"))[:] = month_bounds


def _pixels_per_month(forecast: ForecastOutcome) -> int:
    grid = forecast.basis.table.grid
    lat_axis = _Axis.spanning(forecast.table["lat"], grid)
    lon_axis = _Axis.spanning(forecast.table["lon"], grid)
    return len(lat_axis.indices) * len(lon_axis.indices)


def _meanings(level: float) -> dict[str, str]:
    return {
        "predicted": "expected CPUE",
        "lower": f"lower bound of the {level:.0%} interval",
        "upper": f"upper bound of the {level:.0%} interval",
        "anomaly": "expected CPUE less the usual for the month",
    }


def _bounds_in_days(month: date) -> tuple[int, int]:
    next_month = month_start(month_number(month) + 1)
    return (month - _EPOCH).days, (next_month - _EPOCH).days


def _as_image(rows: pl.DataFrame, column: str, lat_axis: _Axis, lon_axis: _Axis) -> np.ndarray:
    image = np.full((len(lat_axis.indices), len(lon_axis.indices)), np.nan, np.float32)
    image_row = lat_axis.places_of(rows["lat"])
    image_column = lon_axis.places_of(rows["lon"])
    image[image_row, image_column] = rows[column].to_numpy()
    return image


def _add_coordinate(
    dataset: "netCDF4.Dataset", name: str, values: np.ndarray, attributes: dict[str, str]
) -> None:
    dataset.createDimension(name, len(values))
    coordinate = dataset.createVariable(name, "f8", (name,))
    coordinate.setncatts(attributes)
    coordinate[:] = values


def _add_cpue_variable(
    dataset: "netCDF4.Dataset", name: str, meaning: str, unit: str
) -> "netCDF4.Variable":
    dimensions = ("time", "lat", "lon")
    variable = dataset.createVariable(name, "f4", dimensions, zlib=True, fill_value=np.nan)
    # The unit is not in `units`, which CF keeps for what UDUNITS can parse.
    variable.setncatts(
        {"long_name": f"{meaning} ({unit})", "grid_mapping": "crs", "cpue_unit": unit}
    )
    return variable
