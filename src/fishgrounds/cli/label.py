"""`fishgrounds activity label`."""

import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from fishgrounds.cli.console import progress_bars, say
from fishgrounds.cli.reading import Reading


def label(
    positions: list[Path],
    /,
    *,
    out: Path,
    vessels: Path | None = None,
    ports: Path | None = None,
    port: int = 0,
    opens_browser: Annotated[bool, Parameter(name="--open")] = False,
    max_gap: float | None = None,
    language: Literal["en", "zh"] = "en",
    reading: Reading | None = None,
) -> None:
    """Label trips on a local page, by confirming or correcting the model's guess.

    Args:
        positions: CSV, Excel or Parquet files, folders or zips with vessel, time, lon and lat.
        out: The CSV file for the labels. If it exists, labelling resumes.
        vessels: A table of vessel and gear.
        ports: A table of name, lon, lat and radius_km, besides the ports found from the tracks.
        port: The network port on this computer. 0 is any free one.
        opens_browser: Also open the page in the default browser.
        max_gap: Hours of silence that count as unobserved. By default 3, or more where pings are sparse.
        language: Of the page.
    """
    import webbrowser

    from fishgrounds.api.label import label_activity
    from fishgrounds.language import _, use_language
    from fishgrounds.tracks.fleet import TrackRules

    with ExitStack() as serving, use_language(language):
        with progress_bars() as progress:
            page = label_activity(
                positions,
                out,
                vessels=vessels,
                ports=ports,
                port=port,
                options=(reading or Reading()).options(),
                rules=TrackRules(max_gap),
                language=language,
                progress=progress,
            )
            labelling = serving.enter_context(page)
        with suppress(KeyboardInterrupt):
            say(
                [
                    _("Open {url}", url=labelling.url),
                    _("Each change is saved in {path}. Press Ctrl-C to stop.", path=out),
                ]
            )
            if opens_browser:
                webbrowser.open(labelling.url)
            while True:
                time.sleep(3600)  # unlike waiting on a lock, Ctrl-C ends this on Windows too
        if len(labelling.labels):
            say(
                [
                    _(
                        "To train on the labels, run `fishgrounds activity train` with --labels {path}",
                        path=out,
                    )
                ]
            )
