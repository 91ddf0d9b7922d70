"""Logbooks as people keep them in spreadsheets."""

import pytest

from fishgrounds.catch import read_catch
from fishgrounds.errors import InputError
from fishgrounds.tables import ReadOptions

SETS = "date,lon,lat,set,species,catch,hooks"
FIRST, SECOND = "2020-01-03,1.21,1.37", "2020-01-04,1.3,1.3"


@pytest.mark.parametrize(
    ("lines", "options", "cpue"),
    [
        ((SETS, f"{FIRST},1,BET,6,1000", f"{FIRST},1,ALB,10,", f"{SECOND},2,BET,6,1000"), {}, 5),
        (
            (
                "year,month,day,lon,lat,sp,catch,hooks",
                "2020,1,3,1.2,1.3,ALB,6,1000",
                "2020,1,4,1.2,1.3,BET,6,1000",
            ),
            {},
            3,
        ),
        (("date,lon,lat,ALB,BET,catch,hooks", f"{FIRST},2,8,10,1000"), {}, 2),
        (("date,lon,lat,species,ALB,kg,hooks", f"{FIRST},ALB,1,40,1000"), {}, 40),
        (("date,lon,lat,ALB,BET,kg,hooks", f"{FIRST},2,8,300,1000"), {}, 2),
        (
            ("date,lon,lat,ALB,kg,hooks", f"{FIRST},2,40,1000"),
            {"options": ReadOptions(columns={"catch": "kg"})},
            40,
        ),
        (("date,lon,lat,fish,kg,hooks", f"{FIRST},2,40,1000"), {"measure": "weight"}, 40),
        (("date,lon,lat,catch,hooks,effort_unit", f"{FIRST},2,1000,"), {}, 2),
        (("date,lon,lat,catch,hooks", f"{FIRST},2,1000", "2020-01-04,0,0,9,1000"), {}, 2),
        (
            (
                "date,lon,lat,ALB,hooks",
                f"{FIRST},2,1000",
                f"{SECOND},0,1000",
                "2020-01-05,1.3,1.3,,1000",
            ),
            {},
            1,
        ),
    ],
)
def test_cpue(table, lines, options, cpue):
    assert read_catch(table(*lines), "ALB", **options).rows["cpue"].item() == cpue


@pytest.mark.parametrize(
    ("header", "position", "cell"),
    [
        ("lat,N/S,lon,E/W", "12.21,S,171.37,w", (-171.25, -12.25)),
        ("lat,N/S,lon,E/W", "12.21,N,171.37,E", (171.25, 12.25)),
        ("Latitude (°S),Longitude (W)", "12.21,171.37", (-171.25, -12.25)),
        ("lat_deg,lat_min,lon_deg,lon_min", "-12,41,171,37", (171.75, -12.75)),
        ("lat_deg,lat_min,NS,lon_deg,lon_min,EW", "0,41,S,171,37,W", (-171.75, -0.75)),
        ("lat,lat_min,lon,lon_min", "12.25,12,171.25,171", (171.25, 12.25)),
    ],
)
def test_a_position_in_several_columns(table, header, position, cell):
    path = table(f"date,{header},catch,hooks", f"2020-01-03,{position},1,1000")
    assert read_catch(path, "ALB", cell=0.5).rows.select("lon", "lat").row(0) == cell


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        (
            (SETS, f"{FIRST},1,ALB,6,1000", f"{FIRST},1,ALB,4,1000", f"{SECOND},2,ALB,1,900"),
            {},
            "line 3.*count twice",
        ),
        (
            (SETS, f"{FIRST},1,BET,6,1000", ",,,,ALB,10,", f"{SECOND},2,ALB,6,1000"),
            {},
            "line 3.*fill those down",
        ),
        (
            ("date,lon,lat,ALB,BET,hooks", f"{FIRST},2,8,1000", f"{SECOND},,8,1000"),
            {},
            "1 of 2 sets have a blank",
        ),
        (
            ("date,lon,lat,fish,hooks", f"{FIRST},2,1000"),
            {"measure": "weight"},
            "its catch is in fish",
        ),
        (("date,lon,lat,NS,fish,hooks", f"{FIRST},2,2,1000"), {}, "line 2.*not N or S"),
    ],
)
def test_refusals(table, lines, options, message):
    with pytest.raises(InputError, match=message):
        read_catch(table(*lines), "ALB", **options)


def test_rows_that_may_be_one_set_are_pointed_out(table):
    path = table(
        "date,lon,lat,species,catch,hooks",
        f"{FIRST},ALB,6,1000",
        f"{FIRST},ALB,4,1000",
        f"{SECOND},ALB,2,1000",
    )
    catch = read_catch(path, "ALB")
    assert catch.rows["cpue"].item() == 4
    assert "count as further sets" in str(catch.notes[0])
