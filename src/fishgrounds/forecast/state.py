"""A fitted model as plain arrays, which is how a model file holds it.

A stored model must give the same forecasts after a default has changed. So each constant that acts
at forecast time is a field of a settings dataclass, which the model keeps in its state. Such a
field has no default, unless that means "none": what a file lacks must never become today's value.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

if TYPE_CHECKING:
    import xgboost

State = Mapping[str, np.ndarray]
"""Arrays of numbers or text, by name."""

_Dataclass = TypeVar("_Dataclass")


def dataclass_to_array(instance: Any) -> np.ndarray:
    """A dataclass, with those nested in it, as one JSON text."""
    return np.array(json.dumps(asdict(instance)))


def dataclass_from_array(kind: type[_Dataclass], array: np.ndarray) -> _Dataclass:
    """The reverse of `dataclass_to_array`. A missing or mistyped field raises a `ValueError`."""
    from pydantic import TypeAdapter

    return TypeAdapter(kind).validate_python(json.loads(array.item()))


def trees_to_array(trees: "xgboost.Booster") -> np.ndarray:
    """The bytes of XGBoost's own model format, which its later versions read."""
    return np.frombuffer(trees.save_raw("ubj"), np.uint8)


def trees_from_array(array: np.ndarray) -> "xgboost.Booster":
    import xgboost

    return xgboost.Booster({"nthread": 1}, model_file=bytearray(array))


def nested(part: str, state: State) -> State:
    """The state of one part of a model, named so that it can be merged with the others'.

    >>> list(nested("cnn", {"bias": np.zeros(1)}))
    ['cnn.bias']
    """
    return {f"{part}.{name}": array for name, array in state.items()}


def unnested(part: str, state: State) -> State:
    """The reverse of `nested`.

    >>> list(unnested("cnn", {"cnn.bias": np.zeros(1), "trees": np.zeros(1)}))
    ['bias']
    """
    prefix = f"{part}."
    return {name.removeprefix(prefix): state[name] for name in state if name.startswith(prefix)}
