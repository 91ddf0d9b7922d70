"""Records before they are pooled."""

import pickle
from datetime import date

import pytest

from fishgrounds.catch import pool_records, read_catch, read_catch_records
from fishgrounds.errors import InputError

LOGBOOK = (
    "date,lon,lat,flag,boat,tow,gear,species,kg,hours,Depth (m),skipper",
    "2020-01-03,190.21,5.31,FJ,007,1,OTB,COD,30,2,80,01",
    "2020-01-03,190.21,5.31,FJ,007,1,OTB,HAD,4,2,80,01",
    "2020-01-04,190.42,5.64,FJ,7,1,OTB,HAD,5,1,95.5,1",
)


def test_a_record_is_one_set_with_its_labels(table):
    path = table(*LOGBOOK)
    records = read_catch_records(path, "cod", keep=["depth", "skipper", "vessel"])
    assert records.rows.row(0, named=True) == {
        "record": 0,
        "source": str(path),
        "fleet": "FJ",
        "vessel": "007",
        "set": "1",
        "gear": "OTB",
        "set_type": None,
        "date": date(2020, 1, 3),
        "period_months": 0,
        "lon": pytest.approx(-169.79),
        "lat": 5.31,
        "cell_size": 0,
        "catch": 30,
        "catch_unit": "kg",
        "effort": 2,
        "effort_unit": "hours",
        "depth": 80,
        "skipper": "01",
    }
    assert records.rows["vessel", "catch", "depth"].row(1) == ("7", 0, 95.5)
    assert records.others.rows() == [(0, "HAD", 4), (2, "HAD", 5)]


def test_pooling_records_is_reading_the_table(table):
    path = table(*LOGBOOK)
    records = pickle.loads(pickle.dumps(read_catch_records(path, "COD")))
    pooled = pickle.loads(pickle.dumps(pool_records(records)))
    assert pooled.rows.rows() == [(date(2020, 1, 1), -169.5, 5.5, 30, 3, 10)]
    assert pooled.others.equals(read_catch(path, "COD").others)
    assert pooled.summary == records.summary != ()


def test_records_can_be_read_again(table):
    path = table("YY,QTR,flag_code,LAT5,LON5,HHOOKS,ALB_C,ALB_N", "2020,3,JP,05S,180W,100,1,200")
    records = read_catch_records(path)
    again = read_catch_records(records.rows)
    assert again.rows.drop("source").equals(records.rows.drop("source"))
    with pytest.raises(InputError, match=r"no rows to pool.*quarter"):
        pool_records(again)


@pytest.mark.parametrize(
    ("header", "times", "first_day", "months"),
    [
        ("year", ["2003"], date(2003, 1, 1), 12),
        ("year,quarter", ["2003,Q2"], date(2003, 4, 1), 3),
        ("quarter", ["2003-Q4"], date(2003, 10, 1), 3),
        ("date", ["2003-05-15", "2003-08-15", "2004-02-15"], date(2003, 4, 1), 3),
        ("month", ["2003-05"], date(2003, 5, 1), 1),
        ("year,month,day", ["2003,5,17"], date(2003, 5, 17), 0),
        ("date", ["2003-05-17", "2003-05-18"], date(2003, 5, 17), 0),
    ],
)
def test_periods(table, header, times, first_day, months):
    path = table(f"{header},lon,lat,catch,effort", *(f"{time},2.5,2.5,1,1" for time in times))
    assert read_catch_records(path).rows["date", "period_months"].row(0) == (first_day, months)


def test_a_survey_keeps_its_positions_and_the_region_holds_for_each(table):
    path = table("year,lon,lat,catch,effort", "2003,2.13,2.27,1,1", "2003,2.81,2.27,1,1")
    assert read_catch_records(path, region="2,2.5,0,5").rows["lon"].to_list() == [2.13]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, InputError, "several species.*COD, HAD"),
        ({"species": "COD", "keep": ["moon"]}, InputError, "no column 'moon'.*skipper"),
        ({"species": "COD", "fleet": "JP"}, InputError, "no fleet 'JP'. It names: FJ"),
        ({"species": "COD", "cells": 1}, TypeError, "cells"),
    ],
)
def test_refusals(table, arguments, error, message):
    with pytest.raises(error, match=message):
        read_catch_records(table(*LOGBOOK), **arguments)
