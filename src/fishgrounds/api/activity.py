"""Training and evaluating models that recognise fishing."""

import os
from collections.abc import Sequence
from pathlib import Path

from fishgrounds.activity.evaluation import COMPARED, Evaluation, evaluate
from fishgrounds.activity.labels import labelled_part
from fishgrounds.activity.methods import check_method, fit_and_score
from fishgrounds.activity.saved import check_replaceable, save_model
from fishgrounds.activity.study import StudyModel
from fishgrounds.activity.trained import TrainedModel
from fishgrounds.language import use_language
from fishgrounds.progress import Progress, silent
from fishgrounds.tables import ReadOptions, Source, describe_source, output_folder, write_csv
from fishgrounds.tables.sources import as_list, check_exists
from fishgrounds.tracks.fleet import open_fleet
from fishgrounds.tracks.prepare import Tracks


def train_activity(
    positions: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    labels: Source | None = None,
    method: str = "auto",
    ports: Source | None = None,
    options: ReadOptions | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> TrainedModel | StudyModel:
    """Fit a model for `map_effort(model=...)` to the `fishing` column, or to `labels`. With `out`, save it there."""
    check_method(method)
    if out is not None:
        check_replaceable(Path(out))
    model = fit_and_score(
        labelled_tracks(positions, labels, ports, options, progress), method, seed, progress
    )
    if out is not None:
        save_model(model, Path(out))
    return model


def evaluate_activity(
    positions: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    labels: Source | None = None,
    methods: Sequence[str] = COMPARED,
    ports: Source | None = None,
    options: ReadOptions | None = None,
    seed: int = 0,
    language: str = "en",
    progress: Progress = silent,
) -> Evaluation:
    """Score the methods on vessels left out of training, beside the label-free `auto` and the study's speed rule."""
    for method in methods:
        check_method(method)
    with use_language(language):
        result = evaluate(
            labelled_tracks(positions, labels, ports, options, progress), methods, seed, progress
        )
        if out is not None:
            from fishgrounds.report.activity import write_activity_report

            inputs = [*as_list(positions), *([] if labels is None else as_list(labels))]
            record = {
                "inputs": [*map(describe_source, inputs)],
                "settings": {"methods": list(methods), "seed": seed},
            }
            with output_folder(out, "activity evaluate", record, inputs) as folder:
                for name in ("scores", "by_vessel", "thinning", "importance"):
                    write_csv(getattr(result, name), folder / f"{name}.csv", decimals=5)
                result.calls.write_parquet(folder / "calls.parquet")
                write_activity_report(result, folder / "report.html")
    return result


def labelled_tracks(
    positions: Source,
    labels: Source | None,
    ports: Source | None,
    options: ReadOptions | None,
    progress: Progress,
) -> Tracks:
    options = options or ReadOptions()
    check_exists([] if labels is None else as_list(labels))
    with open_fleet(positions, options, ports=ports, progress=progress) as fleet:
        return labelled_part(fleet, labels, options)
