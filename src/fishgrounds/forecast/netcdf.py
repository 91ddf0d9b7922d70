"""A forecast as CF NetCDF, which QGIS, ArcGIS and xarray open as a georeferenced grid with a band for each month."""

from datetime import date
from pathlib import Path

import netCDF4
import numpy as np
import polars as pl

from fishgrounds.geo import Grid
from fishgrounds.months import month_number, month_start

MAX_PIXELS = 20_000_000
_EPOCH = date(1970, 1, 1)
_WGS84 = {
    "grid_mapping_name": "latitude_longitude",
    "longitude_of_prime_meridian": 0.0,
    "semi_major_axis": 6378137.0,
    "inverse_flattening": 298.257223563,
    "crs_wkt": 'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],'
    'UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]',
}


def fits_in_netcdf(forecast: pl.DataFrame, grid: Grid) -> bool:
    """A few small cells far apart would make a vast grid of nothing."""
    return (
        np.prod([np.ptp(forecast[axis].to_numpy()) / grid.size + 1 for axis in ("lon", "lat")])
        <= MAX_PIXELS
    )


def write_netcdf(
    path: Path, forecast: pl.DataFrame, grid: Grid, title: str, unit: str, level: float
) -> None:
    """Longitudes stay in [-180, 180), so a forecast that crosses 180 lies at both edges of a world-wide grid."""
    months = forecast.partition_by("month")
    meanings = {
        "predicted": "expected CPUE",
        "lower": f"lower bound of the {level:.0%} interval",
        "upper": f"upper bound of the {level:.0%} interval",
        "anomaly": "expected CPUE less the usual for the month",
    }
    with netCDF4.Dataset(path, "w") as dataset:
        dataset.setncatts({"Conventions": "CF-1.8", "title": title, "source": "fishgrounds"})
        dataset.createVariable("crs", "i4").setncatts(_WGS84)
        numbers = [month_number(rows["month"][0]) for rows in months]
        days = np.array(
            [[(month_start(number + end) - _EPOCH).days for end in (0, 1)] for number in numbers]
        )
        time = {
            "standard_name": "time",
            "units": f"days since {_EPOCH}",
            "calendar": "standard",
            "axis": "T",
        }
        _add_axis(dataset, "time", days[:, 0], time | {"bounds": "time_bounds"})
        dataset.createVariable("lead", "i4", ("time",)).long_name = "months since the newest catch"
        dataset["lead"][:] = [rows["lead"][0] for rows in months]
        south = _add_degrees(dataset, forecast["lat"], grid, "latitude", "degrees_north", "Y")
        west = _add_degrees(dataset, forecast["lon"], grid, "longitude", "degrees_east", "X")

        for name, meaning in meanings.items():
            values = dataset.createVariable(
                name, "f4", ("time", "lat", "lon"), zlib=True, fill_value=np.nan
            )
            # Not `units`, which CF keeps for what UDUNITS can parse.
            values.setncatts(
                {"long_name": f"{meaning} ({unit})", "grid_mapping": "crs", "cpue_unit": unit}
            )
            for step, rows in enumerate(months):
                image = np.full(values.shape[1:], np.nan, np.float32)
                row, column = (
                    grid.index(rows[axis].to_numpy()).astype(int) for axis in ("lat", "lon")
                )
                image[row - south, column - west] = rows[name].to_numpy()
                values[step] = image
        dataset.createDimension(
            "bounds", 2
        )  # last, since GIS programs offer the layers in this order
        dataset.createVariable("time_bounds", "f8", ("time", "bounds"))[:] = days


def _add_degrees(
    dataset: netCDF4.Dataset, degrees: pl.Series, grid: Grid, name: str, units: str, axis: str
) -> int:
    """Add a regular axis over the cells, and return the grid's number for its first one."""
    numbers = grid.index(degrees.to_numpy()).astype(int)
    first, last = int(numbers.min()), int(numbers.max())
    if first == last:  # GDAL needs two cells to see their size
        first, last = (first - 1, last) if first > 0 else (first, last + 1)
    centres = grid.centre(np.arange(first, last + 1))
    _add_axis(dataset, degrees.name, centres, {"standard_name": name, "units": units, "axis": axis})
    return first


def _add_axis(dataset: netCDF4.Dataset, name: str, values: np.ndarray, attributes: dict) -> None:
    dataset.createDimension(name, len(values))
    dataset.createVariable(name, "f8", (name,)).setncatts(attributes)
    dataset[name][:] = values
