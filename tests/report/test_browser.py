from datetime import datetime, timedelta
from io import BytesIO
from math import log10

import polars as pl
import pytest
from browser import PHONE, browser_tabs, drag, settle, swipe
from matplotlib.image import imread
from report_pages import embedded, hover, on_screen, opened

from fishgrounds.api.effort import map_effort

SHARED, EAST, LONE = (179.95, -3.05), (-179.85, -3.05), (179.55, -2.55)


def fishing(vessel, cell, month, hours):
    start = datetime(2021, month, 5)
    return [
        (vessel, start + timedelta(hours=hour), cell[0], cell[1] + 0.01 * (hour % 2), 1)
        for hour in range(hours + 1)
    ]


def write_effort(out, language="en"):
    """Three vessels share one cell for two months, then one across 180. A fourth fishes alone."""
    rows = fishing("</script>鲁荣渔", LONE, 8, 7)
    for vessel in "ABC":
        rows += (
            fishing(vessel, SHARED, 8, 2)
            + fishing(vessel, SHARED, 9, 3)
            + fishing(vessel, EAST, 10, 4)
        )
    positions = pl.DataFrame(rows, ["vessel", "time", "lon", "lat", "fishing"], orient="row")
    vessels = positions.select("vessel", power_kw=200).unique()
    map_effort(positions, out, vessels=vessels, model="labels", language=language)
    return out


@pytest.fixture(scope="module")
def effort(tmp_path_factory):
    return write_effort(tmp_path_factory.mktemp("effort"))


def place_on_legend(tab, cell):
    """Where a cell's colour on the screen lies between the legend's ends, from 0 to 1."""
    tab.mouse.move(0, 0)
    settle(tab)
    x, y = on_screen(tab, cell)
    colour = imread(
        BytesIO(tab.screenshot(clip={"x": x - 8, "y": y - 8, "width": 1, "height": 1}))
    )[0, 0, :3]
    bar = imread(BytesIO(tab.locator(".bar").screenshot()))[5, :, :3]
    return abs(bar - colour).sum(axis=1).argmin() / len(bar)


def test_the_effort_map_hovers_slides_pans_zooms_and_prints(effort):
    with browser_tabs() as open_tab:
        tab = opened(open_tab, effort / "report.html")
        assert tab.inner_text(".months output") == "Whole period"
        assert hover(tab, SHARED) == "3.05°S 179.95°E kWh 3,000 Fishing hours 15.0"
        assert hover(tab, EAST) == "3.05°S 179.85°W kWh 2,400 Fishing hours 12.0"
        assert place_on_legend(tab, LONE) == pytest.approx(
            1 + log10(7 / 15), abs=0.03
        )  # a tenfold scale
        tab.locator(".months input").fill("2")
        assert place_on_legend(tab, SHARED) == pytest.approx(1 + log10(9 / 12), abs=0.03)
        assert tab.inner_text(".months output") == "2021-09"
        assert hover(tab, EAST) is None
        assert hover(tab, SHARED) == "3.05°S 179.95°E kWh 1,800 Fishing hours 9.00"

        home, (x, y) = tab.evaluate("cellMap.map.bounds"), on_screen(tab, SHARED)
        drag(tab, (x, y), (x - 100, y - 50))
        assert on_screen(tab, SHARED) == pytest.approx((x - 100, y - 50), abs=2)
        tab.keyboard.down("Control")
        tab.mouse.wheel(0, -200)
        tab.keyboard.up("Control")
        tab.wait_for_function(
            f"() => cellMap.map.bounds[1] - cellMap.map.bounds[0] < {0.9 * (home[1] - home[0])}"
        )
        assert hover(tab, SHARED).endswith("9.00")
        tab.get_by_title("Back to the first view").click()
        assert tab.evaluate("cellMap.map.bounds") == pytest.approx(home)
        tab.get_by_title("Zoom in").click()
        west, east, *_ = tab.evaluate("cellMap.map.bounds")
        assert east - west == pytest.approx((home[1] - home[0]) / 2)

        assert not tab.is_visible(".printed img")
        tab.emulate_media(media="print")
        assert tab.is_visible(".printed img") and not tab.is_visible(".map")


def test_the_wheel_scrolls_the_page_and_not_the_map(effort):
    with browser_tabs() as open_tab:
        tab = opened(open_tab, effort / "report.html")
        home, top = tab.evaluate("[cellMap.map.bounds, scrollY]")
        hover(tab, SHARED)
        tab.mouse.wheel(0, 200)
        tab.wait_for_function(f"() => scrollY > {top}")
        assert tab.evaluate("cellMap.map.bounds") == home


def test_on_a_phone_a_tip_stays_two_fingers_zoom_and_one_scrolls(effort):
    with browser_tabs(window=PHONE) as open_tab:
        tab = opened(open_tab, effort / "report.html")
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        x, y = on_screen(tab, SHARED)
        tab.touchscreen.tap(x, y)
        settle(tab)
        assert "3,000" in tab.inner_text(".tip") and tab.is_visible(".tip")
        tip = tab.locator(".tip").bounding_box()
        assert 0 <= tip["x"] <= 390 - tip["width"]

        west, east, *_ = tab.evaluate("cellMap.map.bounds")
        swipe(tab, (x, y - 20), (x, y - 40), other_finger=((x, y + 20), (x, y + 40)))
        zoomed, top = tab.evaluate("[cellMap.map.bounds, scrollY]")
        assert zoomed[1] - zoomed[0] == pytest.approx((east - west) / 2, rel=0.02)
        assert on_screen(tab, SHARED) == pytest.approx((x, y), abs=3)

        swipe(tab, (x, y), (x, y - 150))
        tab.wait_for_function(f"() => scrollY > {top}")
        assert tab.evaluate("cellMap.map.bounds") == zoomed


def test_the_public_map_holds_only_the_published_cells(effort):
    data = embedded(effort / "public" / "report.html")["map"]
    assert data["rows"] == [-31, -31]
    assert [month["values"][1] for month in data["months"]] == [[6], [9], [12]]
    assert (
        data["base"]["view"][3]
        < LONE[1]
        < embedded(effort / "report.html")["map"]["base"]["view"][3]
    )
    with browser_tabs() as open_tab:
        assert hover(opened(open_tab, effort / "public" / "report.html"), SHARED).endswith("15.0")


def test_a_rerun_gives_the_same_bytes(effort, tmp_path):
    assert (write_effort(tmp_path) / "report.html").read_bytes() == (
        effort / "report.html"
    ).read_bytes()


def test_the_effort_report_in_chinese(tmp_path):
    with browser_tabs() as open_tab:
        tab = opened(open_tab, write_effort(tmp_path, "zh") / "report.html")
        assert hover(tab, LONE) == "2.55°S 179.55°E 千瓦时 1,400 捕捞小时数 7.00"
        assert tab.get_by_text("</script>鲁荣渔").is_visible()
