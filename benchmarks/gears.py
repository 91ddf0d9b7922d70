"""How much random folds flatter the recognition of gear, and how many wrong licences it finds.

python benchmarks/gears.py POSITIONS    # with a gear column
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from cyclopts import App
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold

from fishgrounds.activity.gears.classifier import classify
from fishgrounds.activity.gears.examples import FOLDS, HAS_TRACK, choose_examples
from fishgrounds.activity.gears.profiles import Profiles, profile_fleet
from fishgrounds.activity.gears.recognition import recognise
from fishgrounds.geo.coast import coast_distance_km
from fishgrounds.progress import silent
from fishgrounds.tracks.fleet import FleetInputs, open_fleet

app = App()

HOME_DEGREES = {"berth": 0.002, "harbour": 0.02, "stretch of coast": 0.5}
WRONG_SHARE = 0.05
SEED = 0


@app.default
def main(positions: Path) -> None:
    with open_fleet(FleetInputs.of(positions, None, None, None, None)) as fleet:
        profiles = profile_fleet(fleet, silent)
    profiles = profiles.take(np.flatnonzero(profiles.vessels.select(HAS_TRACK).to_series()))
    for name, degrees in HOME_DEGREES.items():
        score_in_grouped_folds(profiles, name, homes_of(profiles, degrees))
    find_wrong_licences(profiles)


def homes_of(profiles: Profiles, degrees: float) -> np.ndarray:
    """For each vessel, a number for the cell in which it came nearest to the shore."""
    coast_km = coast_distance_km(profiles.lon.ravel(), profiles.lat.ravel())
    nearest = coast_km.reshape(profiles.lon.shape).argmin(axis=1)
    vessels = np.arange(len(profiles))
    home = np.column_stack([profiles.lon[vessels, nearest], profiles.lat[vessels, nearest]])
    return np.unique(home // degrees, axis=0, return_inverse=True)[1]


def score_in_grouped_folds(profiles: Profiles, name: str, homes: np.ndarray) -> None:
    examples = choose_examples(profiles.vessels, SEED)
    folds = np.empty_like(examples.folds)
    splits = GroupKFold(FOLDS).split(examples.rows, groups=homes[examples.rows])
    for fold, (_, tested) in enumerate(splits):
        folds[tested] = fold
    found = classify(profiles, replace(examples, folds=folds), SEED, silent)
    with_position, without_position = (
        f1_score(examples.classes, probabilities[examples.rows].argmax(axis=1), average="macro")
        for probabilities in (found.with_position, found.without_position)
    )
    print(f"Folds by {name}: macro F1 {with_position:.3f}, {without_position:.3f} without position")


def find_wrong_licences(profiles: Profiles) -> None:
    random = np.random.default_rng(SEED)
    families, family = np.unique(profiles.vessels["named"], return_inverse=True)
    is_changed = random.random(len(profiles)) < WRONG_SHARE
    shift = is_changed * random.integers(1, len(families), len(profiles))
    named = pl.Series(families[(family + shift) % len(families)], dtype=pl.String)
    changed = replace(profiles, vessels=profiles.vessels.with_columns(named=named))
    is_listed = recognise(changed, SEED, silent).gears["unlike_licence"].to_numpy()
    for name, among in (("changed", is_changed), ("unchanged", ~is_changed)):
        print(f"Listed: {is_listed[among].sum()} of {among.sum()} vessels with {name} licences")


if __name__ == "__main__":
    app()
