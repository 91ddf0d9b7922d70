"""Model files: a NumPy archive of plain arrays with a JSON header. Reading one runs no code.

A file holds every number that its forecasts depend on, and its format version names the equations
that use them. To change an equation, a name or the layout, raise `FORMAT_VERSION` and add a step
to `migrations/` under which older files give the forecasts that they always gave.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.forecast.forecaster import Forecaster, ForecasterSettings
from fishgrounds.forecast.history import History
from fishgrounds.forecast.intervals import Intervals
from fishgrounds.forecast.keys import Integers
from fishgrounds.forecast.migrations import MIGRATIONS
from fishgrounds.forecast.model import MODELS, create_model
from fishgrounds.forecast.ocean_range import OceanRange
from fishgrounds.forecast.state import (
    State,
    dataclass_from_array,
    dataclass_to_array,
    nested,
    unnested,
)
from fishgrounds.forecast.subject import Subject
from fishgrounds.months import month_name
from fishgrounds.tables import output_file, write

FORMAT = "fishgrounds forecast model"
FORMAT_VERSION = 2

_LARGEST_SHARE_OF_NEW_CELLS = 0.5
_ERRORS_FROM_DAMAGE = (
    OSError,
    EOFError,
    KeyError,
    TypeError,
    ValueError,
    RuntimeError,
    MemoryError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True, eq=False)
class StoredModel:
    path: Path
    forecaster: Forecaster
    subject: Subject
    cells: Integers
    """Those that it was fitted to."""

    def check_suits(self, history: History, level: float) -> None:
        """Refuse other intervals, an earlier origin and other waters."""
        fitted = self.forecaster
        if fitted.level != level:
            raise InputError(
                f"{self.path}: holds {fitted.level:.0%} intervals. "
                f"Give {Argument('level', fitted.level)}."
            )
        if fitted.origin > history.origin:
            raise InputError(
                f"{self.path}: has learnt from catch up to {month_name(fitted.origin)}, which is "
                f"after this forecast's origin, {month_name(history.origin)}. Give data that runs "
                f"as far, or leave out {Argument('model')} to fit anew."
            )
        is_new = ~np.isin(history.catch["cell"].unique().to_numpy(), self.cells)
        if is_new.mean() > _LARGEST_SHARE_OF_NEW_CELLS:
            raise InputError(
                f"{self.path}: was fitted to other waters: most of these cells are new to it. "
                f"{_advice_to_refit()}"
            )


@dataclass(frozen=True)
class _Header:
    """The archive's `header`. Beside it are `cells`, and the model's own arrays under `state`."""

    format: str
    format_version: int
    model: str
    origin: int
    level: float
    subject: Subject
    settings: ForecasterSettings
    intervals: Intervals
    ocean_range: OceanRange
    skill: dict[str, list[Any]]
    ocean_gain: float | None


def check_model_path(path: Path) -> None:
    """A model may take the place of an earlier one, and of nothing else."""
    write.check_replaceable(path, _is_model_file, "a forecast model", "save_model")


def save_forecaster(path: Path, forecaster: Forecaster, subject: Subject, history: History) -> None:
    check_model_path(path)
    header = _Header(
        format=FORMAT,
        format_version=FORMAT_VERSION,
        model=forecaster.name,
        origin=forecaster.origin,
        level=forecaster.level,
        subject=subject,
        settings=forecaster.settings,
        intervals=forecaster.intervals,
        ocean_range=forecaster.ocean_range,
        skill=forecaster.skill.to_dict(as_series=False),
        ocean_gain=forecaster.ocean_gain,
    )
    arrays = {
        "header": dataclass_to_array(header),
        "cells": np.unique(history.catch["cell"].to_numpy()),
        **nested("state", forecaster.model.state()),
    }
    with output_file(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def load_model(path: Path) -> StoredModel:
    try:
        arrays = _read_in_present_format(path)
        header = dataclass_from_array(_Header, arrays["header"])
        fitted_cells = arrays["cells"]
        forecaster = _restore(header, unnested("state", arrays))
    except _ERRORS_FROM_DAMAGE as error:
        raise InputError(
            f"{path}: is damaged, or is not a forecast model. {_advice_to_refit()}"
        ) from error
    return StoredModel(path, forecaster, header.subject, fitted_cells)


@contextmanager
def _open_archive(path: Path) -> Iterator[State]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        yield archive


def _is_model_file(path: Path) -> bool:
    try:
        with _open_archive(path) as archive:
            _readable_version(path, archive)
    except _ERRORS_FROM_DAMAGE:
        return False
    return True


def _readable_version(path: Path, archive: State) -> int:
    """The file's format version. A file from a newer fishgrounds is refused."""
    header = json.loads(archive["header"].item())
    if header["format"] != FORMAT:
        raise ValueError("another kind of file")
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path}: is in format {header['format_version']}, from a newer fishgrounds; this one "
            f"reads up to {FORMAT_VERSION}. Upgrade fishgrounds, or fit the model again."
        )
    if header["model"] not in MODELS:
        raise InputError(
            f"{path}: holds the model {header['model']!r}, from a newer fishgrounds. "
            "Upgrade fishgrounds."
        )
    return header["format_version"]


def _read_in_present_format(path: Path) -> State:
    with _open_archive(path) as archive:
        stored_version = _readable_version(path, archive)
        arrays: State = dict(archive)
    for version in range(stored_version, FORMAT_VERSION):
        arrays = MIGRATIONS[version](arrays)
    return arrays


def _restore(header: _Header, state: State) -> Forecaster:
    model = create_model(header.model)
    model.restore(state)
    return Forecaster(
        name=header.model,
        model=model,
        origin=header.origin,
        level=header.level,
        intervals=header.intervals,
        skill=pl.DataFrame(header.skill),
        ocean_gain=header.ocean_gain,
        ocean_range=header.ocean_range,
        settings=header.settings,
    )


def _advice_to_refit() -> str:
    return f"Fit it again, and keep it with {Argument('save_model')}."
