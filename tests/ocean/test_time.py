"""Which month a step describes."""

from datetime import date

import numpy as np
import pytest
from ocean.grids import by_step, grid, means, save
from pytest import approx

from fishgrounds.errors import InputError
from fishgrounds.ocean import read_ocean

MONTHS = ["2020-01", "2020-02", "2020-03"]


def stamped(values, times, units, bounds=None, bounds_key="bounds", **attributes):
    dataset = grid(by_step(*values), time=["2000-01-01"] * len(values))
    dataset = dataset.assign_coords(
        time=("time", np.array(times, dtype=float), {"units": units, **attributes})
    )
    if bounds:
        dataset["limits"] = ("time", "side"), np.array(bounds, dtype=float)
        dataset.time.attrs[bounds_key] = "limits"
    return dataset


@pytest.mark.parametrize(
    "dataset",
    [
        stamped([1, 2, 3], [0, 31, 60], "days since 2020-01-01"),
        stamped([1, 2, 3], [15, 46, 75], "days since 2020-01-01"),
        stamped([1, 2, 3], [30.5, 59.5, 90.5], "days since 2020-01-01"),
        stamped([1, 2, 3], [31, 60, 91], "days since 2020-01-01", [[0, 31], [31, 60], [60, 91]]),
        stamped([3, 2, 1], [89, 59, 29], "days since 2020-01-01", calendar="360_day"),
        stamped([1, 2, 3], [720.5, 721.5, 722.5], "months since 1960-01-01", calendar="360"),
    ],
    ids=["first", "middle", "last", "end with bounds", "360 days backwards", "months"],
)
def test_a_stamp_names_its_calendar_month(tmp_path, dataset):
    assert means(save(dataset, tmp_path / "sst.nc"), [*MONTHS, "2019-12", "2020-04"]) == approx(
        [1, 2, 3, None, None]
    )


@pytest.mark.parametrize(
    "dataset",
    [grid(by_step(1, 3), time=MONTHS[::2]), grid(by_step(1, np.nan, 3), time=MONTHS)],
    ids=["absent", "all missing"],
)
def test_a_missing_month_stays_missing(tmp_path, dataset):
    assert means(save(dataset, tmp_path / "sst.nc"), MONTHS) == approx([1, None, 3])


def test_days_in_files_with_different_calendars_make_one_month(tmp_path):
    save(
        stamped(range(10), range(10), "days since 2020-01-01", calendar="noleap"), tmp_path / "a.nc"
    )
    save(stamped([21], [240], "hours since 2020-01-01"), tmp_path / "b.nc")
    save(stamped([30], [0], "days since 2020-02-01", calendar="360_day"), tmp_path / "c.nc")
    assert means(tmp_path, MONTHS) == approx([(45 + 21) / 11, 30, None])


def test_a_week_with_bounds_is_shared_between_months(tmp_path):
    weeks = stamped(
        [10, 20, 30], [24.5, 31.5, 38.5], "days since 2020-01-01", [[21, 28], [28, 35], [35, 42]]
    )
    assert means(save(weeks, tmp_path / "sst.nc"), MONTHS[:2]) == approx(
        [(70 + 3 * 20) / 10, (4 * 20 + 210) / 11]
    )


def test_a_cloudy_pixel_counts_as_much_as_a_clear_one(tmp_path):
    days = grid(
        [[[10, 20]], [[10, np.nan]]],
        time=["2020-01-01", "2020-01-02"],
        lon=[176.25, 178.75],
        lat=[2.5],
    )
    assert means(save(days, tmp_path / "sst.nc")) == approx([15])


def test_a_day_in_two_downloads_counts_once(tmp_path):
    save(stamped([1, 2], [0, 1], "days since 2020-01-01"), tmp_path / "a.nc")
    save(stamped([2, 6], [1, 2], "days since 2020-01-01"), tmp_path / "b.nc")
    assert means(tmp_path) == approx([3])


def test_annual_means_are_not_read_as_months(tmp_path):
    with pytest.raises(InputError, match="mean over 12 months"):
        read_ocean(
            save(stamped([1], [183], "days since 2020-01-01", [[0, 366]]), tmp_path / "sst.nc")
        )


@pytest.mark.parametrize(
    "dataset",
    [
        stamped(range(1, 13), 366 + 730.485 * np.arange(12), "hour since 0000-01-01 00:00:00"),
        stamped(range(1, 13), 15 + 30.4 * np.arange(12), "days since 0001-01-01"),
        stamped(range(1, 13), np.arange(12) + 0.5, "month"),
        stamped(range(1, 13), range(1, 13), "").rename(time="month"),
        stamped(
            range(1, 13),
            np.arange(372.5, 384),
            "months since 1955-01-01",
            [[m, 745 + m] for m in range(12)],
            "climatology",
        ),
    ],
    ids=["year 0", "year 1", "month index", "month numbers", "CF"],
)
def test_twelve_steps_without_a_year_are_a_climatology(tmp_path, dataset):
    path = save(dataset, tmp_path / "sst.nc")
    assert means(path, ["1955-01", "2020-02", "2031-12"]) == approx([1, 2, 12])
    sst = read_ocean(path).variables["sst"]
    assert (sst.is_climatology, sst.timing.words, sst.months) == (True, "monthly climatology", [])


def test_no_time_axis_is_a_constant(tmp_path):
    path = save(grid(time=None), tmp_path / "sst.nc")
    assert means(path, ["1955-01", "2020-07"]) == approx([20, 20])
    assert read_ocean(path).variables["sst"].timing.words == "constant climatology"


def test_a_single_field_keeps_its_date(tmp_path):
    period = {
        "time_coverage_start": "2019-12-31T22:00:00.000Z",
        "time_coverage_end": "2020-02-01T02:00:00.000Z",
    }
    save(grid(1, time=None).assign_attrs(period), tmp_path / "nasa.nc")
    save(grid(2, time=["2020-02-10"]).isel(time=0), tmp_path / "selected.nc")
    save(stamped([3], [737865], "days since 0000-00-00"), tmp_path / "BOA_Argo_2020_03.nc")
    assert means(tmp_path, ["2019-12", *MONTHS]) == approx([None, 1, 2, 3])
    assert read_ocean(tmp_path).variables["sst"].months == [
        date(2020, month, 1) for month in (1, 2, 3)
    ]


def test_a_climatology_never_fills_a_gap_in_dated_data(tmp_path):
    save(grid(1), tmp_path / "dated.nc")
    save(grid(9, time=None), tmp_path / "usual.nc")
    assert means(tmp_path, MONTHS[:2]) == approx([1, None])


def test_times_without_units_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"sst\.nc.*time axis"):
        read_ocean(save(stamped([1, 2], [202001, 202002], ""), tmp_path / "sst.nc"))


SECOND = 1 / 86_400
FIRSTS = np.array([0, 31, 60])


@pytest.mark.parametrize(
    "dataset",
    [
        stamped([1, 2, 3], FIRSTS, "days since 2020-01-01 00:00:00 +10:00"),
        stamped([1, 2, 3], FIRSTS, "days since 2020-01-01T00:00:00+08"),
        stamped([1, 2, 3], FIRSTS, "days since 2020-01-01 +0800"),
        stamped([1, 2, 3], [30.9, 59.5, 90.9], "days since 2020-01-01 00:00 -6:00"),
        stamped([1, 2, 3], FIRSTS - SECOND, "days since 2020-01-01"),
        stamped([1, 2, 3], FIRSTS + 365 - 1e-4, "days since 2019-01-01"),
        stamped([1, 2, 3], [365, 396 - SECOND, 425], "days since 2019-01-01"),
        stamped([1, 2, 3], [11.99999, 12.99999, 13.99999], "months since 2019-01-01"),
        stamped([1, 2, 3], np.array([31, 60, 91]) - SECOND, "days since 2020-01-01"),
        stamped([1, 2, 3], FIRSTS, "days since 2020-01-01", [[d - 1e-5, d + 1] for d in FIRSTS]),
        stamped([1, 2, 3], [31, 60, 91], "days since 2020-01-01").assign(
            time_bnds=(("time", "side"), [[0, 31], [31, 60], [60, 91]])
        ),
    ],
)
def test_a_stamp_at_the_edge_of_a_month(tmp_path, dataset):
    found = means(save(dataset, tmp_path / "sst.nc"), ["2019-12", *MONTHS, "2020-04"])
    assert found == approx([None, 1, 2, 3, None])


@pytest.mark.parametrize("short_days", [SECOND, 8 / 24])
def test_stamps_that_fit_two_months_are_refused(tmp_path, short_days):
    dataset = stamped([1, 2, 3], FIRSTS + 365 - short_days, "days since 2019-01-01")
    with pytest.raises(InputError, match="may describe 2019-12 or 2020-01"):
        read_ocean(save(dataset, tmp_path / "sst.nc"))


def test_a_csv_grid_keeps_its_own_clock(tmp_path):
    (tmp_path / "sst.csv").write_text("time,lat,lon,sst\n2020-01-01T00:00:00+10:00,1,176,21\n")
    assert means(tmp_path, ["2019-12", "2020-01"]) == approx([None, 21])


JULY_TO_JUNE = [*range(7, 13), *range(1, 7)]
COUNTED = stamped(JULY_TO_JUNE, range(1, 13), "")


@pytest.mark.parametrize(
    "dataset",
    [
        stamped(JULY_TO_JUNE, JULY_TO_JUNE, "month"),
        stamped(JULY_TO_JUNE, 196 + 30.4 * np.arange(12), "days since 0001-01-01"),
        COUNTED.assign_coords(month=("time", JULY_TO_JUNE)),
        COUNTED.assign_coords(time=[f"{date(2000, month, 1):%B}" for month in JULY_TO_JUNE]),
    ],
)
def test_a_climatology_may_start_in_july(tmp_path, dataset):
    assert means(save(dataset, tmp_path / "sst.nc"), ["2020-01", "2020-07"]) == approx([1, 7])


@pytest.mark.parametrize("dataset", [COUNTED, COUNTED.drop_vars("time")])
def test_twelve_layers_are_not_taken_for_january_to_december(tmp_path, dataset):
    with pytest.raises(InputError, match="does not say which month"):
        read_ocean(save(dataset, tmp_path / "sst.nc"))
