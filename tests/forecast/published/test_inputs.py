from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from stocks import asked, month, tiny_history

from fishgrounds.forecast.known_ocean import OceanRecord
from fishgrounds.forecast.published.inputs import TrainingArea, fill_gaps, make_inputs
from fishgrounds.forecast.published.recipes import ALL_23, SET_A, SET_B
from fishgrounds.ocean import read_ocean

CELLS = [(172.5, -17.5), (177.5, -17.5), (-177.5, -17.5), (172.5, -12.5)]


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """SST is 10, plus 0.1 a degree east of 170E and 1 a degree north of 20S. One cell has none."""
    lon, lat, time = (
        np.arange(170.5, 185),
        np.arange(-19.5, -10),
        np.arange("2019-01", "2021-01", dtype="M8[M]"),
    )
    sst = np.tile(10 + 0.1 * (lon - 170) + (lat[:, None] + 20), (len(time), 1, 1))
    sst[:, :5, 5:10] = np.nan
    coordinates = {"time": time.astype("M8[ns]"), "lat": lat, "lon": lon}
    path = tmp_path_factory.mktemp("ocean") / "sst.nc"
    xr.Dataset({"sst": (tuple(coordinates), sst, {"units": "degree_C"})}, coordinates).to_netcdf(
        path
    )
    known = tiny_history(
        *((f"{year}-03", *cell, year - 2010, 1) for year in (2017, 2019, 2020) for cell in CELLS)
    )
    return known.with_ocean(
        OceanRecord(read_ocean(path), known.catch, known.grid, month("2019-01"), known.origin)
    )


def inputs(design, history, *rows):
    area = TrainingArea.of(design, history, history.catch)
    return make_inputs(design, area, history, asked(history, *rows), history.ocean.expected)


def test_longitude_has_no_seam_at_180_and_the_year_stops_at_the_origin(history):
    (block,) = inputs(ALL_23, history, ("2020-07", 172.5, -17.5), ("2022-01", -177.5, -17.5))
    np.testing.assert_allclose(
        block, [[2020, 7, -5, -17.5, 12.75], [2020, 1, 5, -17.5, 13.75]], atol=0.02
    )


def test_a_gap_takes_the_month_s_mean_or_its_regression_on_position(history):
    gap = ("2020-07", 177.5, -17.5)
    assert inputs(ALL_23, history, gap)[0][0, -1] == pytest.approx(
        (12.75 + 13.75 + 17.75) / 3, abs=0.02
    )
    assert inputs(SET_A, history, gap)[0][0, -1] == pytest.approx(13.25, abs=0.02)


def test_a_filled_gap_stays_within_what_was_seen():
    terms, seen = np.array([[1, 0], [1, 1.0]]), np.array([[5, np.nan], [6, np.nan]])
    np.testing.assert_allclose(
        fill_gaps(np.full((1, 2), np.nan), np.array([[1, 9]]), seen, terms), [[6, np.nan]]
    )


@pytest.mark.parametrize("cell", CELLS[:3])
@pytest.mark.parametrize(("order", "step"), [("lon-first", [0, 1]), ("lat-first", [1, 0])])
def test_each_square_keeps_its_own_place_and_temperature_in_both_orders(history, cell, order, step):
    ((patch,),) = inputs(replace(SET_B, order=order), history, ("2020-07", *cell))
    _, east, lat, sst = patch.T
    assert patch.shape == (25, 4) and (patch[1] - patch[0])[1:3].tolist() == step
    np.testing.assert_allclose(sst, 10 + 0.1 * (east + 7.5) + (lat + 20), atol=1e-3)


def test_the_printed_shape_averages_each_line_of_squares(history):
    ((patch,),) = inputs(replace(SET_B, cell_as="strips"), history, ("2020-07", 172.5, -17.5))
    np.testing.assert_allclose(patch[:, 3], [12.55, 12.65, 12.75, 12.85, 12.95], atol=1e-3)


def test_earlier_years_are_the_newest_known_and_a_year_without_fishing_is_no_zero(history):
    (block,) = inputs(
        replace(SET_A, past_years=3), history, ("2021-03", 172.5, -17.5), ("2023-03", 172.5, -17.5)
    )
    np.testing.assert_array_equal(block[:, -6:], [[10, 9, np.nan, 1, 1, 0]] * 2)


def test_past_months_end_at_the_origin(history):
    _, (past,) = inputs(replace(SET_B, past_months=12), history, ("2020-09", 172.5, -17.5))
    np.testing.assert_allclose(past[-1], [10, 1, np.log(6), -1])
    assert past.shape == (12, 4) and np.isnan(past[:-1, 0]).all()


def test_in_training_a_row_never_reads_its_own_cpue(history):
    rows = history.catch.tail(1).with_columns(lead=1)
    for design in (replace(SET_A, past_years=3), replace(SET_A, past_months=12)):
        blocks = make_inputs(design, TrainingArea.of(design, history, rows), history, rows, None)
        assert (blocks[-1] == 9).any() and not (blocks[-1] == 10).any()
