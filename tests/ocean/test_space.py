"""Means over cells, whatever the grid's layout."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ocean.grids import LAT, grid, means, plain_mean, rows, save, wavy
from pytest import approx

from fishgrounds.errors import InputError
from fishgrounds.ocean import read_ocean, tiles

CELLS = [(177.5, 2.5), (-177.5, -2.5), (2.5, 7.5), (-2.5, -7.5), (22.5, 2.5), (17.5, 2.5)]


@pytest.mark.parametrize("west", [-179.5, 0.5, 20.5])
@pytest.mark.parametrize("lat", [LAT, LAT[::-1]])
def test_every_convention_gives_the_same_means(tmp_path, west, lat):
    lon = np.arange(-179.5, 180)
    expected = [plain_mean(wavy(*np.meshgrid(lon, LAT)), lon, LAT, cell, 5) for cell in CELLS]
    path = save(grid(wavy, lon=west + np.arange(360), lat=lat), tmp_path / "sst.nc")
    assert means(path, cells=CELLS) == approx(expected)


@given(
    step=st.sampled_from([0.25, 0.7, 1, 2, 7.5]),
    west=st.sampled_from([-20, -10.3, 165, 350]),
    size=st.sampled_from([0.5, 1, 5]),
    seed=st.integers(0, 99),
)
def test_means_agree_with_a_plain_loop(tmp_path_factory, step, west, size, seed):
    random = np.random.default_rng(seed)
    lon, lat = west + np.arange(0, 30, step), np.arange(40, 70, step)
    field = np.where(
        random.random((len(lat), len(lon))) < 0.3,
        np.nan,
        random.uniform(5, 25, (len(lat), len(lon))),
    )
    cells = (random.uniform([west, 40], [west + 25, 65], (4, 2)) // size + 0.5) * size
    path = save(grid(field, lon=lon, lat=lat), tmp_path_factory.mktemp("grid") / "sst.nc")
    expected = [plain_mean(field, lon, lat, cell, size) for cell in cells]
    assert means(path, cells=cells, size=size) == approx(expected)


def test_a_pixel_on_a_cell_edge_is_shared(tmp_path):
    path = save(
        grid(lambda lon, lat: 10 + 10 * (lon == 180), lon=np.arange(170, 191)), tmp_path / "sst.nc"
    )
    assert means(path, cells=[(177.5, 2.5), (-177.5, 2.5)]) == approx(
        [11, 11]
    )  # half a degree in five


def test_a_column_repeated_at_the_seam_counts_once(tmp_path):
    path = save(
        grid(lambda lon, lat: 10 + 10 * (abs(lon) == 180), lon=np.arange(-180, 181)),
        tmp_path / "sst.nc",
    )
    assert means(path, cells=[(177.5, 2.5), (-177.5, 2.5)]) == approx([11, 11])


def test_pixels_count_by_area(tmp_path):
    path = save(grid([[10], [20]], lat=[15, 45]), tmp_path / "sst.nc")
    low, high = 0.5, np.sqrt(3) / 2 - 0.5  # sin 30 - sin 0, and sin 60 - sin 30
    assert means(path, cells=[(180, 30)], size=60) == approx(
        [(10 * low + 20 * high) / (low + high)]
    )


def test_an_extract_across_180_does_not_stretch_round_the_world(tmp_path):
    path = save(grid(lon=[-179.5, -178.5, -177.5, 177.5, 178.5, 179.5]), tmp_path / "sst.nc")
    assert means(path, cells=[(177.5, 2.5), (-177.5, 2.5), (172.5, 2.5), (2.5, 2.5)]) == approx(
        [20, 20, None, None]
    )


def test_single_precision_leaks_nothing_into_the_next_cell(tmp_path):
    lon = (120.05 + 0.1 * np.arange(10)).astype("f4")
    path = save(grid(lambda x, y: np.where(x < 120.3, 20, np.nan), lon=lon), tmp_path / "sst.nc")
    assert means(path, cells=[(120.25, 0.05), (120.35, 0.05)], size=0.1) == approx([20, None])


def test_a_station_on_a_corner_belongs_to_one_cell(tmp_path):
    path = save(grid(lon=[175.0], lat=[0.0]), tmp_path / "sst.nc")
    assert means(path, cells=[(177.5, 2.5), (172.5, 2.5), (177.5, -2.5)]) == approx(
        [20, None, None]
    )


def test_extracts_that_share_an_edge_equal_the_whole(tmp_path):
    whole = grid(wavy, lon=np.arange(170, 191))
    halves = [
        save(whole.sel(lon=part), tmp_path / f"{part.start}.nc")
        for part in (slice(170, 177), slice(177, 190))
    ]
    assert means(halves) == approx(means(save(whole, tmp_path / "whole.nc")))


@pytest.mark.parametrize("other", [grid(21.0), grid(21.0, lon=np.arange(170, 190, 2))])
def test_two_products_are_not_blended(tmp_path, other):
    with pytest.raises(InputError, match=r"a\.nc.*b\.nc.*2020-01"):
        means([save(grid(), tmp_path / "a.nc"), save(other, tmp_path / "b.nc")])


def test_small_blocks_give_the_same_means(tmp_path, monkeypatch):
    days = np.arange("2020-01-20", "2020-02-10", dtype="datetime64[D]")
    field = np.random.default_rng(0).uniform(5, 25, (len(days), 20, 20))
    path, months = save(grid(field, time=days), tmp_path / "sst.nc"), ["2020-02", "2020-01"]
    expected = means(path, months, CELLS[:2])
    monkeypatch.setattr(tiles, "BLOCK_VALUES", 30)
    assert means(path, months, CELLS[:2]) == approx(expected)


def test_a_grid_that_misses_the_region_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"sst\.nc.*reaches none of the cells"):
        means(save(grid(), tmp_path / "sst.nc"), cells=[(2.5, 2.5)])


def test_a_curvilinear_grid_is_refused(tmp_path):
    curved = (
        grid()
        .drop_vars(["lon", "lat"])
        .rename(lon="x", lat="y")
        .assign_coords(lon=(("y", "x"), np.ones((20, 20))))
    )
    with pytest.raises(InputError, match="Regrid"):
        read_ocean(save(curved, tmp_path / "sst.nc"))


def test_patches_run_from_the_south_west(tmp_path):
    path = save(
        grid(lambda lon, lat: lon - 170 + lat / 100).transpose("lon", "time", "lat"),
        tmp_path / "sst.nc",
    )
    patch = read_ocean(path).patches(rows(cells=[(-177.5, 2.5)]), 5)
    assert patch.shape == (1, 5, 5, 1)
    assert patch[0, :, :, 0] == approx(np.arange(10.5, 15) + np.arange(0.5, 5)[:, None] / 100)


def test_too_many_cell_months_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("fishgrounds.ocean.matching.MOST_CELL_MONTHS", 3)
    with pytest.raises(InputError, match="limit of 3"):
        means(save(grid(), tmp_path / "sst.nc"), ["2020-01", "2020-02"], CELLS[:2])
