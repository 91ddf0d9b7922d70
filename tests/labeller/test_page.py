"""The labelling page in a browser. Ping n of each trip is at n times ten minutes."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager

import numpy as np
import polars as pl
import pytest
from browser import LAPTOP, PHONE, SHORT_WINDOW, browser_tabs, drag, settle, swipe

from fishgrounds.api.label import label_activity
from fishgrounds.labeller.server import create_app, listening, serving
from fishgrounds.labeller.session import Session
from fishgrounds.labeller.store import LabelFile
from fishgrounds.tables import ReadOptions

REFUSED_REQUESTS = ("status of 503", "ERR_CONNECTION")


@pytest.fixture
def open_page(start):
    """Starts a labeller, and opens its page."""
    with ExitStack() as running:

        def open_page(window=LAPTOP, language="en", session=None):
            app = create_app(session or start(), "secret", language)
            address = running.enter_context(serving(app, running.enter_context(listening(0))))
            open_tab = running.enter_context(browser_tabs(REFUSED_REQUESTS, window))
            return idle(open_tab(f"{address}?token=secret"))

        yield open_page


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
    box = tab.locator(".surface").bounding_box()
    time = f"trip.time[0] + {ping} * (trip.time[1] - trip.time[0])"
    return box["x"] + tab.evaluate(f"view.timeline.pixelAt({time})"), box["y"] + box["height"] / 2


def draw(tab, first, last):
    """Drag over the steps that end at those pings, and do not wait for the save."""
    drag(tab, at_ping(tab, first - 1), at_ping(tab, last))


def mark(tab, pen, first, last):
    press(tab, pen)
    draw(tab, first, last)
    idle(tab)


def in_view(tab):
    return tab.evaluate("[view.map.span.first, view.map.span.last]")


def saved(path):
    if not path.exists():
        return []
    return pl.read_csv(path).select(pl.col("start", "end").str.slice(11, 5), "fishing").rows()


def label_elsewhere(session, trip, *runs):
    session.change(trip, runs, session.trip(trip)["revision"])


@contextmanager
def program(code, *arguments):
    """Yields the first line that it prints, and then kills it with no chance to tidy up."""
    command = [sys.executable, "-c", code, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline()
        finally:
            process.kill()


def test_label_a_trip_crash_and_resume_in_chinese(positions, labels_path, tmp_path):
    source = tmp_path / "positions.parquet"
    positions.write_parquet(source)
    main = "from fishgrounds.cli.app import main; main()"
    with browser_tabs(REFUSED_REQUESTS) as open_tab:
        with program(main, "activity", "label", source, "--out", labels_path) as line:
            tab = idle(open_tab(line.split()[-1]))
            names = tab.locator("#trips span").all_inner_texts()
            assert sorted(names) == ["<b>A</b>", "=B", "鲁荣渔 007"]
            first_vessel = tab.inner_text("#vessel")
            mark(tab, "n", 30, 35)
            assert saved(labels_path) == [("05:00", "05:50", 0)]
            shown = tab.evaluate("trip.time.map((_, ping) => shownAt(trip, ping))")
            press(tab, "Enter")
            assert tab.inner_text("#vessel") != first_vessel
        mark(tab, "n", 1, 9)
        assert "Not saved. The labeller is not answering" in tab.inner_text("#message")
        assert tab.evaluate("trip.labels[5]") == -1

        with label_activity(source, labels_path, language="zh") as labelling:
            tab = idle(open_tab(labelling.url))
            assert tab.inner_text("#progress") == "已标注 1 / 3 个航次"
            assert "较无标注时的变化" in tab.inner_text("#training")
            press(tab, "ArrowLeft")
            assert tab.inner_text("#vessel") == first_vessel
            assert tab.evaluate("trip.labels") == shown
            assert shown[29:31] == [1, 0]


def test_zoom_pan_undo_and_redo_with_the_mouse(open_page, labels_path):
    tab = open_page()
    press(tab, "+")
    assert in_view(tab) == [25, 74]
    mark(tab, "f", 42, 54)
    tab.keyboard.down("Shift")
    drag(tab, at_ping(tab, 50), at_ping(tab, 40))
    tab.keyboard.up("Shift")
    assert in_view(tab) == [35, 84]
    drag(tab, at_ping(tab, 79), (1365, 300))  # out of the plot, so it stops at the edge
    idle(tab)
    assert saved(labels_path) == [("07:00", "09:00", 1), ("13:20", "14:10", 1)]
    press(tab, "z")
    tab.mouse.move(*at_ping(tab, 50))
    tab.mouse.wheel(0, 1000)
    tab.wait_for_function("() => view.map.span.first === 0")

    mark(tab, "x", 48, 60)
    assert saved(labels_path) == [("07:00", "07:50", 1)]
    press(tab, "Enter")
    accepted = saved(labels_path)
    press(tab, "z", "Control+z")
    assert saved(labels_path) == [("07:00", "09:00", 1)]
    press(tab, "Control+Shift+Z")
    assert saved(labels_path) == [("07:00", "07:50", 1)]
    press(tab, "y")
    assert saved(labels_path) == accepted
    press(tab, "z")
    mark(tab, "n", 1, 2)
    assert tab.is_disabled("[data-action=redo]")

    tab.mouse.move(*at_ping(tab, 48))
    assert tab.inner_text(".cursor") == "2021-09-01 08:00"
    assert tab.evaluate("view.map.cursor.data_source.data.x[0] === trip.lon[48]")
    press(tab, "ArrowRight")
    assert not tab.is_visible(".cursor")


def test_marking_and_panning_by_keys_alone_but_not_during_chinese_input(open_page, labels_path):
    tab = open_page()
    for key in ("Enter", "n", " ", "ArrowRight"):
        tab.dispatch_event("body", "keydown", {"key": key, "isComposing": True})
        tab.dispatch_event("body", "keydown", {"key": key, "keyCode": 229})
    assert saved(labels_path) == []
    assert tab.get_attribute("[data-action=fishing]", "aria-pressed") == "true"
    assert tab.evaluate("[placeInList(), marker.isMarking]") == [0, False]

    press(tab, "d", "d", "d", "a", "Space", "d", "d", "d", "Space")
    assert saved(labels_path) == [("00:30", "00:50", 1)]
    press(tab, "Space", "d", "Escape")
    press(tab, "n", "Shift+A", "Space", "Shift+A", "Enter")  # Enter ends the mark, and no more
    assert saved(labels_path) == [("00:30", "00:50", 0)]

    press(tab, "+")
    assert in_view(tab) == [1, 50]  # the cursor, at ping 2, stays where it was on the screen
    press(tab, "Shift+ArrowRight")
    assert in_view(tab) == [26, 76]


def test_a_conflict_stays_and_nothing_is_accepted(open_page, start, labels_path):
    tab = open_page()
    trip = tab.evaluate("trip.id")
    label_elsewhere(start(), trip, (1, 5, 1))
    press(tab, "n")
    draw(tab, 30, 35)
    press(tab, "Enter")  # before the refusal
    press(tab, "Enter", "ArrowRight", "z")  # and after it
    tab.locator("#trips button").last.click()
    assert "changed elsewhere" in idle(tab).inner_text("#message")
    assert tab.inner_text("#saved") == ""
    assert tab.evaluate("[trip.id, trip.labels[3]]") == [trip, 1]
    assert tab.locator(".mark.unsaved").count() == 1
    assert saved(labels_path) == [("00:10", "00:50", 1)]

    press(tab, "s")
    assert saved(labels_path) == [("00:10", "00:50", 1), ("05:00", "05:50", 0)]
    assert not tab.is_visible("#message")
    assert tab.locator(".mark").count() == 0

    label_elsewhere(start(), trip, (30, 35, -1))
    press(tab, "z")
    assert "changed elsewhere" in tab.inner_text("#message")
    press(tab, "Escape", "ArrowRight")
    assert tab.evaluate("trip.id") != trip
    assert saved(labels_path) == [("00:10", "00:50", 1)]


@pytest.mark.skipif(sys.platform == "win32", reason="it takes a POSIX lock")
def test_marks_wait_for_a_file_that_another_program_holds(open_page, labels_path):
    hold = (
        "import fcntl, sys, time; file = open(sys.argv[1], 'r+'); "
        "fcntl.lockf(file, fcntl.LOCK_EX); print(flush=True); time.sleep(600)"
    )
    tab = open_page(language="zh")
    mark(tab, "f", 1, 5)
    with program(hold, labels_path):
        mark(tab, "n", 30, 35)
        mark(tab, "f", 50, 55)
        press(tab, "ArrowRight", "Enter")
        assert "该文件被其他程序锁定" in tab.inner_text("#message")
        assert saved(labels_path) == [("00:10", "00:50", 1)]
    tab.click("[data-action=saveAgain]")
    idle(tab)
    assert [row[0] for row in saved(labels_path)] == ["00:10", "05:00", "08:20"]

    labels_path.chmod(0o444)
    mark(tab, "n", 70, 75)
    assert "只读" in tab.inner_text("#message")
    labels_path.chmod(0o644)
    press(tab, "Escape", "z")
    assert [row[0] for row in saved(labels_path)] == ["00:10", "05:00"]


def test_a_mark_drawn_while_the_next_trip_loads_is_saved_on_its_own(open_page, labels_path):
    tab = open_page()
    vessel = tab.inner_text("#vessel")
    held_back = []
    tab.route(
        lambda url: url.split("/")[-1].isdigit(), lambda route: held_back.append(route), times=1
    )
    tab.keyboard.press("ArrowRight")
    draw(tab, 30, 35)
    held_back[0].continue_()
    assert idle(tab).inner_text("#vessel") != vessel
    assert saved(labels_path) == [("05:00", "05:50", 1)]
    assert pl.read_csv(labels_path)["vessel"][0].lstrip("'") == vessel


def test_retraining_renews_the_open_trips_guess(open_page, start):
    session = start()
    tab = open_page(session=session)
    towing_is_not_fishing = [(0, 19, 1), (20, 39, 0), (40, 59, 1), (60, 79, 0), (80, 99, 1)]
    for other in {0, 1, 2} - {tab.evaluate("trip.id")}:
        label_elsewhere(session, other, *towing_is_not_fishing)
    assert tab.evaluate("[trip.guess[30], trip.guess[50]]") == [1, 0]
    press(tab, "r")
    tab.get_by_text("has changed its guess").wait_for(timeout=120_000)
    assert "Accuracy on other vessels" in tab.inner_text("#training")
    press(tab, "Enter")
    assert tab.evaluate("[trip.labels[30], trip.labels[50]]") == [0, 1]
    assert "The labels have changed since" in tab.inner_text("#training")


def test_a_short_window_with_hourly_pings(open_page, tracks, labels_path):
    hourly = tracks.as_if_only(np.arange(len(tracks)) % 100 % 6 == 0)
    session = Session(hourly, LabelFile(labels_path, ReadOptions()), "UTC")
    tab = open_page(SHORT_WINDOW, session=session)
    assert overflow(tab) == [0, 0]
    assert tab.locator(".map").bounding_box()["height"] > 200

    drag(tab, at_ping(tab, 4.1), at_ping(tab, 4.4))  # within one band
    drag(tab, at_ping(tab, 7.9), at_ping(tab, 9.1))  # a little past both edges of one
    idle(tab)
    assert saved(labels_path) == [("05:00", "05:00", 1), ("09:00", "09:00", 1)]

    lines = tab.evaluate("""Object.fromEntries(view.map.layers.map(({kind, line}) => [kind, {
        isDashed: line.glyph.line_dash.value.length > 0,
        lon: line.data_source.data.x.filter(Number.isFinite),
    }]))""")
    lon = tab.evaluate("trip.lon")
    assert lines["fishing"] == {"isDashed": False, "lon": [lon[4], lon[5], lon[8], lon[9]]}
    assert lines["guessedFishing"]["isDashed"]
    assert lines["guessedFishing"]["lon"]

    for key in "fnx":
        press(tab, key)
        assert contrast(tab.locator(".pen[aria-pressed=true]")) >= 4.5


def test_a_phone_marks_zooms_and_reads_a_ping_by_touch(open_page, labels_path):
    tab = open_page(PHONE)
    assert overflow(tab)[0] == 0
    assert tab.evaluate("document.querySelector('#saved').getBoundingClientRect().bottom") <= 760

    tab.tap("[data-action=notFishing]")
    swipe(tab, at_ping(tab, 29), at_ping(tab, 60))
    idle(tab)
    assert saved(labels_path) == [("05:00", "10:00", 0)]

    canvas = tab.locator(".map .canvas").bounding_box()
    x, y = tab.evaluate("""() => {
        const {frame} = Bokeh.index.get_one(view.map.base.plot);
        return [frame.x_scale.compute(trip.lon[48]), frame.y_scale.compute(trip.lat[48])];
    }""")
    tab.touchscreen.tap(canvas["x"] + x, canvas["y"] + y)
    tab.wait_for_selector(".tip")
    assert idle(tab).inner_text(".tip b") == "2021-09-01 08:00"
    tab.touchscreen.tap(*at_ping(tab, 12))
    assert idle(tab).inner_text(".cursor") == "2021-09-01 02:00"

    tab.tap("[data-time=in]")
    tab.tap("[data-time=later]")
    assert in_view(tab) == [31, 81]
    x, y = at_ping(tab, 50)
    swipe(tab, (x, y), (x + 8, y - 200))  # upward, which scrolls the page and marks nothing
    assert idle(tab).evaluate("scrollY") > 0
    assert saved(labels_path) == [("05:00", "10:00", 0)]


def overflow(tab):
    """The pixels by which the page is wider and taller than its window."""
    size = tab.evaluate("[document.body.scrollWidth, document.body.scrollHeight]")
    return [size[0] - tab.viewport_size["width"], size[1] - tab.viewport_size["height"]]


def contrast(button):
    """Between its text and background, as WCAG 2 defines it."""
    colours = button.evaluate("""(button) => ["color", "backgroundColor"].map(
        (name) => getComputedStyle(button)[name].match(/\\d+/g).map(Number))""")
    levels = np.array(colours) / 255
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    darker, lighter = sorted(linear @ [0.2126, 0.7152, 0.0722])
    return (lighter + 0.05) / (darker + 0.05)
