"""How error falls as trips are labelled, and how fast the labelling page is.

python benchmarks/labelling.py curve LABELLED_POSITIONS    # its labels stand in for a person
python benchmarks/labelling.py page                        # needs playwright, and chromium on PATH
"""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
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

FOLDS = 3
WAIT_UNTIL_DRAWN = """async () => {
    await turns.latest;
    for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
}"""
RECORD_FRAME_TIMES = """
    window.stamps = [];
    (function tick(at) { stamps.push(at); requestAnimationFrame(tick); })()
"""


@dataclass(frozen=True)
class Experiment:
    """Hold out each fold of vessels in turn, and label more and more of the others' trips."""

    tracks: Tracks
    trips: Trips
    fold_of_ping: np.ndarray
    first_guess: Guess
    trip_counts: list[int]
    """After how many labelled trips the model is trained again."""

    def errors(self, seed: int | None) -> Iterator[dict[str, float]]:
        """In percent, by the number of trips. With no seed they come in the page's own order."""
        folds = [self.fold_of_ping == fold for fold in np.unique(self.fold_of_ping)]
        calls = np.zeros((1 + len(self.trip_counts), len(self.tracks)), bool)
        for held_out in folds:
            offered_trips = ~held_out[self.trips.first]
            for stage, guess in enumerate(self._guesses(offered_trips, seed)):
                calls[stage, held_out] = (guess.fishing & ~guess.unjudged)[held_out]

        for count, called in zip([0, *self.trip_counts], calls, strict=True):
            accuracy = score_calls(self.tracks, called)["accuracy"]
            hour_errors = [score_calls(self.tracks, called, fold)["effort_error"] for fold in folds]
            # Errors lose their signs, so that one fold's excess cannot cancel another's shortfall.
            hour_error = np.abs(hour_errors).mean()
            yield {"trips": count, "wrong": 100 * (1 - accuracy), "hours": 100 * hour_error}

    def _guesses(self, offered_trips: Flags, seed: int | None) -> Iterator[Guess]:
        trips = self.trips
        guess = self.first_guess
        yield guess
        is_labelled = np.zeros(len(trips), bool)
        for count in self.trip_counts:
            if seed is None:
                queue = trips.by_doubt(self.tracks, guess.doubt, is_labelled)
            else:
                queue = np.random.default_rng(seed).permutation(len(trips))
            is_waiting = offered_trips & ~is_labelled
            waiting_in_order = queue[is_waiting[queue]]
            is_labelled[waiting_in_order[: count - is_labelled.sum()]] = True

            pings = mark_runs(trips.first[is_labelled], trips.last[is_labelled], len(self.tracks))
            with suppress(InputError):  # with too few labels to train on, the page keeps its guess
                # Experts for slower ping rates would take most of the time, and judge no one here.
                guess = Guess.from_labels(only_labels(self.tracks, pings), rates=())
            yield guess


@app.command
def curve(positions: Path, most: int = 16, draws: int = 10) -> None:
    """The error on unseen vessels after labelling 1, 2, 4 and more trips."""
    with open_fleet(FleetInputs(positions)) as fleet:
        tracks = fleet.all_tracks()
    trips = Trips.of(tracks)
    fold_of_ping = assign_folds(tracks, FOLDS)
    offered_per_fold = len(trips) - np.bincount(fold_of_ping[trips.first])
    print(f"{len(tracks.names)} vessels, {len(trips)} trips, offered per fold: {offered_per_fold}")

    trip_counts = [2**power for power in range(most.bit_length())]
    experiment = Experiment(tracks, trips, fold_of_ping, Guess.without_labels(tracks), trip_counts)
    rows = [{"order": "page", **errors} for errors in experiment.errors(seed=None)]
    for seed in range(draws):
        rows += [{"order": "random", **errors} for errors in experiment.errors(seed)]

    by_stage = pl.DataFrame(rows).group_by("order", "trips", maintain_order=True)
    summary = by_stage.agg(
        pl.mean("wrong"), best=pl.min("wrong"), worst=pl.max("wrong"), hours=pl.mean("hours")
    )
    print("Percent of pings wrong (mean, best and worst draw), and of error in fishing hours:")
    print(summary.write_csv(float_precision=1))


def simulate_long_trips(pings: int) -> pl.DataFrame:
    """Four vessels that ping each minute, in drifting circles, and tow three hours in four."""
    minute = np.arange(pings)
    is_towing = minute % 240 < 180
    knots = np.where(is_towing, 3.0, 9.0) + np.random.default_rng(0).normal(0, 0.3, pings)
    radius_degrees = 0.3
    angle = np.cumsum(knots) / 3600 / radius_degrees  # a knot is 1/3600 of a degree per minute
    lon = 123 + radius_degrees * np.cos(angle) + np.linspace(0, 0.5, pings)
    lat = 30 + radius_degrees * np.sin(angle)
    times = pl.lit(datetime(2021, 9, 1)) + pl.duration(minutes=pl.int_range(pings))
    trip = pl.DataFrame({"lon": lon, "lat": lat, "speed": knots}).with_columns(time=times)
    return pl.concat(trip.with_columns(vessel=pl.lit(name)) for name in "ABCD")


@app.command
def page(pings: int = 20_000) -> None:
    """Time opening a simulated trip, a drag across it, and saving the mark."""
    from playwright.sync_api import sync_playwright

    with (
        TemporaryDirectory() as folder,
        label_activity(simulate_long_trips(pings), Path(folder) / "labels.csv") as labelling,
        sync_playwright() as driver,
    ):
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1366, "height": 768})

        def time_until_drawn(action: Callable[[], object]) -> str:
            start = time.perf_counter()
            action()
            tab.evaluate(WAIT_UNTIL_DRAWN)
            return f"{time.perf_counter() - start:.2f} s"

        opening = time_until_drawn(lambda: tab.goto(labelling.url))
        print("page and first trip:", opening, tab.inner_text("#facts"))
        for _ in range(3):
            print("next trip:", time_until_drawn(lambda: tab.keyboard.press("ArrowRight")))

        tab.mouse.move(400, 650)
        tab.mouse.down()
        tab.evaluate(RECORD_FRAME_TIMES)
        tab.mouse.move(1300, 650, steps=120)
        frame_ms = np.diff(tab.evaluate("stamps.slice(1)"))
        median_ms, slow_ms = np.quantile(frame_ms, [0.5, 0.95])
        print(f"frames in a drag: median {median_ms:.0f} ms, 95% within {slow_ms:.0f} ms")
        print("saving the mark:", time_until_drawn(tab.mouse.up), f"({len(labelling.labels)} row)")


if __name__ == "__main__":
    app()
