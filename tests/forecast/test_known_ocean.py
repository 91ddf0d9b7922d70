import numpy as np
import pytest
from stocks import asked, history_of, month, small_stock

from fishgrounds.forecast.known_ocean import OceanRecord
from fishgrounds.ocean import read_ocean


@pytest.fixture(scope="module")
def stock():
    return small_stock()


def test_observed_usual_and_expected_values_stop_at_the_origin(stock, tmp_path):
    past = history_of(stock, tmp_path).until(month("2020-06"))
    cell = asked(past, ("2020-07", -177.5, -22.5))["cell"].to_numpy()
    sst = stock.ocean["sst"].sel(lon=182.5, lat=-22.5).to_numpy()  # from January 2018
    june, july = np.array([month("2020-06")]), np.array([month("2020-07")])
    anomaly = sst[29] - sst[[5, 17, 29]].mean()

    assert past.ocean.observed(cell, june).item() == pytest.approx(sst[29])
    assert np.isnan(past.ocean.observed(cell, july)).all()
    assert past.ocean.usual(cell, july).item() == pytest.approx(sst[[6, 18]].mean())
    assert past.ocean.anomaly(cell).item() == pytest.approx(anomaly, abs=1e-4)
    assert past.ocean.expected(cell, july).item() == pytest.approx(
        sst[[6, 18]].mean() + anomaly * np.exp(-1 / 6)
    )
    assert past.ocean.expected(cell, july, patches=True).shape == (1, 25, 1)
    assert np.isnan(past.ocean.observed(cell, july, patches=True)).all()


def test_the_oni_of_the_origin_is_not_yet_known(stock, tmp_path):
    (tmp_path / "oni.ascii.txt").write_text(
        "SEAS YR TOTAL ANOM\nAMJ 2020 27.0 0.5\nMJJ 2020 27.0 0.9\n"
    )
    history = history_of(stock)
    record = OceanRecord(
        read_ocean(tmp_path), stock.truth, history.grid, history.first_month, history.origin
    )
    ocean = history.with_ocean(record).until(month("2020-06")).ocean
    known = ocean.observed(
        history.catch["cell"].to_numpy()[:2], np.array([month("2020-05"), month("2020-06")])
    )
    np.testing.assert_array_equal(known[:, 0], [0.5, np.nan])
