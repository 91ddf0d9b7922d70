"""From the user's choice of models to one model for the whole fleet."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from fishgrounds.activity.by_gear import ByGear
from fishgrounds.activity.fixed import SpeedRule, TrustLabels
from fishgrounds.activity.label_free.model import AllTrawlers, LabelFree
from fishgrounds.activity.model import ActivityModel
from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.tracks.gear_table import FAMILY_NAMES, Family
from fishgrounds.tracks.read import Positions

OneModel = str | os.PathLike[str] | ActivityModel
ModelChoice = OneModel | Sequence[OneModel] | Mapping[str, OneModel]
"""One model; a list in which some are written FAMILY=MODEL; or a model for each family."""

_BY_NAME: dict[str, ActivityModel] = {
    "auto": LabelFree(),
    "trawl": AllTrawlers(),
    "labels": TrustLabels(),
}
_SPEED_RULE = re.compile(r"speed:(\d*\.?\d+)-(\d*\.?\d+)")


def choose_model(choice: ModelChoice) -> ActivityModel:
    models: dict[Family | None, ActivityModel] = {}
    for family, one in _assignments(choice):
        if family in models:
            which = "every gear" if family is None else f"the family {family}"
            raise InputError(f"{Argument('model')} names two models for {which}. Keep one.")
        models[family] = _named(os.fspath(one)) if isinstance(one, str | os.PathLike) else one
        _check_trained_for(models[family], family)
    others = models.get(None, LabelFree())
    by_family = {family: model for family, model in models.items() if family is not None}
    return ByGear(by_family, others) if by_family else others


def check_labels_exist(model: ActivityModel, positions: Positions) -> None:
    models = [*model.models.values(), model.others] if isinstance(model, ByGear) else [model]
    if not positions.labelled and any(isinstance(one, TrustLabels) for one in models):
        raise InputError(
            f"{Argument('model', 'labels')} needs a `fishing` column of 1 and 0 in the positions, "
            "and they have none."
        )


def _assignments(choice: ModelChoice) -> list[tuple[Family | None, OneModel]]:
    """Each model with its family, or with None if it is for all the others."""
    if isinstance(choice, Mapping):
        return [(_family(name), model) for name, model in choice.items()]
    if isinstance(choice, Sequence) and not isinstance(choice, str):
        return [assignment for one in choice for assignment in _assignments(one)]
    if isinstance(choice, str) and "=" in choice and not Path(choice).is_file():
        name, _, model = choice.partition("=")
        return [(_family(name), model)]
    return [(None, choice)]


def _family(name: str) -> Family:
    if name.strip().lower() not in FAMILY_NAMES:
        raise InputError(
            f"{Argument('model')}: {name!r} is not a family of gear. "
            f"Choose from {', '.join(FAMILY_NAMES)}."
        )
    return Family[name.strip().upper()]


def _named(name: str) -> ActivityModel:
    if name in _BY_NAME:
        return _BY_NAME[name]
    speeds = _SPEED_RULE.fullmatch(name)
    if speeds and float(speeds[1]) < float(speeds[2]):
        return SpeedRule(float(speeds[1]), float(speeds[2]))
    if Path(name).is_file():
        from fishgrounds.activity.trained.stored import load_model

        return load_model(name)
    raise InputError(
        f"{Argument('model', name)} is not auto, trawl, labels, speed:LOW-HIGH "
        "(as in speed:2.5-5.5) or a model file."
    )


def _check_trained_for(model: ActivityModel, family: Family | None) -> None:
    trained_on = model.describe().get("gears", [str(Family.UNKNOWN)])
    if family in (None, Family.UNKNOWN) or {str(family), str(Family.UNKNOWN)} & set(trained_on):
        return
    raise InputError(
        f"The model given for the family {family} was trained on {', '.join(trained_on)}. "
        f"Train one on {family} vessels, or correct {Argument('model')}."
    )
