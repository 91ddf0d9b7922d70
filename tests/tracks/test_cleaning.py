import polars as pl
import pytest
from voyages import YANTAI, pings, sail, total, trawl_day

from fishgrounds import InputError, ReadOptions, TrackRules, map_effort


def rejected(result):
    return dict(result.rejected.group_by("reason").agg(pl.sum("rows")).rows())


def changed(track, row, **values):
    return track.with_columns(
        pl.when(pl.int_range(pl.len()) == row).then(pl.lit(value)).otherwise(name).alias(name)
        for name, value in values.items()
    )


def test_offsets_tell_two_pings_apart():
    track = pings(("2021-10-31T02:30+02:00", 4, 56), ("2021-10-31T02:30+01:00", 4.05, 56))
    assert total(map_effort(track, model="labels")) == 1


def test_marks_for_no_speed_and_no_course_keep_the_position():
    track = changed(
        changed(sail((1, 3)).with_columns(course=90), 2, speed=102.3, course=360), 3, course=511
    )
    result = map_effort(track, model="speed:2.5-5.5", keep_pings=True)
    assert result.pings.collect()["speed"][2] == pytest.approx(3, abs=0.01)
    assert (result.record["rows"]["values_left_empty"], rejected(result), total(result)) == (
        {"speed": 1, "course": 2},
        {},
        1,
    )


def test_unusable_rows_are_counted_by_reason():
    track = changed(
        changed(changed(changed(sail((2, 3)), 2, lon=0, lat=0), 4, lat=91), 6, lon=181),
        8,
        time=None,
    )
    result = map_effort(changed(track, 10, vessel=None), model="speed:2.5-5.5")
    assert rejected(result) == {
        "position at (0, 0)": 1,
        "position out of range": 2,
        "no time": 1,
        "no vessel id": 1,
    }
    assert (result.record["rows"]["kept"], total(result)) == (8, 2)


def test_longitudes_from_0_to_360():
    track = pings(
        ("2021-01-01 00:00", 180.95, 10),
        ("2021-01-01 01:00", 181, 10),
        ("2021-01-01 02:00", 181.05, 10),
    )
    assert map_effort(track, model="labels").effort.select("lon", "fishing_hours").rows() == [
        (-179.05, 1),
        (-178.95, 1),
    ]


@pytest.mark.parametrize("row", [0, 1, 20, -1])
def test_only_the_ping_that_is_500_km_off_is_set_aside(row):
    track = sail((6, 3))
    result = map_effort(changed(track, row % len(track), lat=31.5), keep_pings=True)
    assert rejected(result) == {"impossible jump": 1}
    assert result.pings.collect()["lat"].min() > 35


@pytest.mark.parametrize("start", ["2021-09-01 00:05", "2021-09-01 00:00"])
def test_one_id_in_two_places_is_reported_and_counted_once(start):
    both = pl.concat([sail((24, 3)), sail((23, 3), at=(123, 32.4), start=start)])
    result = map_effort(both, model="speed:2.5-5.5")
    assert rejected(result) == {"id shared with another vessel": 139}
    assert total(result) == 24
    assert result.effort["lat"].min() > 35


def test_a_long_run_of_wrong_positions_costs_only_itself():
    track = sail((100, 3), minutes=1)
    astray = pl.int_range(pl.len()).is_between(3000, 3199)
    result = map_effort(track.with_columns(lat=pl.col("lat") - 20 * astray))
    assert sum(rejected(result).values()) == 200


def test_a_silence_is_unobserved():
    track = sail((9, 3, 90, 1), minutes=3)
    result = map_effort(pl.concat([track[:41], track[140:]]), model="labels")
    assert (total(result), total(result, "unobserved_hours"), result.gaps["hours"].to_list()) == (
        4,
        5,
        [5],
    )


@pytest.mark.parametrize("hours", [2, 4])
def test_the_gap_limit_follows_the_ping_rate(hours):
    track = sail((8, 9), *[(8, 3, 180), (4, 3, 0)] * 2, (8, 9, 270), minutes=60 * hours)
    assert (total(map_effort(track)), total(map_effort(track), "unobserved_hours")) == (24, 0)
    assert total(map_effort(track, rules=TrackRules(max_gap_hours=1))) == 0


def test_short_segments_are_kept_unless_the_studys_rule_is_asked_for():
    track = pl.concat([sail((0.5, 3, 90, 1)), sail((2, 3, 90, 1), start="2021-09-02")])
    assert total(map_effort(track, model="labels")) == 2.5
    result = map_effort(track, model="labels", rules=TrackRules(min_segment_pings=5))
    assert (total(result), rejected(result)) == (2, {"short segment": 4})


def test_speeds_in_another_unit_are_not_taken_for_knots():
    result = map_effort(trawl_day(4).with_columns(pl.col("speed") * 1.852), model="speed:2.5-5.5")
    assert total(result) == 8
    assert any("speeds of 1 vessel contradict" in line for line in result.summary)


@pytest.mark.parametrize("model", ["auto", "speed:2.5-5.5"])
@pytest.mark.parametrize("hours_at_the_quay", [0, 6])
def test_a_harbour_channel_is_not_fishing(model, hours_at_the_quay):
    track = sail((hours_at_the_quay, 0), (1 / 3, 3, 45), (2, 9, 45), at=(121.395, 37.55), minutes=2)
    assert total(map_effort(track, model=model)) == 0


def test_nightly_stops_at_a_beach_end_trips_and_anchoring_offshore_is_idle():
    day = (10, 0), (2, 8, 0), (4, 3, 90), (2, 0), (4, 3, 270), (2, 8, 180)
    result = map_effort(sail(*day * 3, (5, 0), at=(121.75, 37.452)), model="speed:2.5-5.5")
    assert result.trips.select("hours", "fishing_hours").rows() == [(14, pytest.approx(8))] * 3
    assert (len(result.ports), total(result, "port_hours"), total(result, "idle_hours")) == (
        1,
        35,
        6,
    )


def test_passing_a_port_does_not_end_a_trip():
    passing = sail(
        (1, 8, 180), (1, 8, 0), at=(YANTAI[0], YANTAI[1] + 8 * 1.852 / 111.195), vessel="B"
    )
    result = map_effort(pl.concat([sail((30, 0), at=YANTAI), passing]))
    assert (len(result.ports), result.trips["vessel"].to_list()) == (1, ["B"])


def test_listed_ports_may_lie_anywhere():
    ports = pl.DataFrame({"name": ["平台"], "lon": [123.0], "lat": [36.0], "radius_km": [5]})
    result = map_effort(sail((3, 0), (2, 9), (2, 9, 270), (3, 0)), ports=ports)
    assert result.trips.select("from_port", "to_port").rows() == [("平台", "平台")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lon": pl.col("lon") * 1e5, "lat": pl.col("lat") * 1e5}, "projected"),
        ({"lon": "lat", "lat": "lon"}, "swapped"),
        ({"time": pl.col("time").dt.strftime("%m%d %H:%M:%S")}, "assume_year"),
        ({"time": pl.col("time").dt.strftime("%d-%m-%y %H:%M")}, "date_order"),
        ({"time": pl.lit("noon")}, "'noon' is not a date"),
    ],
)
def test_input_that_cannot_be_right_names_its_cause(change, message):
    with pytest.raises(InputError, match=message):
        map_effort(trawl_day().with_columns(**change))


def test_a_swap_that_puts_the_fleet_far_inland():
    with pytest.raises(InputError, match="swapped"):
        map_effort(trawl_day(at=(15, 35)).with_columns(lon="lat", lat="lon"))


def test_lost_minus_signs_are_refused_and_both_ways_out_work():
    off_boston = trawl_day(at=(-69.5, 42.5))
    unsigned = off_boston.with_columns(pl.col("lon").abs())
    with pytest.raises(InputError, match=r"minus signs were lost \(name the headers `lon \(W\)`"):
        map_effort(unsigned)
    restored = map_effort(unsigned.rename({"lon": "lon (W)"}), model="labels")
    assert restored.effort.equals(map_effort(off_boston, model="labels").effort)
    assert total(map_effort(unsigned.rename({"lat": "lat (N)"}), model="labels")) == 8


def test_a_year_of_disguise_gives_the_same_effort():
    result = map_effort(trawl_day(start="1800-05-04"), model="labels")
    assert result.effort["fishing_hours"].sum() == pytest.approx(8)
    assert str(result.effort["month"][0]) == "1800-05-01"


def test_the_unused_files_of_every_input_are_named(tmp_path):
    tables = {
        "vessels": "vessel,power_kw\nA,100\n",
        "ports": "name,lon,lat\nHome,123,36\n",
        "landings": "vessel,date,species,kg\nA,2021-09-01,COD,5\n",
    }
    for name, content in tables.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "used.csv").write_text(content)
        (tmp_path / name / f"{name}.dbf").write_text(content)
    result = map_effort(trawl_day(), model="labels", **{name: tmp_path / name for name in tables})
    assert [name for name in tables if f"{name}.dbf" not in " ".join(result.summary)] == []


def test_a_column_option_names_any_header():
    track = trawl_day().rename({"vessel": "Kennung"})
    with pytest.raises(InputError, match=r"no column for vessel.*columns="):
        map_effort(track)
    assert (
        total(map_effort(track, model="labels", options=ReadOptions(columns={"vessel": "kennung"})))
        == 8
    )


def test_files_that_know_a_vessel_by_different_columns():
    by_name = trawl_day().rename({"vessel": "船名"})
    files = [by_name, by_name.with_columns(终端号=pl.lit("123"))]
    with pytest.raises(InputError, match="'vessel': '船名'"):
        map_effort(files)
    assert total(map_effort(files, options=ReadOptions(columns={"vessel": "船名"}))) == 8


@pytest.mark.parametrize("hours", [4, 6])
def test_a_shared_id_is_seen_at_sparse_pings_too(hours):
    here, there = (
        sail((days * 24, 1, 180), minutes=120 * hours, **where)
        for days, where in ((5, {}), (3, {"at": (127.5, 36), "start": f"2021-09-01 {hours:02}:00"}))
    )
    assert list(rejected(map_effort([here, there]))) == ["id shared with another vessel"]


def test_a_stray_ping_in_a_sparse_track_spreads_no_effort():
    track = sail((24, 3), minutes=120)
    assert map_effort(changed(track, 6, lat=36.8), model="speed:2-4").effort["lat"].max() == 36.05


def test_a_false_port_can_be_struck_out():
    track, no_port = (
        sail((30, 0), at=YANTAI),
        pl.DataFrame({"name": "x", "lon": YANTAI[0], "lat": YANTAI[1], "radius_km": 0}),
    )
    assert (
        total(map_effort(track), "port_hours"),
        total(map_effort(track, ports=no_port), "port_hours"),
    ) == (30, 0)


def test_exports_that_would_lose_most_rows_are_refused(tmp_path):
    track = sail((72, 3))
    with pytest.raises(InputError, match="has no time of day"):
        map_effort(track.with_columns(pl.col("time").dt.date()))
    with pytest.raises(InputError, match="432 with no vessel id"):
        map_effort(track.with_columns(pl.when(pl.int_range(pl.len()) == 0).then("vessel")))
    track[:200].write_csv(tmp_path / "1.csv")
    track[200:].write_csv(tmp_path / "2.csv", include_header=False)
    with pytest.raises(InputError, match=r"2\.csv.*has no column"):
        map_effort(tmp_path)


def test_an_untidy_pandas_frame():
    frame = (
        trawl_day()
        .to_pandas()
        .assign(vessel=7, notes=lambda rows: [object(), "x"] + [1] * (len(rows) - 2))
    )
    frame = frame.assign(
        date=frame.time.dt.normalize(), time=frame.time - frame.time.dt.normalize()
    )
    frame["vessel"] = frame["vessel"].astype(object).where(frame.index > 5, "7")
    assert map_effort(frame.set_index("vessel", drop=False)).hours.select(
        "vessel", "fishing_hours"
    ).rows() == [("7", 8)]
