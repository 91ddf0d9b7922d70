"""Model files: JSON with a format version. They hold no code, no positions and no vessel's name."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fishgrounds.activity.features import FEATURES
from fishgrounds.activity.trained import Expert, TrainedModel
from fishgrounds.activity.trees import Trees
from fishgrounds.errors import InputError
from fishgrounds.tables import output_file

if TYPE_CHECKING:
    from fishgrounds.activity.study import StudyModel

KIND, FORMAT_VERSION = "fishgrounds activity model", 1
MAX_BYTES = 200_000_000


def check_replaceable(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(100)
        if start and KIND.encode() not in start:
            raise InputError(f"{path}: exists and is not an activity model. Choose another --out.")
    elif path.exists():
        raise InputError(f"{path}: is a folder. Give --out the name of the model file.")


def save_model(model: "TrainedModel | StudyModel", path: Path) -> None:
    if isinstance(model, TrainedModel):
        experts = [vars(expert) | {"trees": vars(expert.trees)} for expert in model.experts]
        content = vars(model) | {"method": "auto", "features": FEATURES, "experts": experts}
    elif model.method == "elm":
        content = vars(model) | {"learner": vars(model.learner)}
    else:
        content = vars(model) | {"learner": json.loads(model.learner.save_raw("json"))}  # type: ignore[union-attr]
    header = {"kind": KIND, "format_version": FORMAT_VERSION, "written_by": version("fishgrounds")}
    with output_file(path) as draft:
        draft.write_text(
            json.dumps(header | {"model": content}, default=lambda array: array.tolist()),
            encoding="utf-8",
        )


def load_model(path: str | Path) -> "TrainedModel | StudyModel":
    path = Path(path)
    damaged = InputError(
        f"{path}: is not an activity model, or is damaged. Make one with `fishgrounds activity train`."
    )
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise damaged
    try:
        stored = json.loads(path.read_bytes())
        if stored["kind"] != KIND:
            raise damaged
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path}: was written by the newer fishgrounds {stored['written_by']}. Upgrade to use it."
            )
        model = (
            _trained(stored["model"])
            if stored["model"]["method"] == "auto"
            else _study(stored["model"])
        )
        model.describe()
    except (ValueError, KeyError, TypeError, IndexError, RecursionError):
        raise damaged from None
    return model


def _trained(content: dict[str, Any]) -> TrainedModel:
    experts = tuple(
        Expert(
            float(one["step_minutes"]),
            bool(one["uses_speed"]),
            Trees.from_lists(**one["trees"]),
            float(one["bias"]),
        )
        for one in content["experts"]
    )
    fleet = np.array(content["fleet"], float).reshape(4)
    is_sound = all(
        expert.trees.is_sound(len(FEATURES)) and expert.step_minutes > 0 for expert in experts
    )
    if not (
        experts and is_sound and np.isfinite(fleet).all() and tuple(content["features"]) == FEATURES
    ):
        raise ValueError
    return TrainedModel(
        experts,
        fleet,
        tuple(content["gears"]),
        content["fishes_inland"],
        content["training"],
        content["scores"],
    )


def _study(content: dict[str, Any]) -> "StudyModel":
    from xgboost import Booster

    from fishgrounds.activity.study import STUDY_FEATURES, Elm, StudyModel

    learner: Booster | Elm
    if content["method"] == "elm":
        learner = Elm(
            **{name: np.array(values, float) for name, values in content["learner"].items()}
        )
    else:
        learner = Booster(
            {"nthread": 1}, model_file=bytearray(json.dumps(content["learner"]), "ascii")
        )
    features = tuple(STUDY_FEATURES[STUDY_FEATURES.index(name)] for name in content["features"])
    learner.inplace_predict(np.zeros((1, len(features))))
    return StudyModel(
        content["method"],
        learner,
        features,
        content["settings"],
        content["training"],
        content["scores"],
    )
