"""The folder of downloads. Each product has a file for each year, which is replaced whole."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np
import xarray as xr

from fishgrounds.addresses import without_secrets
from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.geo import Region
from fishgrounds.months import month_number, month_start, year_of
from fishgrounds.netcdf import open_netcdf, write_netcdf
from fishgrounds.ocean.fetch.products import Product
from fishgrounds.ocean.indices import Index
from fishgrounds.ocean.means import CellMeans, Cells
from fishgrounds.ocean.quantities import parse_variable
from fishgrounds.ocean.stored import COVER, FORMAT
from fishgrounds.tables import output_file

FORMAT_VERSION = 1

_EPOCH = date(1970, 1, 1)
_DAYS_SHARE = "days_share"
_AT_SURFACE = {
    "temp": "sea_surface_temperature",
    "salt": "sea_surface_salinity",
    "chl": "mass_concentration_of_chlorophyll_a_in_sea_water",
    "ssh": "sea_surface_height_above_geoid",
    "ssha": "sea_surface_height_above_mean_sea_level",
    "density": "sea_surface_density",
}
_AT_DEPTH = {"temp": "sea_water_temperature", "salt": "sea_water_salinity"}
"""CF's standard names, by quantity."""


@dataclass(frozen=True, eq=False)
class SavedMonth:
    number: int
    days_share: float
    """How much of the month the service had published."""
    retrieved: str
    variables: Mapping[str, CellMeans]
    """Each with arrays by cell."""


class Store:
    """One product's months, as 1 degree means over a region of whole degrees."""

    def __init__(self, folder: Path, product: Product, region: Region) -> None:
        self.folder = folder
        self.product = product
        self.region = region
        self._lon = region.west + 0.5 + np.arange(region.width)
        self._lat = np.arange(region.south, region.north) + 0.5
        lon, lat = np.meshgrid(self._lon, self._lat)
        self.cells = Cells.at(lon.ravel(), lat.ravel(), size=1)

    def years(self) -> list[int]:
        """The years that have a file."""
        pattern = re.compile(rf"{self.product.name}_(\d{{4}})\.nc")
        matches = (pattern.fullmatch(file.name) for file in self.folder.glob("*.nc"))
        return sorted(int(match[1]) for match in matches if match)

    def load(self, year: int) -> list[SavedMonth]:
        path = self._path(year)
        if not path.exists():
            return []
        saved = _load_own(path)
        source = without_secrets(saved.attrs["source"])
        if source != self.product.source or saved.attrs["region"] != str(self.region):
            raise InputError(
                f"{path}: holds {source} for the region {saved.attrs['region']}, not "
                f"{self.product.source} for {self.region}. Choose another {Argument('out')}, or "
                f"delete {self.product.name}_*.nc."
            )
        return [self._month_at(saved.isel(time=step)) for step in range(saved.sizes["time"])]

    def add(self, months: Sequence[SavedMonth], units: str) -> None:
        """Save months of one year, in place of any earlier copies of them."""
        year = year_of(months[0].number)
        by_number = {month.number: month for month in [*self.load(year), *months]}
        ordered = [by_number[number] for number in sorted(by_number)]
        _save(self._dataset(ordered, units), self._path(year), self.product)

    def _path(self, year: int) -> Path:
        return self.folder / f"{self.product.name}_{year}.nc"

    def _month_at(self, step: xr.Dataset) -> SavedMonth:
        def by_cell(name: str) -> np.ndarray:
            return step[name].to_numpy().ravel()

        return SavedMonth(
            number=month_number(_EPOCH + timedelta(days=int(step["time"]))),
            days_share=float(step.get(_DAYS_SHARE, 1.0)),  # release 0.1.0 did not record it
            retrieved=str(step["retrieved"].item()),
            variables={
                name: CellMeans(by_cell(name), by_cell(COVER.format(name)))
                for name in self.product.variables
            },
        )

    def _dataset(self, months: Sequence[SavedMonth], units: str) -> xr.Dataset:
        dataset = _time_axis([month.number for month in months])
        dataset.attrs["region"] = str(self.region)
        _add_degrees(dataset, "lat", self._lat, "latitude", "degrees_north")
        _add_degrees(dataset, "lon", self._lon, "longitude", "degrees_east")
        dataset["retrieved"] = xr.Variable(
            "time", [month.retrieved for month in months], {"long_name": "date of retrieval"}
        )
        dataset[_DAYS_SHARE] = xr.Variable(
            "time",
            [month.days_share for month in months],
            {"long_name": "share of the month that the service had published", "units": "1"},
        )
        for name in self.product.variables:
            values = [month.variables[name] for month in months]
            about_cover = {"long_name": f"share of the area that {name} rests on", "units": "1"}
            dataset[name] = self._maps([one.means for one in values], _describe(name, units))
            dataset[COVER.format(name)] = self._maps([one.cover for one in values], about_cover)
        return dataset

    def _maps(self, by_cell: Sequence[np.ndarray], attributes: dict[str, str]) -> xr.Variable:
        values = np.array(by_cell, "f4").reshape(-1, len(self._lat), len(self._lon))
        return xr.Variable(("time", "lat", "lon"), values, attributes, encoding={"zlib": True})


def save_index(folder: Path, product: Product, index: Index) -> None:
    """NOAA revises past values, so an index is always replaced."""
    path = folder / f"{product.name}.nc"
    if path.exists():
        _load_own(path)  # or it is a user's file
    months = sorted(index.values)
    dataset = _time_axis(months)
    about = {"long_name": "Nino 3.4 sea surface temperature anomaly", "units": "degree_C"}
    dataset[index.name] = xr.Variable("time", [index.values[month] for month in months], about)
    _save(dataset, path, product)


def today() -> date:
    return datetime.now(UTC).date()


def _load_own(path: Path) -> xr.Dataset:
    with open_netcdf(path) as dataset:
        if dataset.attrs.get(FORMAT) != FORMAT_VERSION:
            raise InputError(
                f"{path}: was not written by this version of `ocean fetch`. "
                f"Choose another {Argument('out')}."
            )
        return dataset.load()


def _save(dataset: xr.Dataset, path: Path, product: Product) -> None:
    dataset.attrs |= {
        "Conventions": "CF-1.8",
        "title": f"Monthly means of {product.name}",
        "source": product.source,
        "history": f"{today()} fishgrounds ocean fetch",
        "date_retrieved": str(today()),
        FORMAT: np.int32(FORMAT_VERSION),
    }
    for variable in dataset.variables.values():
        if variable.ndim < 3:  # CF allows no fill value on axes or their bounds
            variable.encoding["_FillValue"] = None
    with output_file(path) as staged:
        write_netcdf(dataset, staged)


def _describe(name: str, units: str) -> dict[str, str]:
    quantity, depth_m = parse_variable(name)
    standard_name = (_AT_DEPTH if depth_m else _AT_SURFACE).get(quantity.name)
    words = standard_name.replace("_", " ") if standard_name else name
    attributes = {
        "standard_name": standard_name,
        "long_name": f"{words} at {depth_m:g} m" if depth_m else words,
        "units": units,
        "cell_methods": "area: time: mean",
    }
    return {key: value for key, value in attributes.items() if value}


def _time_axis(months: Sequence[int]) -> xr.Dataset:
    """Each month is stamped with its first day."""
    days = [[(month_start(month + end) - _EPOCH).days for end in (0, 1)] for month in months]
    bounds = np.array(days, "i4")
    about = {
        "standard_name": "time",
        "units": f"days since {_EPOCH}",
        "calendar": "standard",
        "bounds": "time_bounds",
    }
    return xr.Dataset(
        {"time_bounds": (("time", "side"), bounds)}, {"time": ("time", bounds[:, 0], about)}
    )


def _add_degrees(
    dataset: xr.Dataset, axis: str, centres: np.ndarray, standard_name: str, units: str
) -> None:
    about = {"standard_name": standard_name, "units": units, "bounds": f"{axis}_bounds"}
    dataset[axis] = xr.Variable(axis, centres, about)
    dataset[f"{axis}_bounds"] = xr.Variable((axis, "side"), centres[:, None] + [-0.5, 0.5])
