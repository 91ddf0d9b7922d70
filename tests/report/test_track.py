"""A TrackView on a page of its own, as a report would use it."""

import numpy as np
import polars as pl
from browser import browser_tabs, drag, settle

from fishgrounds.report.page import _environment
from fishgrounds.report.track import track_json

PAGE = """
{% from "interactive.html" import map_frame %}
{% from "track.html" import TRACK_SCRIPTS, timeline_frame %}
<!doctype html>
<meta charset="utf-8">
<style>{% include "base.css" %}{% include "track.css" %}</style>
<body style="min-height: 200vh">
{{ timeline_frame() }}
{{ map_frame() }}
<script>
{{ scripts("page.js") }}
{{ map_scripts("cellmap.js", "cellhistory.js", *TRACK_SCRIPTS) }}
const view = new TrackView(document.querySelector(".map"), document.querySelector(".timeline"), {
  fishing: {colour: "#e07b28", width: 2, shade: 0.45},
  other: {colour: "#1f6f9f", width: 1, shade: 0},
});
const kindAt = (ping) => (ping > 60 ? "fishing" : "other");
const opened = view.show().then(() => view.open({{ track | tojson }}, kindAt));
</script>
"""


def test_a_drag_pans_the_wheel_scrolls_and_a_silence_has_no_band(tmp_path):
    ping = np.arange(101)
    columns = {"time": ping * 600_000, "lon": -150 + ping / 100, "lat": 2.0, "knots": 3.6}
    track = track_json(pl.DataFrame(columns | {"observed": ping % 80 != 0}), "Asia/Shanghai")
    path = tmp_path / "track.html"
    path.write_text(
        _environment("fishgrounds.report").from_string(PAGE).render(track=track), "utf-8"
    )
    with browser_tabs() as open_tab:
        tab = open_tab(path.as_uri())
        tab.evaluate("opened")
        starts = tab.evaluate("[...new Set(view.timeline.bands.data.left)].map(showClock)")
        assert starts == ["08:00", "18:00", "21:20"]

        tab.click("[data-time=in]")
        assert tab.evaluate("view.map.span") == {"first": 25, "last": 75}
        drag(tab, (1100, 120), (250, 120))
        assert tab.evaluate("view.map.span") == {"first": 50, "last": 100}
        settle(tab)
        tab.mouse.wheel(0, 100)
        tab.wait_for_function("() => scrollY > 0")
        assert tab.evaluate("view.map.span") == {"first": 50, "last": 100}
