"""Small grids to test with, and a slow, plain way to average them."""

from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import xarray as xr

from fishgrounds.ocean import read_ocean

LON, LAT = np.arange(170.5, 190), np.arange(-9.5, 10)


def grid(
    values=20.0, *, name="sst", lon=LON, lat=LAT, time=("2020-01-01",), depth=None, **attributes
):
    """A dataset on time, depth, lat and lon.

    `values` is broadcast, or called with the longitudes and latitudes.
    """
    axes = {
        "time": None if time is None else pd.to_datetime(list(time)),
        "depth": depth,
        "lat": lat,
        "lon": lon,
    }
    axes = {dim: np.asarray(axis) for dim, axis in axes.items() if axis is not None}
    if callable(values):
        values = values(*np.meshgrid(lon, lat))
    filled = np.broadcast_to(values, [len(axis) for axis in axes.values()]).astype(float)
    return xr.Dataset({name: (tuple(axes), filled, attributes)}, axes)


def by_step(*values):
    return np.reshape(values, (-1, 1, 1))


def wavy(lon, lat):
    return 20 + 5 * np.sin(np.radians(7 * lon)) + lat / 10


def save(dataset, path, **options):
    dataset.to_netcdf(path, **options)
    return path


def rows(months=("2020-01",), cells=((177.5, 2.5),)):
    listed = [
        (date.fromisoformat(f"{month}-01"), float(x), float(y))
        for month in months
        for x, y in cells
    ]
    return pl.DataFrame(listed, ["month", "lon", "lat"], orient="row")


def means(paths, months=("2020-01",), cells=((177.5, 2.5),), size=5, variable="sst", **options):
    return (
        read_ocean(paths, [variable], **options)
        .cell_means(rows(months, cells), size)[variable]
        .to_list()
    )


def plain_mean(field, lon, lat, cell, size):
    """Pixel by pixel, for an evenly spaced grid."""
    width, height = abs(float(lon[1] - lon[0])), abs(float(lat[1] - lat[0]))
    total = area = 0.0
    for row, y in enumerate(map(float, lat)):
        south, north = (
            max(y - height / 2, cell[1] - size / 2),
            min(y + height / 2, cell[1] + size / 2),
        )
        for column, x in enumerate(map(float, lon) if north > south else ()):
            offset = (x - cell[0] + 180) % 360 - 180
            across = min(offset + width / 2, size / 2) - max(offset - width / 2, -size / 2)
            if across > 0 and not np.isnan(field[row, column]):
                weight = across * (np.sin(np.radians(north)) - np.sin(np.radians(south)))
                total, area = total + weight * field[row, column], area + weight
    return total / area if area else None
