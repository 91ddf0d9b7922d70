from datetime import UTC, date, datetime

import polars as pl
import pytest

from fishgrounds import ReadOptions, map_effort

# Each has two pings, at 02:00 and 03:00 UTC on 1 February 2021.
UTC_LAYOUTS = {
    "tacsat": "VE_COU,VE_REF,SI_LATI,SI_LONG,SI_DATE,SI_TIME,SI_SP,SI_HE\n"
    "NLD,007,36,123,01/02/2021,02:00,3,90\nNLD,007,36,123.06,01/02/2021,03:00,3,90\n",
    "marinecadastre": "MMSI,BaseDateTime,LAT,LON,SOG,COG,Heading,VesselName,VesselType\n"
    "007,2021-02-01T02:00:00,36,123,3,90,511,X,30\n007,2021-02-01T03:00:00,36,123.06,3,90,511,X,30\n",
    "danish": "# Timestamp,Type of mobile,MMSI,Latitude,Longitude,Navigational status,"
    "SOG,COG,Ship type\n"
    "01/02/2021 02:00:00,Class A,007,36,123,,3,90,Fishing\n"
    "01/02/2021 03:00:00,Class A,007,36,123.06,,3,90,Fishing\n",
    "gfw": "mmsi,timestamp,distance_from_shore,speed,course,lat,lon,is_fishing\n"
    "007,1612144800.0,9,3,90,36,123,-1.0\n007,1612148400.0,9,3,90,36,123.06,1.0\n",
}


@pytest.mark.parametrize("layout", UTC_LAYOUTS)
def test_layouts_in_utc_keep_it_and_only_months_are_local(tmp_path, layout):
    (tmp_path / "a.csv").write_text(UTC_LAYOUTS[layout])
    options = ReadOptions(timezone="America/New_York")
    result = map_effort(tmp_path / "a.csv", model="speed:2-4", options=options, keep_pings=True)
    assert result.pings.collect().row(0)[:4] == (
        "007",
        datetime(2021, 2, 1, 2, tzinfo=UTC),
        123,
        36,
    )
    assert result.vessel_months.select("month", "fishing_hours").rows() == [(date(2021, 1, 1), 1)]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize(
    "header",
    ["渔船ID,经度,纬度,速度,方向,时间,type", "船名,经度,纬度,航速(节),航向,定位时间,作业类型"],
)
def test_beidou_exports_are_in_beijing_time(tmp_path, header, encoding):
    rows = "鲁荣渔1,123,36,3,90,2021/9/1 0:30,拖网\n鲁荣渔1,123.06,36,3,90,2021/9/1 1:30,拖网\n"
    (tmp_path / "a.csv").write_text(f"{header}\n{rows}", encoding=encoding)
    result = map_effort(tmp_path / "a.csv", model="speed:2-4", keep_pings=True)
    assert result.pings.collect()["time"][0] == datetime(2021, 8, 31, 16, 30, tzinfo=UTC)
    assert result.vessel_months.row(0)[:4] == ("鲁荣渔1", date(2021, 9, 1), 1, 1)


def test_unlabelled_time_is_not_taken_for_not_fishing(tmp_path):
    (tmp_path / "a.csv").write_text(UTC_LAYOUTS["gfw"] + "007,1612152000.0,9,3,90,36,123.12,-1.0\n")
    hours = map_effort(tmp_path / "a.csv", model="labels").hours
    assert hours.select("fishing_hours", "steaming_hours", "unobserved_hours").row(0) == (1, 0, 1)


def test_the_beidou_fleet_fishes_at_sea(real_data):
    options = ReadOptions(assume_year=2019)
    result = map_effort(real_data / "tracks/beidou_trawlers.zip", options=options, keep_pings=True)
    assert (result.record["rows"]["read"], len(result.hours)) == (234_748, 400)
    assert result.record["rows"]["kept"] + result.rejected["rows"].sum() == 234_748
    fishing = result.pings.filter("fishing").collect()
    assert fishing["coast_km"].min() > -0.35
    assert (fishing["coast_km"] < 2).mean() < 0.002
    assert 2.5 < fishing["speed"].median() < 4.5


def test_other_real_layouts(real_data):
    catalan = map_effort(
        real_data / "tracks/layouts/catalan_trawlers.csv", options=ReadOptions(date_order="dmy")
    )
    assert (len(catalan.hours), catalan.effort["month"].unique().to_list()) == (
        24,
        [date(2019, 1, 1)],
    )
    cadastre = map_effort(real_data / "tracks/layouts/marinecadastre.csv")
    assert (len(cadastre.hours), cadastre.hours.select(pl.exclude("vessel")).to_numpy().sum()) == (
        1000,
        0,
    )
