"""From what follows `--model` to a model."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from fishgrounds.activity.auto import AutoTrawl
from fishgrounds.activity.model import ActivityModel, SpeedRule, TrustLabels
from fishgrounds.errors import InputError
from fishgrounds.tracks.fleet import Fleet

ModelChoice = str | os.PathLike[str] | ActivityModel


def choose_model(choice: ModelChoice) -> Callable[[Fleet], ActivityModel]:
    """Check the choice now, before a long read, and return what makes the model once the fleet is known."""
    if not isinstance(choice, str | os.PathLike):
        return lambda fleet: choice
    name = os.fspath(choice)
    if name in ("auto", "trawl"):
        return lambda fleet: AutoTrawl.adapted(fleet.survey.speed_hours, trusts_gear=name == "auto")
    if name == "labels":
        return _trust_labels
    if (speeds := re.fullmatch(r"speed:(\d*\.?\d+)-(\d*\.?\d+)", name)) and float(
        speeds[1]
    ) < float(speeds[2]):
        return choose_model(SpeedRule(float(speeds[1]), float(speeds[2])))
    if Path(name).is_file():
        from fishgrounds.activity.saved import load_model

        return choose_model(load_model(Path(name)))
    raise InputError(
        f"--model {name} is not auto, trawl, labels, speed:LOW-HIGH (as in speed:2.5-5.5) or a model file."
    )


def _trust_labels(fleet: Fleet) -> TrustLabels:
    if not fleet.positions.labelled:
        raise InputError(
            "--model labels needs a `fishing` column of 1 and 0 in the positions, and they have none."
        )
    return TrustLabels()
