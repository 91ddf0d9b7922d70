"""A headless browser that fails the test on any console error or outside request."""

import shutil
from contextlib import contextmanager

import pytest

_LOCAL = ("file:", "data:", "blob:", "http://127.0.0.1:")


@contextmanager
def browser_tabs(expected=()):
    """Yields a function that opens an address in a new tab. `expected` errors are allowed."""
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    chromium = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    faults = []

    def open_tab(url):
        tab = context.new_page()
        tab.goto(url)
        return tab

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        context.route(lambda url: not url.startswith(_LOCAL), refuse)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on(
            "console", lambda line: line.type in ("error", "warning") and faults.append(line.text)
        )
        try:
            yield open_tab
        finally:
            browser.close()
            unexpected = [fault for fault in faults if not any(text in fault for text in expected)]
            assert not unexpected, unexpected


def drag(tab, start, end):
    tab.mouse.move(*start)
    tab.mouse.down()
    tab.mouse.move(*end, steps=4)
    tab.mouse.up()


def settle(tab):
    """Wait until what has changed is drawn."""
    tab.evaluate(
        "async () => { for (const _ of [1, 2, 3, 4]) await new Promise(requestAnimationFrame); }"
    )
