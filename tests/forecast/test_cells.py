import pytest
from stocks import tiny_history

from fishgrounds.errors import InputError
from fishgrounds.forecast.cells import cells_to_forecast
from fishgrounds.geo import Region


def fished(*cells):
    return tiny_history(*[("2020-01", lon, lat, 1, 1) for lon, lat in cells])


def test_no_cell_wholly_on_land_unless_it_reported_effort():
    alice_springs, great_australian_bight = (132.5, -22.5), (132.5, -32.5)
    cells = cells_to_forecast(
        fished(alice_springs, great_australian_bight), Region(130, 140, -35, -20)
    ).rows()
    spencer_gulf = (137.5, -32.5)
    assert cells == [great_australian_bight, alice_springs, spencer_gulf]


def test_a_gap_at_180_is_filled_and_nothing_beyond_the_fished_box():
    assert cells_to_forecast(fished((177.5, 2.5), (-172.5, 2.5)))["lon"].to_list() == [
        -177.5,
        -172.5,
        177.5,
    ]


def test_too_many_cells(monkeypatch):
    monkeypatch.setattr("fishgrounds.forecast.cells.MAX_CELLS", 1)
    with pytest.raises(InputError, match="larger `cell`"):
        cells_to_forecast(fished((177.5, 2.5), (-172.5, 2.5)))
