"""A headless browser that fails the test on any console error or outside request.

The tests of one file share it, and each gets a window of its own.
"""

import shutil
from contextlib import ExitStack, contextmanager
from functools import cache

import pytest

LAPTOP = {"viewport": {"width": 1366, "height": 768}}
SHORT_WINDOW = {"viewport": {"width": 1093, "height": 500}}
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}

_LOCAL = ("file:", "data:", "blob:", "http://127.0.0.1:")
_running = ExitStack()


@cache
def _browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    names = ("chromium", "chromium-browser", "google-chrome")
    chromium = next(filter(None, map(shutil.which, names)), None)
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    driver = _running.enter_context(playwright.sync_playwright())
    return _running.enter_context(driver.chromium.launch(executable_path=chromium))


def close_browser():
    """Playwright holds the thread's event loop, which the tests of other files may need."""
    _browser.cache_clear()
    _running.close()


@contextmanager
def browser_tabs(expected=(), window=LAPTOP):
    """Yields a function that opens an address in a new tab.

    Console errors that hold one of the `expected` texts are allowed.
    """
    faults = []

    def open_tab(url):
        tab = context.new_page()
        tab.goto(url)
        return tab

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    def check_console(line):
        if line.type in ("error", "warning"):
            faults.append(line.text)

    context = _browser().new_context(**window)
    context.route(lambda url: not url.startswith(_LOCAL), refuse)
    context.on("weberror", lambda error: faults.append(error.error.stack))
    context.on("console", check_console)
    try:
        yield open_tab
    finally:
        context.close()
        unexpected = [fault for fault in faults if not any(text in fault for text in expected)]
        assert not unexpected, unexpected


def drag(tab, start, end):
    tab.mouse.move(*start)
    tab.mouse.down()
    tab.mouse.move(*end, steps=4)
    tab.mouse.up()


def swipe(tab, start, end, other_finger=None):
    """A drag with a finger, for which Playwright has no call. Another has its own start and end."""
    devtools = tab.context.new_cdp_session(tab)
    fingers = [(start, end), other_finger] if other_finger else [(start, end)]

    def touch(kind, share):
        points = [
            {"id": finger, "x": x + share * (last_x - x), "y": y + share * (last_y - y)}
            for finger, ((x, y), (last_x, last_y)) in enumerate(fingers)
        ]
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", 0)
    for share in (0.25, 0.5, 0.75, 1):
        touch("touchMove", share)
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    devtools.detach()


def settle(tab):
    """Wait until what has changed is drawn."""
    tab.evaluate(
        "async () => { for (const _ of [1, 2, 3, 4]) await new Promise(requestAnimationFrame); }"
    )
