import errno
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fishgrounds.activity.labels import read_labels, with_labels
from fishgrounds.api.activity import train_activity
from fishgrounds.api.effort import map_effort
from fishgrounds.api.label import label_activity
from fishgrounds.errors import InputError, OutputError
from fishgrounds.labeller import trips
from fishgrounds.labeller.session import Session
from fishgrounds.labeller.store import LabelFile
from fishgrounds.labeller.trips import Trips
from fishgrounds.language import use_language
from fishgrounds.tables import ReadOptions

HEADER = "vessel,start,end,fishing\n"
TRUTH = [(0, 19, 0), (20, 39, 1), (40, 59, 0), (60, 79, 1), (80, 99, 0)]


def mark(session, trip, *runs):
    return session.change(trip, runs, session.trip(trip)["revision"])


def simulated_fleet(hours):
    """Four vessels that ping every ten minutes, and tow for 100 minutes in each 250."""
    ping = np.arange(6 * hours)
    time = np.datetime64("2021-09-01", "ms") + ping * np.timedelta64(10, "m")
    random = np.random.default_rng(0)
    tracks = []
    for place, vessel in enumerate("ABCD"):
        knots = np.where(ping % 25 < 10, 3.0, 5.5) + random.uniform(-2, 2, len(ping))
        lon = -150 + np.cumsum(knots) / 360
        columns = {"vessel": vessel, "time": time, "lon": lon, "lat": 1.0 + place, "speed": knots}
        tracks.append(pl.DataFrame(columns))
    return pl.concat(tracks)


def test_guesses_are_not_labels(start, labels_path):
    trip = start().trip(0)
    assert trip["guess"][30] == 1 and trip["guess"][50] == 0
    assert set(trip["labels"]) == {-1}
    assert not labels_path.exists()


def test_a_trip_across_180_is_one_track(start):
    assert np.abs(np.diff(start().trip(0)["lon"])).max() < 0.03


def test_a_mark_is_on_disk_at_once_and_a_later_one_cuts_it(start, labels_path):
    session = start()
    mark(session, 0, (6, 18, 1))
    mark(session, 0, (10, 11, 0))
    assert labels_path.read_text() == HEADER + (
        "<b>A</b>,2021-09-01T01:00:00Z,2021-09-01T01:30:00Z,1\n"
        "<b>A</b>,2021-09-01T01:40:00Z,2021-09-01T01:50:00Z,0\n"
        "<b>A</b>,2021-09-01T02:00:00Z,2021-09-01T03:00:00Z,1\n"
    )


@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.integers(0, 99), st.integers(0, 99), st.integers(-1, 1)),
        min_size=1,
        max_size=6,
    )
)
def test_training_reads_exactly_what_was_marked(tracks, tmp_path_factory, marks):
    tracks = replace(tracks, time=tracks.time + 250)  # fractions of a second must survive
    path, expected = tmp_path_factory.mktemp("marks") / "labels.csv", np.full((3, 100), -1)
    session = Session(tracks, LabelFile(path, ReadOptions()), "UTC")
    for trip, one, other, label in [*marks, (1, 0, 0, 1)]:
        first, last = sorted([one, other])
        mark(session, trip, (first, last, label))
        expected[trip, first : last + 1] = label
    assert (
        with_labels(tracks, read_labels(path, ReadOptions())).label.tolist()
        == expected.ravel().tolist()
    )


def test_a_restart_resumes_with_the_model_and_the_unfinished_trip(start):
    session = start()
    mark(session, 1, *TRUTH)
    mark(session, 2, (0, 29, 1))
    fleet = start().fleet()
    assert [(trip["id"], trip["state"]) for trip in fleet["trips"]] == [
        (1, "done"),
        (2, "begun"),
        (0, "new"),
    ]
    assert fleet["done"] == 1 and fleet["training"] is not None


def test_a_file_with_every_label_erased_still_opens(start):
    session = start()
    mark(session, 0, (0, 5, 1))
    mark(session, 0, (0, 5, -1))
    assert set(start().trip(0)["labels"]) == {-1}


def test_two_labellers_on_one_file_lose_nothing(start):
    one, other = start(), start()
    seen = other.trip(0)["revision"]
    mark(one, 0, (0, 9, 1))
    mark(other, 1, (0, 9, 0))
    assert "conflict" in other.change(0, [(0, 99, 0)], seen)
    assert one.trip(0)["labels"][:11] == [1] * 10 + [-1]
    assert one.trip(1)["labels"][:11] == [0] * 10 + [-1]


def test_labels_of_other_vessels_and_other_days_are_kept(start, labels_path):
    foreign = "elsewhere,2021-09-01T00:00:00Z,2021-09-01T09:00:00Z,1\n"
    labels_path.write_text(
        HEADER + "<b>A</b>,2021-08-31T20:00:00Z,2021-09-01T01:00:00Z,1\n" + foreign
    )
    mark(start(), 0, (0, 99, -1))
    assert (
        labels_path.read_text()
        == HEADER + "<b>A</b>,2021-08-31T20:00:00Z,2021-08-31T23:59:59.999Z,1\n" + foreign
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("vessel,start,end\nA,2021-09-01 00:00,2021-09-01 01:00\n", "exactly the columns"),
        (
            "vessel,start,end,fishing,note\nA,2021-09-01 00:00,2021-09-01 01:00,1,torn net\n",
            "exactly the columns",
        ),
        (HEADER + "A,2021-09-01 00:00,2021-09-01 01:00,\n", "`fishing` is empty"),
        (HEADER + "A,2021-09-01 02:00,2021-09-01 01:00,1\n", "line 2"),
    ],
)
def test_a_file_that_saving_would_damage_is_refused(start, labels_path, content, cause):
    labels_path.write_text(content)
    with pytest.raises(InputError, match=cause):
        start()
    assert labels_path.read_text() == content


def test_a_failed_save_changes_neither_the_file_nor_the_page(start, labels_path, monkeypatch):
    session = start()
    mark(session, 0, (0, 9, 1))
    saved = labels_path.read_bytes()

    def fill_the_disk(rows, path):
        path.write_text("vessel,sta")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("fishgrounds.labeller.store.write_csv", fill_the_disk)
    with pytest.raises(OutputError, match="disk is full"):
        mark(session, 0, (0, 99, 0))
    assert labels_path.read_bytes() == saved
    assert session.trip(0)["labels"][9:11] == [1, -1]


def test_another_labellers_lock_stops_a_save_but_not_reading(start, labels_path, monkeypatch):
    monkeypatch.setattr("fishgrounds.labeller.store._LOCK_SECONDS", 0)
    session = start()
    with start().file.locked(), pytest.raises(OutputError, match="Another program has it locked"):
        mark(session, 0, (0, 9, 1))
    assert not labels_path.exists()


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (PermissionError(errno.EACCES, "Access is denied"), "Excel 等程序"),
        (OSError(errno.EROFS, "Read-only file system"), "只读"),
        (OSError(errno.ENOSPC, "No space left on device"), "磁盘已满"),
    ],
)
def test_errors_of_the_disk_are_explained_in_chinese(start, monkeypatch, error, cause):
    session = start()
    monkeypatch.setattr(Path, "replace", Mock(side_effect=error))
    with use_language("zh"), pytest.raises(OutputError, match=cause):
        mark(session, 0, (0, 9, 1))


def test_the_fleets_hours_are_those_of_train_and_effort(labels_path, tmp_path):
    """With mixed ping rates, and a vessel whose gear the labels do not cover."""
    positions = simulated_fleet(hours=48)
    names = positions["vessel"].unique().sort()
    place_in_track = pl.int_range(pl.len()).over("vessel")
    positions = positions.filter((pl.col("vessel") != names[2]) | (place_in_track % 6 == 0))
    vessels = pl.DataFrame({"vessel": names, "gear": ["OTB", "OTB", "OTB", "GNS"]})
    model_path = tmp_path / "model.json"

    with label_activity(positions, labels_path, vessels=vessels) as labelling:
        session = labelling.session
        hours_without_labels = session.fleet()["hours"]["now"]
        for trip in (0, 1):
            pings = range(session.trips.sizes[trip])
            mark(session, trip, *[(ping, ping, int(ping % 25 < 10)) for ping in pings])
        hours = session.retrain()["hours"]["now"]
    train_activity(positions, model_path, labels=labels_path, vessels=vessels)

    for model, on_page in [("auto", hours_without_labels), (model_path, hours)]:
        effort = map_effort(positions, model=model, vessels=vessels)
        assert on_page == pytest.approx(effort.effort["fishing_hours"].sum(), abs=1e-6)
    assert hours > 0


def test_retraining_follows_the_labels_and_reports_how_effort_moved(start):
    session = start()
    with pytest.raises(InputError, match="more labels"):
        session.retrain()
    for trip in (0, 1):
        mark(session, trip, *[(first, last, 1 - label) for first, last, label in TRUTH])
    fleet = session.retrain()
    assert session.trip(2)["guess"][30] == 0 and session.trip(2)["guess"][50] == 1
    assert fleet["training"]["accuracy"] > 0.95
    assert fleet["hours"]["before"] == pytest.approx(3 * 40 / 6, rel=0.1)
    assert fleet["hours"]["now"] == pytest.approx(3 * 59 / 6, rel=0.05)


def test_the_least_sure_trips_come_first_and_vessels_take_turns(tracks):
    halves = Trips(np.arange(0, 300, 50), np.arange(49, 300, 50))
    doubt, done = np.repeat([0.8, 0.9, 0.1, 0.3, 0.5, 0.2], 50), np.zeros(6, bool)
    assert halves.by_doubt(tracks, doubt, done).tolist() == [1, 4, 3, 0, 5, 2]
    done[1] = True
    assert halves.by_doubt(tracks, doubt, done).tolist() == [4, 3, 0, 5, 2]


def test_a_very_long_trip_comes_in_parts(tracks, monkeypatch):
    monkeypatch.setattr(trips, "MAX_TRIP_PINGS", 40)
    parts = Trips.of(tracks)
    assert [*zip(parts.first, parts.last, strict=True)][:4] == [
        (0, 32),
        (33, 65),
        (66, 99),
        (100, 132),
    ]


def test_times_are_shown_in_the_fleets_zone(tracks, labels_path):
    trip = Session(tracks, LabelFile(labels_path, ReadOptions()), "Asia/Shanghai").trip(0)
    assert (trip["zone"], trip["time"][0] - tracks.time[0]) == ("UTC+08:00", 8 * 3_600_000)
