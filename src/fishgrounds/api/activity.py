"""Training and evaluating models that recognise fishing."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from fishgrounds.activity.evaluation.comparison import COMPARED, compare_methods
from fishgrounds.activity.evaluation.methods import check_method, fit_and_score
from fishgrounds.activity.labels import read_labelled_tracks
from fishgrounds.activity.published.model import StudyModel
from fishgrounds.activity.trained.model import TrainedModel
from fishgrounds.activity.trained.stored import check_model_path, save_model
from fishgrounds.language import use_language
from fishgrounds.progress import Progress, silent
from fishgrounds.public import public
from fishgrounds.results.activity import Evaluation
from fishgrounds.results.base import open_destination, paths_among
from fishgrounds.tables import ReadOptions, Source
from fishgrounds.tables.sources import as_list, source_names
from fishgrounds.tracks.fleet import FleetInputs
from fishgrounds.tracks.rules import TrackRules


@public
def train_activity(
    positions: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    labels: Source | None = None,
    method: str = "auto",
    vessels: Source | None = None,
    logbook: Source | None = None,
    ports: Source | None = None,
    options: ReadOptions | None = None,
    rules: TrackRules | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> TrainedModel | StudyModel:
    """Fit a model that recognises fishing, for `map_effort(model=...)`.

    Args:
        positions: As for `map_effort`, with a `fishing` column unless `labels` is given.
        out: A file to save the model in. `load_model` reads it.
        labels: A table of vessel, start, end and fishing. Without fishing, it is a log of hauls.
        method: `"auto"`, or one of the trawl study's, such as `"xgboost"`.
        vessels: A table of vessel and gear. The model then judges only the gears it has seen.
        logbook: As for `map_effort`. Only the gear of its trips is used.
        ports: As for `map_effort`.
        options: As for `map_effort`.
        rules: As for `map_effort`.
        seed: For the model's random choices.
        progress: Told of each stage.

    Returns:
        The model. Its `summary` gives its scores on vessels left out of training.
    """
    check_method(method, "method")
    inputs = FleetInputs.of(positions, vessels, ports, options, rules, logbook)
    if out is not None:
        check_model_path(Path(out))
    tracks, notes = read_labelled_tracks(inputs, labels, progress)
    model = replace(fit_and_score(tracks, method, seed, progress), input_notes=notes)
    if out is not None:
        save_model(model, Path(out))
    return model


@public
def evaluate_activity(
    positions: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    labels: Source | None = None,
    methods: Sequence[str] = COMPARED,
    vessels: Source | None = None,
    logbook: Source | None = None,
    ports: Source | None = None,
    options: ReadOptions | None = None,
    rules: TrackRules | None = None,
    seed: int = 0,
    language: str = "en",
    progress: Progress = silent,
) -> Evaluation:
    """Score methods on vessels left out of training, beside the label-free model and a speed rule.

    Args:
        positions: As for `train_activity`.
        out: A folder for the tables and the report. By default nothing is written.
        labels: As for `train_activity`.
        methods: The methods to train.
        vessels: A table of vessel and gear, for the label-free model.
        logbook: As for `map_effort`. Only the gear of its trips is used.
        ports: As for `map_effort`.
        options: As for `map_effort`.
        rules: As for `map_effort`.
        seed: For the models' random choices.
        language: Of the notes and the report: `"en"` or `"zh"`.
        progress: Told of each stage.

    Returns:
        The scores, by method and by vessel.
    """
    methods = as_list(methods)
    for method in methods:
        check_method(method, "methods")
    inputs = FleetInputs.of(positions, vessels, ports, options, rules, logbook)
    sources = [*inputs.sources().values(), *([] if labels is None else [labels])]
    input_paths = paths_among(*sources)
    record = {
        "inputs": [name for source in sources for name in source_names(source)],
        "settings": {"methods": methods, "seed": seed, **asdict(inputs.rules)},
    }
    with use_language(language), open_destination(out, Evaluation.command, input_paths) as place:
        tracks, notes = read_labelled_tracks(inputs, labels, progress)
        comparison = compare_methods(tracks, methods, seed, progress)
        result = Evaluation(
            **vars(comparison),
            notes=(*comparison.findings(), *notes),
            language=language,
            record=record,
            input_paths=input_paths,
        )
        place.write(result)
    return result
