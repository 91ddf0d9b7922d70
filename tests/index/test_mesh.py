import numpy as np
import polars as pl
import pytest

from fishgrounds.geo.sphere import EARTH_RADIUS_KM, wrap_longitude
from fishgrounds.index.mesh import Places


def scattered(west, east, south, north, count=600, period=0, seed=0):
    random = np.random.default_rng(seed)
    lon = wrap_longitude(random.uniform(west, east, count))
    return pl.DataFrame({"lon": lon, "lat": random.uniform(south, north, count), "period": period})


@pytest.mark.parametrize(
    "box",
    [(3, 4, 54, 55), (170, 190, -20, -10), (-180, 180, 80, 90), (-180, 180, -60, 60), (0, 0, 0, 9)],
    ids=["small", "across 180", "around the pole", "the world", "one line"],
)
def test_each_place_is_the_weighted_mean_of_knots_near_it(box):
    places = Places(scattered(*box, count=2000), scattered(*box, seed=1))
    mesh = places.mesh(seed=0)
    for weights, points in [(mesh.to_records, places.records), (mesh.to_cells, places.cells)]:
        assert weights.min() > -1e-9
        assert weights.sum(axis=1) == pytest.approx(1)
        means = weights @ mesh.knots.points
        on_surface = EARTH_RADIUS_KM * means / np.linalg.norm(means, axis=1, keepdims=True)
        misses_km = np.linalg.norm(on_surface - points, axis=1)
        assert np.quantile(misses_km, 0.95) < 0.3 * places.spacing_km


def test_a_few_cells_are_their_own_knots():
    cells = pl.DataFrame({"lon": [177.5, -177.5, -172.5], "lat": 0.0})
    places = Places(cells[[2, 0, 2]].with_columns(period=0), cells)
    mesh = places.mesh(seed=0)
    assert len(mesh.knots) == 3
    assert mesh.to_records @ mesh.knots.points == pytest.approx(places.records)
    assert places.spacing_km == pytest.approx(556, abs=1)


def test_a_further_year_keeps_the_knots_of_the_earlier_ones():
    first = scattered(3, 4, 54, 55, count=2000)
    both = pl.concat([first, scattered(3, 4, 54, 55, period=1, seed=1)])
    before, after = (Places(records, first[:1]) for records in (first, both))
    on_records = set(map(tuple, before.mesh(0).knots.points)) & set(map(tuple, before.records))
    assert len(on_records) > 50
    assert on_records <= set(map(tuple, after.mesh(0).knots.points))
