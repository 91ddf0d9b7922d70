"""How error falls as trips are labelled, and how fast the labelling page is.

python benchmarks/labelling.py curve LABELLED_POSITIONS    # the file's own labels stand in for a person
python benchmarks/labelling.py page                        # needs playwright, and chromium on PATH
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from cyclopts import App

from fishgrounds.activity.evaluation.folds import assign_folds, only_labels
from fishgrounds.activity.evaluation.scores import score_calls
from fishgrounds.api.label import label_activity
from fishgrounds.errors import InputError
from fishgrounds.labeller.guess import Guess
from fishgrounds.labeller.trips import Trips
from fishgrounds.tracks.fleet import FleetInputs, open_fleet
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.runs import mark_runs
from fishgrounds.tracks.steps import Flags

app = App()


@app.command
def curve(positions: Path, most: int = 16, draws: int = 10) -> None:
    """Hold out each third of the vessels in turn, and label the others' trips, retraining at 1, 2, 4 and so on."""
    with open_fleet(FleetInputs(positions)) as fleet:
        tracks = fleet.all_tracks()
    trips, fold, first_guess = (
        Trips.of(tracks),
        assign_folds(tracks, 3),
        Guess.without_labels(tracks),
    )
    print(
        f"{len(tracks.names)} vessels, {len(trips)} trips, offered per fold:",
        len(trips) - np.bincount(fold[trips.first]),
    )
    counts, rows = tuple(2**power for power in range(most.bit_length())), []
    for order, seed in [("page", None), *(("random", seed) for seed in range(draws))]:
        calls = np.zeros((1 + len(counts), len(tracks)), bool)
        for held_out in np.unique(fold):
            offered = fold[trips.first] != held_out
            guesses = [
                first_guess,
                *_label_trips(tracks, trips, offered, first_guess, counts, seed),
            ]
            calls[:, fold == held_out] = [
                (guess.fishing & ~guess.unjudged)[fold == held_out] for guess in guesses
            ]
        for count, called in zip((0, *counts), calls, strict=True):
            # Errors lose their signs, so that one fold's excess cannot cancel another's shortfall.
            errors = [
                score_calls(tracks, called, fold == held_out)["effort_error"]
                for held_out in np.unique(fold)
            ]
            wrong = 1 - score_calls(tracks, called)["accuracy"]
            rows.append(
                {
                    "order": order,
                    "trips": count,
                    "wrong": 100 * wrong,
                    "hours": 100 * np.abs(errors).mean(),
                }
            )
    table = pl.DataFrame(rows).group_by("order", "trips", maintain_order=True)
    summary = table.agg(
        pl.mean("wrong"), best=pl.min("wrong"), worst=pl.max("wrong"), hours=pl.mean("hours")
    )
    print("Percent of pings wrong (mean, best and worst draw), and of error in fishing hours:")
    print(summary.write_csv(float_precision=1))


def _label_trips(
    tracks: Tracks,
    trips: Trips,
    offered: Flags,
    guess: Guess,
    counts: tuple[int, ...],
    seed: int | None,
) -> Iterator[Guess]:
    done, shuffled = (
        np.zeros(len(trips), bool),
        np.random.default_rng(seed or 0).permutation(len(trips)),
    )
    for count in counts:
        queue = trips.by_doubt(tracks, guess.doubt, done) if seed is None else shuffled
        done[queue[(offered & ~done)[queue]][: count - done.sum()]] = True
        with suppress(InputError):  # with too few labels to train on, the page keeps its guess
            guess = Guess.from_labels(
                only_labels(tracks, mark_runs(trips.first[done], trips.last[done], len(tracks)))
            )
        yield guess


@app.command
def page(pings: int = 20_000) -> None:
    """Time opening a simulated trip, a drag across it, and saving the mark."""
    from playwright.sync_api import sync_playwright

    chance = np.random.default_rng(0)
    knots = np.where(np.arange(pings) % 240 < 180, 3.0, 9.0) + chance.normal(0, 0.3, pings)
    path = 0.3 * np.exp(1j * np.cumsum(knots) / 3600 / 0.3) + np.linspace(0, 0.5, pings)
    times = pl.lit(datetime(2021, 9, 1)) + pl.duration(minutes=pl.int_range(pings))
    trip = pl.DataFrame(
        {"lon": 123 + path.real, "lat": 30 + path.imag, "speed": knots}
    ).with_columns(time=times)
    fleet = pl.concat(trip.with_columns(vessel=pl.lit(name)) for name in "ABCD")
    with (
        TemporaryDirectory() as folder,
        label_activity(fleet, Path(folder) / "labels.csv") as labelling,
        sync_playwright() as driver,
    ):
        tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 1366, "height": 768}
        )

        def drawn_since(start: float) -> str:
            tab.evaluate(
                "async () => { await turn; for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }"
            )
            return f"{time.perf_counter() - start:.2f} s"

        start = time.perf_counter()
        tab.goto(labelling.url)
        print("page and first trip:", drawn_since(start), tab.inner_text("#facts"))
        for _ in range(3):
            start = time.perf_counter()
            tab.keyboard.press("ArrowRight")
            print("next trip:", drawn_since(start))
        tab.mouse.move(400, 650)
        tab.mouse.down()
        tab.evaluate(
            "window.stamps = []; (function tick(at) { stamps.push(at); requestAnimationFrame(tick); })()"
        )
        tab.mouse.move(1300, 650, steps=120)
        frames = np.diff(tab.evaluate("stamps.slice(1)"))
        print(
            f"frames in a drag: median {np.median(frames):.0f} ms, 95% within {np.quantile(frames, 0.95):.0f} ms"
        )
        start = time.perf_counter()
        tab.mouse.up()
        print("saving the mark:", drawn_since(start), f"({len(labelling.labels)} row)")


if __name__ == "__main__":
    app()
