import numpy as np
import polars as pl
import pytest

from fishgrounds.errors import InputError
from fishgrounds.geo import Grid, Region
from fishgrounds.geo.coast import coast_distance_km, is_land
from fishgrounds.geo.shoreline import load_rings
from fishgrounds.geo.sphere import distance_km


def test_a_cell_owns_its_south_and_west_edges_whatever_floats_do():
    assert Grid(0.05).snap(120.1, 38.15) == (120.125, 38.175)
    edges = np.arange(-1800, 1800)
    lon, _ = Grid(0.1).snap((edges / 10).round(1), edges * 0.0)
    assert lon.tolist() == ((edges + 0.5) / 10).round(2).tolist()
    assert pl.select(Grid(0.1).snap(pl.lit(180.0), pl.lit(0.0))[0]).item() == -179.95


def test_cells_in_minutes_are_exact():
    assert Grid.parse("10min").snap(122.5, 30 + 10 / 60) == (122.583333, 30.25)
    assert Grid.parse("30'") == Grid(0.5)


@pytest.mark.parametrize("size", ["0", "0.7", "wide", "0.00001", "-1"])
def test_unusable_cell_sizes(size):
    with pytest.raises(InputError):
        Grid.parse(size)


def test_region_across_180():
    region = Region.parse("110,-135,-40,-5")
    assert region.contains(np.array([110, 179, -179, -135, 0]), np.full(5, -10)).tolist() == [
        1,
        1,
        1,
        0,
        0,
    ]
    assert Region.around([179, -179], [0, 1], margin=1) == Region(178, 182, -1, 2)


def test_distance_across_180():
    assert distance_km(179.9, 0, -179.9, 0) == pytest.approx(22.24, abs=0.01)


def test_land_sea_and_lake():
    beijing, yellow_sea, lake_victoria, chukotka = (116.4, 39.9), (123, 36), (33, -1), (-179.9, 67)
    assert is_land(*np.array([beijing, yellow_sea, lake_victoria, chukotka]).T).tolist() == [
        True,
        False,
        False,
        True,
    ]


def test_the_cut_along_180_is_not_shore():
    assert coast_distance_km(np.array([179.99]), np.array([67.0]))[0] < -50


def test_coast_distance_against_a_search_of_every_vertex():
    rng = np.random.default_rng(0)
    lon, lat = rng.uniform(119.5, 121.5, 60), rng.uniform(25, 27.5, 60)
    rings = load_rings("h")
    shore, _ = rings.vertices(rings.touching(117, 23, 124, 30))
    shore = shore[(np.abs(shore - (120.5, 26.5)) < 4).all(axis=1)]
    nearest = np.array([distance_km(x, y, *shore.T).min() for x, y in zip(lon, lat, strict=True)])
    error = np.abs(np.abs(coast_distance_km(lon, lat)) - nearest)
    assert (nearest < 5).sum() > 3
    assert error[nearest < 5].max() < 1
    assert error.max() < 4
