"""The contract that every forecast model meets, and the models by name."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import cache
from importlib import import_module
from pkgutil import resolve_name
from typing import Protocol

import numpy as np
import polars as pl
from threadpoolctl import ThreadpoolController

from fishgrounds.errors import InputError
from fishgrounds.forecast import published
from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import Floats

State = Mapping[str, np.ndarray]

MODELS = {
    "auto": "fishgrounds.forecast.auto:Auto",
    "climatology": "fishgrounds.forecast.baselines:Climatology",
    "last-value": "fishgrounds.forecast.baselines:LastValue",
    **published.PLACES,
}
"""Where each model's class is found. It is imported when used, and called with a seed."""

BASELINES = ("climatology", "last-value")


class Model(Protocol):
    """A model sees only a `History`, which ends at the origin. Intervals are added outside it, from its errors."""

    def fit(self, history: History) -> None:
        """Learn to forecast any lead up to `MAX_LEAD`. The history may be as short as one row."""

    def predict(self, history: History, targets: pl.DataFrame) -> Floats:
        """The expected CPUE, finite and not negative, for each row of `History.targets`.

        `history` ends at or after the one that was fitted, and may lack a target's cell. A row's forecast depends
        neither on the other rows nor on earlier calls.
        """

    def state(self) -> State:
        """What `fit` learnt, as arrays of numbers or text."""

    def restore(self, state: State) -> None:
        """Take the place of `fit`."""


def model_name(name: str) -> str:
    """The registered spelling of a name."""
    spelt = name.strip().lower().replace("_", "-").replace(" ", "-")
    if spelt not in MODELS:
        raise InputError(
            f"There is no forecast model called {name!r}. Choose --model from: {', '.join(MODELS)}."
        )
    return spelt


def create_model(name: str, seed: int = 0) -> Model:
    return resolve_name(MODELS[model_name(name)])(seed)


def fit_model(name: str, history: History, seed: int = 0) -> Model:
    model = create_model(name, seed)
    with _one_thread():
        model.fit(history)
    return model


def ask(model: Model, history: History, targets: pl.DataFrame) -> Floats:
    """A model's forecast. It stops rather than pass on a number that cannot be a CPUE."""
    with _one_thread():
        predicted = np.asarray(model.predict(history, targets), float)
    if predicted.shape != (len(targets),) or not (np.isfinite(predicted) & (predicted >= 0)).all():
        raise RuntimeError(
            f"{type(model).__name__} did not give each target a finite CPUE of zero or more"
        )
    return predicted


def _one_thread() -> AbstractContextManager:
    """The matrices are small: more threads are slower, and would make the last digits depend on the machine."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding the libraries is slow, so it is done once, with SciPy's own BLAS among them."""
    import_module("scipy.linalg")
    return ThreadpoolController()
