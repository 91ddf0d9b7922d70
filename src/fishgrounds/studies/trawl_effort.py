"""Li, Lu, Xu and others' protocol: learn fishing from five vessels in twelve, test on the rest, and map the fleet."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from fishgrounds.activity.evaluation.folds import (
    LEAST_PINGS_OF_EACH,
    check_labels,
    labelled_vessels,
    only_labels,
)
from fishgrounds.activity.evaluation.scores import effort_by_vessel, score_calls
from fishgrounds.activity.fixed import STUDY_SPEED_RULE
from fishgrounds.activity.label_free.trawl import AutoTrawl
from fishgrounds.activity.possible import could_fish
from fishgrounds.activity.published.model import STUDY_FEATURES, StudyModel
from fishgrounds.activity.published.training import GRIDS, fit_study_model
from fishgrounds.activity.trained.training import train_model
from fishgrounds.arguments import Argument
from fishgrounds.effort.overview import Overview
from fishgrounds.effort.run import measure_effort
from fishgrounds.effort.settings import EffortSettings
from fishgrounds.errors import InputError
from fishgrounds.geo import Grid
from fishgrounds.notes import Note, detail, finding
from fishgrounds.progress import Progress, silent
from fishgrounds.studies.parts import INTERNAL_TEST, TEST, TRAIN
from fishgrounds.tracks.fleet import Fleet
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.read import UNLABELLED
from fishgrounds.tracks.rules import TrackRules
from fishgrounds.tracks.steps import Flags

RULES = TrackRules(max_gap_hours=3, min_segment_pings=5)
TRAINING_SHARE, INTERNAL_SHARE = 5 / 12, 0.2
SPEED_RULE, NO_COAST = "speed:2.5-5.5", "xgboost-no-coast"

PUBLISHED: dict[str, dict[str, float]] = {
    "xgboost": {"accuracy": 0.9647, "mcc": 0.9234, "effort_error": 0.166},
    "random-forest": {"accuracy": 0.9638, "mcc": 0.9212},
    "elm": {"accuracy": 0.9535, "mcc": 0.9016},
    SPEED_RULE: {"accuracy": 0.9284},
    NO_COAST: {"accuracy": 0.9617},
}
"""The paper's, on unseen vessels. It prints XGBoost's MCC and the third and fourth accuracies; the rest follow from its
differences."""
PUBLISHED_INTERNAL = {
    "search_accuracy": 0.9660,
    "accuracy": 0.9662,
    "sensitivity": 0.9710,
    "specificity": 0.9594,
}


@dataclass(kw_only=True, repr=False, eq=False)
class TrawlEffort:
    scores: pl.DataFrame
    """By model, on the test vessels: see `activity.scores.score_calls`. `kw_hours_error` needs all their powers."""
    split: pl.DataFrame
    """`vessel, time, lon, lat, part, fishing` for each labelled ping that cleaning kept."""
    predictions: pl.DataFrame
    """`vessel, time, part, fishing` and a column of calls for each model."""
    effort: pl.DataFrame
    """As `effort` writes it, for the whole fleet by XGBoost's calls. A step counts where and when it ends."""
    overview: Overview
    model: StudyModel
    internal: dict[str, Any]
    """XGBoost's scores on the rows held out from the training vessels."""
    facts: dict[str, Any]
    notes: tuple[Note, ...] = ()


def run(
    fleet: Fleet, tracks: Tracks, grid: Grid, seed: int = 0, progress: Progress = silent
) -> TrawlEffort:
    """`tracks` are the labelled vessels of a fleet that was opened with `RULES`."""
    part = split(tracks, seed)
    models, calls = _classify(only_labels(tracks, part == TRAIN), seed, progress)
    power = fleet.register.rows.select("vessel", "power_kw")
    scores = [_score(name, tracks, fishing, part == TEST, power) for name, fishing in calls.items()]

    mapped = measure_effort(
        fleet,
        models["xgboost"],
        EffortSettings(grid, interval_rule="end"),
        progress=progress,
    )
    overview = Overview(grid)
    overview.add(mapped.effort)

    labelled = tracks.label != UNLABELLED
    places = {
        "vessel": tracks.names.gather(tracks.vessel),
        "time": tracks.times(),
        "lon": tracks.lon,
        "lat": tracks.lat,
    }
    rows = pl.DataFrame(places | {"part": part, "fishing": tracks.label == 1})
    result = TrawlEffort(
        scores=pl.DataFrame(scores, schema_overrides={"kw_hours_error": pl.Float64}),
        split=rows.filter(labelled),
        predictions=rows.drop("lon", "lat").hstack(pl.DataFrame(calls)).filter(labelled),
        effort=mapped.effort,
        overview=overview,
        model=models["xgboost"],
        internal=score_calls(tracks, calls["xgboost"], part == INTERNAL_TEST),
        facts={
            "vessels": len(fleet.positions.vessels),
            "rows_set_aside": mapped.rejected["rows"].sum(),
            "ping_minutes": 60 * float(np.median(tracks.hours[tracks.observed])),
            "share_without_speed": float(np.isnan(tracks.speed[labelled]).mean()),
            "months": rows.filter(labelled)["time"].dt.month().n_unique(),
        },
    )
    return replace(result, notes=(*_notes(result), *fleet.notes))


def _notes(result: TrawlEffort) -> Iterator[Note]:
    best = result.scores.sort("accuracy", descending=True, maintain_order=True).row(0, named=True)
    yield finding(
        "On the test vessels, {model} has the highest accuracy: {accuracy:.1%}.",
        model=best["model"],
        accuracy=best["accuracy"],
    )

    # How the inputs fall short of the paper's.
    if result.facts["share_without_speed"]:
        yield detail(
            "Reported speed is absent at {share:.0%} of the pings, where the implied speed stands "
            "in.",
            share=result.facts["share_without_speed"],
        )
    if result.scores["kw_hours_error"].has_nulls():
        yield detail(
            "Engine power is absent for some or all test vessels, so the effort error is in hours."
        )
    yield detail(
        "Pings are about {minutes:.2g} minutes apart, in {months} of the year's months; the "
        "paper's were 3 minutes apart.",
        minutes=result.facts["ping_minutes"],
        months=result.facts["months"],
    )


def split(tracks: Tracks, seed: int) -> np.ndarray:
    """Each ping's part. The internal test is of single rows, so their neighbours train."""
    check_labels(tracks)
    random, vessels = np.random.default_rng(seed), labelled_vessels(tracks)
    if len(vessels) < 2:
        raise InputError(
            "The study tests on vessels that it did not train on, and only one has labels. Label more."
        )
    trains = np.isin(
        tracks.vessel, random.choice(vessels, round(TRAINING_SHARE * len(vessels)), replace=False)
    )
    part = np.select(
        [~trains, random.random(len(tracks)) < INTERNAL_SHARE], [TEST, INTERNAL_TEST], TRAIN
    )
    for name in (TRAIN, TEST):
        if (
            min(np.count_nonzero(tracks.label[part == name] == label) for label in (0, 1))
            < LEAST_PINGS_OF_EACH
        ):
            raise InputError(
                f"The vessels drawn to {name} have under {LEAST_PINGS_OF_EACH} pings of fishing, or of not fishing. "
                f"Label more vessels, or try another {Argument('seed')}."
            )
    return part


def _classify(
    known: Tracks, seed: int, progress: Progress
) -> tuple[dict[str, StudyModel], dict[str, Flags]]:
    """The study's models, and every model's call at every ping. `known` has only the training labels."""
    without_coast = [name for name in STUDY_FEATURES if name != "coast_km"]
    recipes = {name: (name, list(STUDY_FEATURES)) for name in GRIDS} | {
        NO_COAST: ("xgboost", without_coast)
    }
    models: dict[str, StudyModel] = {}
    for name, (method, features) in recipes.items():
        progress("Fitting the study's models", len(models), len(recipes))
        models[name] = fit_study_model(known, method, seed, features)
    progress("Fitting the study's models", len(models), len(recipes))

    usual = np.count_nonzero(known.label == 1) > np.count_nonzero(known.label == 0)
    return models, {
        **{name: model.classify(known).fishing for name, model in models.items()},
        SPEED_RULE: STUDY_SPEED_RULE.within(known) & could_fish(known),
        "auto": train_model(known, seed=seed, rates=()).classify(known).fishing,
        "label-free": AutoTrawl.adapted_to(known).classify(known).fishing,
        "majority": np.full(len(known), usual),
    }


def _score(
    name: str, tracks: Tracks, fishing: Flags, tested: Flags, power: pl.DataFrame
) -> dict[str, Any]:
    vessels = effort_by_vessel(tracks, fishing, tested).join(power, "vessel")
    labelled, called = vessels.select(
        (pl.col("labelled_hours", "called_hours") * pl.col("power_kw")).sum()
    ).row(0)
    is_known = labelled and not vessels["power_kw"].has_nulls()
    return {
        "model": name,
        **score_calls(tracks, fishing, tested),
        "kw_hours_error": called / labelled - 1 if is_known else None,
    }
