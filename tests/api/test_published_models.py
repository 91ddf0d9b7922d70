"""The published models, their explanation and the range flag, in `forecast` and `backtest`."""

import polars as pl
import pytest
from brief_training import brief_training  # noqa: F401
from polars.testing import assert_frame_equal
from stocks import small_stock

from fishgrounds.api.forecast import backtest_cpue, forecast_cpue


@pytest.fixture(scope="module")
def stock():
    stock = small_stock()
    stock.ocean["sst"].values[-2:, -1, 0] += 30  # a heatwave in the north-west cell
    return stock


@pytest.fixture(scope="module")
def ocean(stock, tmp_path_factory):
    path = tmp_path_factory.mktemp("ocean") / "sst.nc"
    stock.ocean.to_netcdf(path)
    return path


def test_a_saved_model_flags_a_heatwave_that_came_after_it_was_fitted(stock, ocean, tmp_path):
    saved, given = tmp_path / "model.npz", {"ocean": ocean, "start": "2020-10", "end": "2021-01"}
    fitted = forecast_cpue(stock.catch, "ALB", model="cnn-xgboost", save_model=saved, **given)
    assert_frame_equal(forecast_cpue(stock.catch, "ALB", model=saved, **given).table, fitted.table)

    later = forecast_cpue(
        stock.catch, "ALB", tmp_path / "out", model=saved, ocean=ocean, end="2021-01"
    )
    assert later.table.filter(lon=172.5, lat=-17.5)["ocean_out_of_range"].to_list() == ["sst"]
    assert fitted.table.filter(lon=172.5, lat=-17.5)["ocean_out_of_range"].is_null().all()
    assert "outside the range that the model learnt from (sst)" in (
        tmp_path / "out" / "report.html"
    ).read_text("utf-8")


def test_a_cnn_is_explained_in_the_original_variables(stock, ocean, tmp_path):
    backtest_cpue(stock.catch, "ALB", 2020, 1, tmp_path, ocean=ocean, models="cnn-gru-attention")
    used = pl.read_csv(tmp_path / "importance.csv").filter("is_used")
    assert set(used["group"]) == {"surface temperature", "longitude and latitude", "time of year"}
    assert set(pl.read_csv(tmp_path / "responses.csv")["variable"]) == {"sst", "lon", "lat"}
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Permutation importance" in page and "Response curves" in page


@pytest.mark.parametrize("catch", [[0, 0, 0], [3, 9, 5]])
def test_three_months_in_one_cell_can_be_backtested_and_explained(catch, tmp_path):
    months = ["2019-11", "2019-12", "2020-01"]
    table = pl.DataFrame({"month": months, "lon": 2.5, "lat": 2.5, "catch": catch, "effort": 3})
    result = backtest_cpue(table, "X", 2020, 1, tmp_path, cell=5, models=["auto", "linear"])
    assert result.explanation.importance["origins"].unique().to_list() == [1]
    assert (
        backtest_cpue(table, "X", 2020, 1, cell=5, models="linear", explain=False).explanation
        is None
    )
