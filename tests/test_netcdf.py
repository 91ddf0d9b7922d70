from pathlib import Path
from types import SimpleNamespace

import netCDF4
import numpy as np
import pytest
import xarray as xr

from fishgrounds.netcdf import open_netcdf, release, write_netcdf

DATASET = xr.Dataset({"sst": ("x", np.array([20.0, np.nan]), {"units": "°C"})})


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """One that the NetCDF library cannot use, as on Windows."""

    def ascii_only(name, *arguments, **options):
        str(name).encode("ascii")
        return netCDF4.Dataset(name, *arguments, **options)

    monkeypatch.setattr("fishgrounds.netcdf.netCDF4", SimpleNamespace(Dataset=ascii_only))
    (tmp_path / "海洋").mkdir()
    return tmp_path / "海洋"


def test_a_file_is_written_and_read_without_the_library_seeing_its_path(folder):
    write_netcdf(DATASET, folder / "a.nc")
    with open_netcdf(folder / "a.nc") as dataset:
        pass
    xr.testing.assert_identical(dataset.load(), DATASET)  # it opens again when it is read


@pytest.mark.parametrize("format", ["NETCDF3_CLASSIC", "NETCDF3_64BIT", "NETCDF3_64BIT_DATA"])
def test_a_small_classic_file(folder, format):
    DATASET.to_netcdf(folder.parent / "a.nc", format=format, engine="netcdf4")
    with open_netcdf((folder.parent / "a.nc").rename(folder / "a.nc")) as dataset:
        xr.testing.assert_identical(dataset, DATASET)


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's list of mappings")
def test_a_file_leaves_memory_each_time_that_it_is_released(folder):
    write_netcdf(DATASET, folder / "mapped.nc")
    dataset = open_netcdf(folder / "mapped.nc")
    for _ in range(2):
        dataset["sst"].to_numpy()
        assert b"mapped.nc" in Path("/proc/self/maps").read_bytes()
        release(dataset)
        assert b"mapped.nc" not in Path("/proc/self/maps").read_bytes()
