"""From the user's choice of models to one model for the whole fleet."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fishgrounds.activity.by_gear import ByGear
from fishgrounds.activity.fixed import SpeedRule, TrustLabels
from fishgrounds.activity.label_free.trawl import AutoTrawl
from fishgrounds.activity.model import ActivityModel
from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.tracks.fleet import Fleet
from fishgrounds.tracks.gear_table import FAMILY_NAMES, Family

OneModel = str | os.PathLike[str] | ActivityModel
ModelChoice = OneModel | Sequence[OneModel] | Mapping[str, OneModel]
"""One model; a list in which some are written FAMILY=MODEL; or a model for each family."""

_Maker = Callable[[Fleet], ActivityModel]
_SPEED_RULE = re.compile(r"speed:(\d*\.?\d+)-(\d*\.?\d+)")


@dataclass(frozen=True)
class ChosenModels:
    """The choice is checked before a long read, and the models are made once the fleet is known."""

    by_family: dict[Family, _Maker]
    others: _Maker

    @classmethod
    def parse(cls, choice: ModelChoice) -> Self:
        makers: dict[Family | None, _Maker] = {}
        for family, model in _assignments(choice):
            if family in makers:
                which = "every gear" if family is None else f"the family {family}"
                raise InputError(f"{Argument('model')} names two models for {which}. Keep one.")
            makers[family] = _maker(model, family)
        by_family = {family: maker for family, maker in makers.items() if family is not None}
        return cls(by_family, makers.get(None) or _maker("auto", None))

    def make(self, fleet: Fleet) -> ActivityModel:
        models = {family: make(fleet) for family, make in self.by_family.items()}
        return ByGear(models, self.others(fleet)) if models else self.others(fleet)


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


def _maker(choice: OneModel, family: Family | None) -> _Maker:
    if not isinstance(choice, str | os.PathLike):
        _check_trained_for(choice, family)
        return lambda fleet: choice
    name = os.fspath(choice)
    if name in ("auto", "trawl"):
        return lambda fleet: AutoTrawl.adapted(fleet.survey.speed_hours, name == "auto")
    if name == "labels":
        return _trust_labels
    speeds = _SPEED_RULE.fullmatch(name)
    if speeds and float(speeds[1]) < float(speeds[2]):
        return _maker(SpeedRule(float(speeds[1]), float(speeds[2])), family)
    if Path(name).is_file():
        from fishgrounds.activity.trained.stored import load_model

        return _maker(load_model(name), family)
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


def _trust_labels(fleet: Fleet) -> TrustLabels:
    if not fleet.positions.labelled:
        raise InputError(
            f"{Argument('model', 'labels')} needs a `fishing` column of 1 and 0 in the positions, "
            "and they have none."
        )
    return TrustLabels()
