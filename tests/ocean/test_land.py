"""Land is left out of every mean, however a file marks it."""

import numpy as np
import pytest
import xarray as xr
from ocean.grids import LAT, LON, grid, means, save
from pytest import approx

from fishgrounds.errors import InputError
from fishgrounds.ocean import read_ocean

IS_LAND = np.broadcast_to(LON < 177, (len(LAT), len(LON)))
"""Two fifths of the usual cell."""


def coast(land=12.0, sea=26.0, **attributes):
    return grid(np.where(IS_LAND, land, sea), **attributes)


def mask(land, sea, **attributes):
    return ("lat", "lon"), np.where(IS_LAND, land, sea).astype("i1"), attributes


@pytest.mark.parametrize(
    "masks",
    [
        {"m": mask(0, 1, standard_name="sea_binary_mask")},
        {"m": mask(1, 0, standard_name="land_binary_mask")},
        {"sftof": mask(0, 40, standard_name="sea_area_fraction", units="%")},
        {"sftlf": mask(100, 40, standard_name="land_area_fraction", units="%")},
        {"mask": mask(2, 9, flag_masks=[1, 2, 4, 8], flag_meanings="water land lake sea_ice")},
        {"surface": mask(0, 2, flag_values=[0, 1, 2], flag_meanings="land lake ocean")},
        {"mask": mask(2, 1, comment="1=open-sea, 2=land")},
        {"land_mask": mask(0, 1, long_name="land: 0, sea: 1")},
        {"landmask": mask(1, 0)},
        {"LANDSEA": mask(1, 0, comment="1 = land")},
        {"mask_rho": mask(0, 1)},
    ],
)
def test_the_files_own_mask(tmp_path, masks):
    assert means(save(coast().assign(masks), tmp_path / "sst.nc")) == approx([26])


@pytest.mark.parametrize("sides", [(0, 1), (1, 0)])
def test_a_bare_mask_is_understood_from_the_values_under_it(tmp_path, sides):
    dataset = coast(land=0, sea=0.3, name="uo").assign(mask=mask(*sides))
    path = save(dataset, tmp_path / "uo.nc")
    assert means(path, variable="current", names={"current": "uo"}) == approx([0.3])


def test_a_mask_that_nothing_explains_is_refused(tmp_path):
    with pytest.raises(InputError, match="which of its values mark land"):
        means(save(coast().assign(mask=mask(0, 1)), tmp_path / "sst.nc"))


@pytest.mark.parametrize("is_land_set", [True, False])
def test_a_mask_in_a_file_of_its_own_is_understood_from_the_coastline(tmp_path, is_land_set):
    off_namibia = {"lon": np.arange(10.5, 20), "lat": [-23.5, -22.5]}
    field = grid(lambda lon, lat: np.where(lon > 14, 30, 16), **off_namibia)
    save(field, tmp_path / "sst.nc")
    save(((field == 30) == is_land_set).astype("i2").rename(sst="mask"), tmp_path / "lsmask.nc")
    assert means(tmp_path, cells=[(12.5, -22.5), (17.5, -22.5)]) == approx([16, None])
    assert read_ocean(tmp_path).notes == ()


def test_a_mask_by_depth_marks_the_sea_floor(tmp_path):
    dataset = grid([[np.where(IS_LAND, 30, 20)] * 2], name="thetao", depth=[0, 100])
    dataset["tmask"] = ("depth", "lat", "lon"), np.array([IS_LAND | True, ~IS_LAND], "i1")
    dataset["tmask"].attrs["standard_name"] = "sea_binary_mask"
    path = save(dataset, tmp_path / "t.nc")
    assert means(path) + means(path, variable="temp_100") == approx([24, 20])


@pytest.mark.parametrize(
    "limits",
    [
        {"valid_min": np.int16(-300), "valid_max": np.int16(4500)},
        {"valid_range": [-300, 4500]},
        {"valid_min": np.int16(-300)},
        {"valid_range": np.array([-3, 45], "f4")},
        {"valid_min": np.int16(-3), "valid_max": np.int16(45)},
    ],
)
def test_a_valid_range_in_either_scale(tmp_path, limits):
    packed = coast(land=-999, sea=2600, scale_factor=0.01, **limits).astype("i2")
    assert means(save(packed, tmp_path / "sst.nc")) == approx([26])


@pytest.mark.parametrize(
    ("dataset", "variable", "value"),
    [
        (coast(0), "sst", 26),
        (coast(0, 299.15, units="K"), "sst", 26),
        (coast(273.15, 299.15, units="K").astype("f4"), "sst", 26),
        (coast(-1500, 1100, scale_factor=0.01, add_offset=15.0).astype("i2"), "sst", 26),
        (coast(0, 35, name="sss"), "sss", 35),
        (coast(0, 0.2, name="chl"), "chl", 0.2),
        (coast(0, 0.5, name="zos"), "ssh", 0.5),
        (coast(-32767, 5000, name="zos", scale_factor=1e-4).astype("i2"), "ssh", 0.5),
    ],
)
def test_land_as_zero_or_never_written(tmp_path, dataset, variable, value):
    assert means(save(dataset, tmp_path / "x.nc"), variable=variable) == approx([value], abs=1e-4)


def test_polar_water_at_zero_is_kept_and_polar_land_is_not(tmp_path):
    fine = {"lon": np.arange(175.05, 180, 0.1), "lat": np.arange(0.05, 5, 0.1)}
    water = grid(lambda lon, lat: (lon - 176.05).round(1), **fine)  # from -1 to 3.9
    assert means(save(water, tmp_path / "sea.nc")) == approx([1.45])
    with_land = xr.where(water.lon > 179, 0, water)
    assert means(save(with_land, tmp_path / "coast.nc")) == approx([0.95], abs=0.03)


def test_a_users_own_variable_keeps_its_zeros(tmp_path):
    path = save(coast(0, 1, name="ice"), tmp_path / "ice.nc")
    assert means(path, variable="ice", names={"ice": "ice"}) == approx([0.6])


@pytest.mark.parametrize("mark", [-1, -9.99])
def test_a_small_mark_for_land_is_left_out(tmp_path, mark):
    assert means(save(coast(land=mark).astype("f4"), tmp_path / "sst.nc")) == approx([26])


def test_water_at_minus_one_degree_is_kept(tmp_path):
    cold = grid(lambda lon, lat: np.clip(-1 + (lon - 175.5) / 10 + 0 * lat, -1, None))
    cold = cold.sel(lon=slice(175, 180))
    assert means(save(cold, tmp_path / "sst.nc")) == approx([float(cold["sst"].mean())])
