import subprocess
import sys
from contextlib import contextmanager

import polars as pl
from browser import browser_tabs, drag, settle

from fishgrounds.api.label import label_activity
from fishgrounds.cli.app import run


def idle(tab):
    tab.wait_for_selector("body[aria-busy=false]")
    settle(tab)
    return tab


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)
        idle(tab)


def at_ping(tab, ping):
    """The place on the timeline of a ping, or of a time between two."""
    box = tab.locator("#timeline").bounding_box()
    return box["x"] + tab.evaluate(f"timeline.pixelAt(trip.time[0] + {ping} * 600_000)"), box[
        "y"
    ] + box["height"] / 2


def mark(tab, pen, first, last):
    press(tab, pen)
    drag(tab, at_ping(tab, first - 0.5), at_ping(tab, last + 0.5))
    idle(tab)


def saved(path):
    rows = pl.read_csv(path).select(pl.col("start", "end").str.slice(11, 5), "fishing")
    return rows.rows()


@contextmanager
def command_that_crashes(*arguments):
    """Yields the link that `activity label` prints, and then kills it with no chance to tidy up."""
    command = [
        sys.executable,
        "-c",
        "from fishgrounds.cli.app import main; main()",
        "activity",
        "label",
        *arguments,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.kill()


def test_label_a_trip_crash_resume_in_chinese_and_train(positions, labels_path, tmp_path):
    positions.write_parquet(source := tmp_path / "positions.parquet")
    with browser_tabs() as open_tab:
        with command_that_crashes(source, "--out", labels_path) as url:
            tab = idle(open_tab(url))
            first = tab.inner_text("#vessel")
            mark(tab, "n", 30, 35)
            assert saved(labels_path) == [("05:00", "05:50", 0)]
            shown = tab.evaluate("trip.time.map((_, ping) => shownAt(trip, ping))")
            press(tab, "Enter")
            assert tab.inner_text("#vessel") != first

        with label_activity(source, labels_path, language="zh") as labelling:
            tab = idle(open_tab(labelling.url))
            assert tab.inner_text("#progress") == "已标注 1 / 3 个航次"
            press(tab, "ArrowLeft")
            assert tab.inner_text("#vessel") == first
            assert tab.evaluate("trip.labels") == shown and shown[29:31] == [1, 0]
            press(tab, "ArrowRight", "Enter")
            tab.click("[data-action=retrain]")
            tab.get_by_text("在其他渔船上的准确率").wait_for()
            assert "较无标注时的变化" in tab.inner_text("#training")

    model = tmp_path / "model.json"
    assert (
        run(["activity", "train", str(source), "--labels", str(labels_path), "--out", str(model)])
        == 0
    )
    assert model.exists()


def test_zoom_undo_a_second_tab_and_a_stopped_server(positions, labels_path):
    with browser_tabs(expected=["ERR_CONNECTION"]) as open_tab:
        with label_activity(positions, labels_path) as labelling:
            stale, tab = idle(open_tab(labelling.url)), idle(open_tab(labelling.url))
            assert sorted(tab.locator("#trips span").all_inner_texts()) == [
                "<b>A</b>",
                "=B",
                "鲁荣渔 007",
            ]

            press(tab, "+")
            assert tab.evaluate("track.span") == [25, 74]
            tab.mouse.move(*at_ping(tab, 48))
            assert tab.inner_text(".cursor") == "2021-09-01 08:00"
            assert tab.evaluate("track.cursor.data_source.data.x[0] === trip.lon[48]")
            mark(tab, "f", 42, 54)
            tab.keyboard.down("Shift")
            drag(tab, at_ping(tab, 50), at_ping(tab, 40))
            tab.keyboard.up("Shift")
            assert tab.evaluate("track.span") == [35, 84]
            drag(
                tab, at_ping(tab, 79.5), (1365, 300)
            )  # out of the plot, so it stops at the last ping in view
            idle(tab)
            assert saved(labels_path) == [("07:00", "09:00", 1), ("13:20", "14:00", 1)]
            press(tab, "z")
            tab.mouse.move(*at_ping(tab, 50))
            tab.mouse.wheel(0, 1000)
            tab.wait_for_function("() => track.span[0] === 0")
            press(tab, "0")
            mark(tab, "x", 48, 60)
            assert saved(labels_path) == [("07:00", "07:50", 1)]
            press(tab, "Enter", "z", "z")
            assert saved(labels_path) == [("07:00", "09:00", 1)]

            stale.bring_to_front()
            press(stale, "Enter")
            assert "changed elsewhere" in stale.inner_text("#message")
            assert stale.evaluate("trip.labels[42]") == 1
            assert saved(labels_path) == [("07:00", "09:00", 1)]

        mark(stale, "n", 1, 9)
        assert "not saved" in stale.inner_text("#message")
        assert stale.evaluate("trip.labels[5]") == -1
