"""Users' own tables of cells and of sets."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from fishgrounds.catch import read_catch
from fishgrounds.errors import InputError
from fishgrounds.tables import ReadOptions

CELLS = "month,lon,lat,catch,effort"
JANUARY = date(2020, 1, 1)


@pytest.mark.parametrize(
    ("header", "options"),
    [("hooks", {}), ("effort (hooks)", {}), ("effort", {"effort_unit": "hooks"})],
)
def test_cpue_is_a_ratio_of_sums(table, header, options):
    path = table(
        f"date,lon,lat,catch,{header}",
        "2020-01-03,150.21,-10.37,10,1000",
        "2020-01-29,150.9,-10.02,10,9000",
    )
    assert read_catch(path, "ALB", **options).rows.rows() == [(JANUARY, 150.5, -10.5, 20, 10, 2)]


@pytest.mark.parametrize(
    ("header", "hooks"), [("hooks (1000)", 2), ("钩数(千钩)", 2), ("Hooks (n)", 2000)]
)
def test_hooks_already_in_thousands_are_not_divided_again(table, header, hooks):
    assert (
        read_catch(table(f"month,lon,lat,catch,{header}", f"2020-01,2.5,2.5,10,{hooks}"), "ALB")
        .rows["cpue"]
        .item()
        == 5
    )


def test_the_table_that_effort_writes_from_landings(table):
    lines = [
        "2020-01,120.15,38.25,cod,30,4",
        "2020-01,120.15,38.25,hake,5,4",
        "2020-01,120.25,38.25,cod,0,2",
        "2020-01,120.25,38.25,hake,9,2",
    ]
    catch = read_catch(table("month,lon,lat,species,catch,effort", *lines), "cod")
    assert catch.rows.rows() == [
        (JANUARY, 120.15, 38.25, 30, 4, 7.5),
        (JANUARY, 120.25, 38.25, 0, 2, 0),
    ]
    assert (catch.grid.size, catch.others["catch"].to_list(), catch.notes) == (0.1, [5, 9], ())


@given(
    size=st.sampled_from([5, 3, 2, 1, 0.5, 0.3, 0.25, 1 / 6, 0.1, 1 / 12, 0.05]),
    decimals=st.sampled_from([3, 6]),
    seed=st.integers(0, 9),
)
def test_a_table_of_cells_keeps_its_size(size, decimals, seed):
    lon, lat = (
        np.random.default_rng(seed).uniform([-180, -60], [180, 60], (30, 2)).T // size + 0.5
    ) * size
    frame = pl.DataFrame(
        {
            "month": JANUARY,
            "lon": lon.round(decimals),
            "lat": lat.round(decimals),
            "catch": 1,
            "effort": 1,
        }
    )
    catch = read_catch(frame, "cod")
    assert catch.grid.size == approx(size)
    assert sorted(catch.rows["lon"]) == approx(
        sorted(x for x, _ in set(zip(lon, lat, strict=True))), abs=1e-6
    )


@given(seed=st.integers(0, 99), cell=st.sampled_from([None, "10min", 5]))
def test_gridding_sets_loses_nothing(seed, cell):
    random = np.random.default_rng(seed)
    days = np.datetime64("2020-01-01") + random.integers(0, 90, 50)
    numbers = random.uniform([175, -3, 0, 1], [185, 3, 9, 5], (50, 4)).round(2)
    frame = pl.DataFrame(numbers, ["lon", "lat", "catch", "effort"]).with_columns(date=days)
    rows = read_catch(frame.to_pandas(), "cod", cell=cell).rows
    assert rows.select("catch", "effort").sum().row(0) == approx(numbers[:, 2:].sum(axis=0))
    assert rows["lon"].is_between(-180, 180).all()


def test_a_set_that_lists_only_other_species_is_a_zero(table):
    lines = [
        "2020-01-03,1.21,1.37,ALB,6,1",
        "2020-01-03,1.21,1.37,BET,1,1",
        "2020-01-04,1.3,1.3,BET,1,2",
        "2020-01-04,1.3,1.3,YFT,1,2",
    ]
    assert read_catch(table("date,lon,lat,species,catch,effort", *lines), "ALB").rows.row(0)[
        3:
    ] == (6, 3, 2)


def test_an_empty_set_is_a_zero_and_spellings_of_a_species_are_one(table):
    lines = [
        "2020-01-03,1.21,1.37,ALB,6,1",
        "2020-01-04,1.3,1.3,,,2",
        "2020-01-05,1.3,1.3,ａｌｂ,2,1",
    ]
    assert read_catch(table("date,lon,lat,spp,catch,effort", *lines), "ALB").rows.row(0)[3:] == (
        8,
        4,
        2,
    )


def test_a_cell_that_lists_only_other_species_is_unknown(table):
    catch = read_catch(
        table(f"{CELLS},species", "2020-01,2.5,2.5,6,1,ALB", "2020-02,2.5,2.5,1,1,BET"), "ALB"
    )
    assert len(catch.rows) == 1
    assert "other species only" in str(catch.notes[0])


def test_a_blank_catch_takes_its_effort_with_it(table):
    catch = read_catch(
        table(CELLS, "2020-01,2.5,2.5,6,2", "2020-01,2.5,2.5,,7", "2020-01,2.5,2.5,5,", ",,,11,9"),
        "ALB",
    )
    assert catch.rows["cpue"].item() == 3
    assert sum("set aside" in str(note) for note in catch.notes) == 3


@pytest.mark.parametrize(
    "lines",
    [
        ("Year;Month;Longitude;Latitude;ALB;BET;Hooks", "2020;1;182,5;-2,5;5;99;1000"),
        ("year,month,lon,lat,catch,hooks", "2020,Jan,-177.5,-2.5,5,1000"),
        ("year,month,lon,lat,catch,hooks", "2020,2020-01,-177.5,-2.5,5,1000"),
        ("年,月,经度,纬度,渔获尾数,放钩数", "2020,1,177°30'W,2°30'S,5,1000"),
    ],
)
def test_other_spellings(table, lines):
    assert read_catch(table(*lines), "ALB").rows.rows() == [(JANUARY, -177.5, -2.5, 5, 1, 5)]


def test_months_are_counted_in_the_time_zone(table):
    path = table("time,lon,lat,catch,effort", "2021-08-31T16:30Z,1.23,1.23,1,1")
    assert read_catch(path, "ALB", options=ReadOptions(timezone="Asia/Shanghai")).rows[
        "month"
    ].item() == date(2021, 9, 1)


def test_a_region_across_180_keeps_whole_cells(table):
    path = table(CELLS, *(f"2020-01,{lon},2.5,1,1" for lon in (2.5, 172.5, 177.5, -177.5, -172.5)))
    assert read_catch(path, "ALB", "175,-175,0,5").rows["lon"].to_list() == [-177.5, 177.5]


def test_corners_need_saying(table):
    path = table(CELLS, "2020-01,150,-10,1,1", "2020-01,155,-5,1,1")
    with pytest.raises(InputError, match="south-west corners, add cell=5"):
        read_catch(path, "ALB")
    assert read_catch(path, "ALB", cell=5).rows.select("lon", "lat").rows() == [
        (152.5, -7.5),
        (157.5, -2.5),
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ((CELLS, *(f"2020-{month},2.5,2.5,1,1" for month in ("01", "04", "07"))), "quarterly"),
        ((CELLS, *(f"{year}-01,2.5,2.5,1,1" for year in (2018, 2019, 2020))), "yearly"),
        (("year,quarter,lon,lat,catch,effort", "2020,1,2.5,2.5,1,1"), "yearly or quarterly"),
        (
            (f"{CELLS},effort_unit", "2020-01,2.5,2.5,1,1,days", "2020-01,2.5,2.5,1,1,Hooks"),
            "effort_unit=",
        ),
        (
            (f"{CELLS},catch_unit", "2020-01,2.5,2.5,1,1,kg", "2020-01,2.5,2.5,1,1,n"),
            "fish.*and kg",
        ),
        ((f"{CELLS},species", "2020-01,2.5,2.5,1,1,cod"), "It has: cod"),
        ((CELLS, "2020-01,2.5,152.5,1,1"), "line 2.*swapped"),
        ((CELLS, "2020-01,2.5,2.5,-999,1"), "line 2.*negative"),
        ((CELLS, "2020-01,2.5,2.5,many,1"), "line 2.*not a number"),
        (("date,lon,lat,catch,effort", "02-01-19,2.5,2.5,1,1"), "date_order"),
        (("month,lon,lat,catch", "2020-01,2.5,2.5,1"), "no column for effort"),
        ((f"year,{CELLS}", "2020,1,2.5,2.5,1,1", "2020,Q2,2.5,2.5,1,1"), "line 3.*not a month"),
        ((CELLS, ",,,1,1"), "no date or position"),
        ((CELLS,), "no rows"),
    ],
)
def test_refusals(table, lines, message):
    with pytest.raises(InputError, match=message):
        read_catch(table(*lines), "ALB")


def test_spaces_in_millions(table):
    path = table("month;lon;lat;catch;hooks", "2020-01;152,5;-22,5;12 488;1 248 800")
    assert read_catch(path, "ALB").rows["cpue"].item() == 10


def test_a_header_that_names_a_corner_is_honoured_or_refused(table):
    header = "month,lon (SW corner),lat (SW corner),catch,effort"
    whole = table(header, "2020-01,150,-20,10,1", "2020-02,155,-25,10,1")
    assert read_catch(whole, "ALB", cell=5).rows["lon"].to_list() == [152.5, 157.5]
    for lines in (
        (header, "2020-01,152.5,-22.5,10,1", "2020-02,157.5,-27.5,10,1"),
        (header.replace("SW", "NW"), "2020-01,150,-20,10,1", "2020-02,155,-25,10,1"),
    ):
        with pytest.raises(InputError, match="holds corners of cells"):
            read_catch(table(*lines), "ALB", cell=5)
