"""Every real file, against the NetCDF library's own decoding and a plain loop."""

import netCDF4
import numpy as np
import pandas as pd
import pytest
from ocean.grids import means, plain_mean
from pytest import approx

from fishgrounds.errors import InputError
from fishgrounds.ocean import STUDY_VARIABLES, read_ocean

PACIFIC = (-177.5, -17.5)


@pytest.mark.parametrize(
    ("file", "theirs", "place", "ours", "month", "cell"),
    [
        ("south_pacific/ersstv5_sst.nc", "sst", (245,), "sst", "2010-06", PACIFIC),
        ("south_pacific/godas_sshg.nc", "sshg", (245,), "ssh", "2010-06", (152.5, -27.5)),
        ("south_pacific/chl_monthly_climatology.nc", "chl", (5,), "chl", "2010-06", PACIFIC),
        ("south_pacific/sss_monthly_climatology.nc", "SALT", (11,), "sss", "2010-12", PACIFIC),
        (
            "south_pacific/temperature_monthly_climatology.nc",
            "TEMP",
            (2, 7),
            "temp_125",
            "2010-03",
            PACIFIC,
        ),
        (
            "south_pacific/salinity_annual_climatology.nc",
            "SALT",
            (8,),
            "salt_200",
            "2010-03",
            PACIFIC,
        ),
        ("layouts/erddap_edmw_sst.nc", "sst", (0, 0), "sst", "2023-08", (72.5, 17.5)),
        (
            "layouts/erddap_modis_chl_altitude_pm180.nc",
            "chlorophyll",
            (0, 0),
            "chl",
            "2021-12",
            (-117.5, 32.5),
        ),
        (
            "layouts/erddap_oceanwatch_occci_chl.nc",
            "chlor_a",
            (13,),
            "chl",
            "1999-02",
            (-157.5, 22.5),
        ),
        ("layouts/ersst.v5.200712.nc", "sst", (0, 0), "sst", "2007-12", (-2.5, -7.5)),
        ("layouts/ersst.v5.200801.nc", "sst", (0, 0), "sst", "2008-01", (-2.5, -7.5)),
        (
            "layouts/mur_sst_kelvin_packed.nc",
            "analysed_sst",
            (0,),
            "sst",
            "2021-12",
            (-122.5, 32.5),
        ),
        (
            "layouts/cmems_webform_test_data_webform.nc",
            "uo",
            (slice(None), 0),
            "uo",
            "2025-01",
            (2.5, 52.5),
        ),
        (
            "layouts/S20080012008031.L3m_MO_CHL_chlor_a_9km.nc",
            "chlor_a",
            (),
            "chl",
            "2008-01",
            None,
        ),
    ],
)
def test_grids(real_data, file, theirs, place, ours, month, cell):
    path = real_data / "ocean" / file
    with netCDF4.Dataset(path) as dataset:
        variable = dataset[theirs]
        lat, lon = (np.array(dataset[dim][:], dtype=float) for dim in variable.dimensions[-2:])
        field = variable[(*place, ...)].astype(float).filled(np.nan) - 273.15 * (
            theirs == "analysed_sst"
        )
    field = field.mean(axis=0) if field.ndim == 3 else field
    if cell is None:  # nearly all of this file is blank
        row, column = np.argwhere(np.isfinite(field))[0]
        cell = (lon[column] // 5 * 5 + 2.5, lat[row] // 5 * 5 + 2.5)
    even = [np.linspace(axis[0], axis[-1], len(axis)) for axis in (lon, lat)]
    found = means(
        path, [month], [cell], variable=ours, names={"uo": "uo"} if ours == "uo" else None
    )
    assert found == approx([plain_mean(field, *even, cell, 5)], rel=2e-4)
    assert found[0] is not None


def test_the_south_pacific_folder_gives_all_19_variables(real_data):
    ocean = read_ocean(real_data / "ocean/south_pacific")
    assert (tuple(ocean.variables), ocean.notes) == (STUDY_VARIABLES, ())
    assert [name for name, one in ocean.variables.items() if not one.is_climatology] == [
        "sst",
        "nino34",
        "density",
        "ssh",
        "ssha",
    ]


def test_currents_need_a_name(real_data):
    with pytest.raises(InputError, match=r"\(uo, vo\).*names="):
        read_ocean(real_data / "ocean/layouts/cmems_webform_test_data_webform.nc")


def test_the_buoy(real_data):
    path = real_data / "ocean/layouts/erddap_virtual_buoy_sst.csv"
    days = pd.read_csv(path, skiprows=[1])
    expected = days.groupby(days.time.str[:7]).analysed_sst.mean()
    assert means(path, expected.index, [(-121.5, 34.5)], size=1) == approx(expected.tolist())


@pytest.mark.parametrize(
    ("file", "name", "values"),
    [
        ("south_pacific/sstoi.indices.txt", "nino34", {"1982-01": 0.08, "2026-03": 0.03}),
        (
            "layouts/nina34.anom.data",
            "nino34",
            {"1949-12": None, "1950-01": -1.99, "2024-08": -0.07, "2024-09": None},
        ),
        ("layouts/oni.ascii.txt", "oni", {"1950-01": -1.53, "2024-12": -0.53}),
    ],
)
def test_indices(real_data, file, name, values):
    assert means(real_data / "ocean" / file, values, variable=name) == list(values.values())


def test_true_zeros_of_sea_surface_height_are_kept(real_data):
    path = real_data / "ocean/south_pacific/godas_sshg.nc"
    months = np.arange("1990-01", "2021-01", dtype="datetime64[M]").astype(str)
    where = {"months": months, "cells": [(x, -43.5) for x in np.arange(150.5, 155)], "size": 1}
    as_stored = means(path, variable="own", names={"own": "sshg"}, **where)
    assert means(path, variable="ssh", **where) == as_stored
