"""The folder of downloads: a file for each product and year, which is replaced whole as months are added."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import xarray as xr

from fishgrounds.errors import InputError
from fishgrounds.geo import Region
from fishgrounds.ocean.fetch.products import Product
from fishgrounds.ocean.fields import COVER, FORMAT
from fishgrounds.ocean.files import open_netcdf
from fishgrounds.ocean.indices import Index
from fishgrounds.ocean.means import Cells
from fishgrounds.tables import output_file

FORMAT_VERSION = 1


class Store:
    """One product's months, as 1 degree means over a region of whole degrees."""

    def __init__(self, folder: Path, product: Product, region: Region) -> None:
        self.folder, self.product, self.region = folder, product, region
        self.lon = region.west + 0.5 + np.arange(region.width)
        self.lat = np.arange(region.south, region.north) + 0.5
        lon, lat = np.meshgrid(self.lon, self.lat)
        self.cells = Cells.at(lon.ravel(), lat.ravel(), size=1)

    def months(self) -> set[int]:
        """The months that earlier runs saved."""
        files = (
            file
            for file in self.folder.glob("*.nc")
            if re.fullmatch(rf"{self.product.name}_\d{{4}}", file.stem)
        )
        return {month for file in files for month in _months(self._load(file))}

    def add(
        self, months: np.ndarray, values: Mapping[str, tuple[np.ndarray, np.ndarray, str]]
    ) -> None:
        """Save months of one year. Each variable has its means and cover by month and cell, and its units."""
        dims, shape = ("time", "lat", "lon"), (len(months), len(self.lat), len(self.lon))
        new = xr.Dataset(
            {"retrieved": ("time", [_today()] * len(months))}, {"time": _time_axis(months)}
        )
        for name, (means, cover, units) in values.items():
            about = {"units": "1", "long_name": f"share of the cell's area that {name} rests on"}
            new[COVER.format(name)] = dims, cover.reshape(shape).astype("f4"), about
            new[name] = (
                dims,
                means.reshape(shape).astype("f4"),
                {"units": units, "cell_methods": "area: time: mean"},
            )
        path = self.folder / f"{self.product.name}_{1970 + months[0] // 12}.nc"
        if path.exists():
            earlier = self._load(path)[list(new)].drop_vars(["lon", "lat"]).set_xindex("time")
            new = xr.concat([earlier, new], "time").sortby("time")
        for axis, centres, units in (
            ("lon", self.lon, "degrees_east"),
            ("lat", self.lat, "degrees_north"),
        ):
            new[axis] = axis, centres, {"units": units, "bounds": f"{axis}_bounds"}
            new[f"{axis}_bounds"] = (axis, "side"), centres[:, None] + [-0.5, 0.5]
        _save(new.assign_attrs(region=str(self.region)), path, self.product)

    def _load(self, path: Path) -> xr.Dataset:
        earlier = _load_own(path)
        if (earlier.attrs["source"], earlier.attrs["region"]) != (
            self.product.source,
            str(self.region),
        ):
            raise InputError(
                f"{path}: holds {earlier.attrs['source']} for the region {earlier.attrs['region']}, not "
                f"{self.product.source} for {self.region}. Choose another --out, or delete {self.product.name}_*.nc."
            )
        return earlier


def save_index(folder: Path, product: Product, index: Index) -> None:
    """NOAA revises past values, so an index is always replaced."""
    path = folder / f"{product.name}.nc"
    if path.exists():
        _load_own(path)
    values = ("time", list(index.values.values()), {"units": "degree_C"})
    _save(
        xr.Dataset({index.name: values}, {"time": _time_axis(np.array(list(index.values)))}),
        path,
        product,
    )


def _load_own(path: Path) -> xr.Dataset:
    with open_netcdf(path) as dataset:
        if dataset.attrs.get(FORMAT) != FORMAT_VERSION:
            raise InputError(
                f"{path}: was not written by this version of `ocean fetch`. Choose another --out."
            )
        return dataset.load()


def _save(dataset: xr.Dataset, path: Path, product: Product) -> None:
    about = {
        "Conventions": "CF-1.8",
        FORMAT: FORMAT_VERSION,
        "source": product.source,
        "date_retrieved": _today(),
    }
    with output_file(path) as staged:
        dataset.drop_encoding().assign_attrs(about).to_netcdf(
            staged,
            engine="netcdf4",
            encoding={name: {"zlib": True} for name in dataset if dataset[name].ndim == 3},
        )


def _today() -> str:
    return datetime.now(UTC).date().isoformat()


def _time_axis(months: np.ndarray) -> xr.Variable:
    days = months.astype("datetime64[M]").astype("datetime64[D]").astype("i4")
    return xr.Variable("time", days, {"units": "days since 1970-01-01", "calendar": "standard"})


def _months(dataset: xr.Dataset) -> list[int]:
    return (
        dataset["time"]
        .to_numpy()
        .astype("datetime64[D]")
        .astype("datetime64[M]")
        .astype(int)
        .tolist()
    )
