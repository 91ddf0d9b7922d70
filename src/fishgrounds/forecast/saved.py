"""Model files: a NumPy archive of plain arrays with a JSON header. Reading one runs no code.

A file holds every number that its forecasts depend on, and its format version names the equations
that use them. To change an equation, a name or the layout, raise `FORMAT_VERSION` and add a step
to `migrations.py` under which older files give the forecasts that they always gave.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from fishgrounds.arguments import Argument
from fishgrounds.catch import CatchTable
from fishgrounds.errors import InputError
from fishgrounds.forecast.forecaster import Forecaster, ForecastSettings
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
from fishgrounds.months import month_name
from fishgrounds.tables import output_file, units, write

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


@dataclass(frozen=True)
class Subject:
    """What a model is a model of."""

    species: str
    cpue_unit: str
    cell_size: float
    ocean_variables: list[str]

    @classmethod
    def of(cls, table: CatchTable, history: History) -> Self:
        return cls(table.species, table.cpue_unit, table.grid.size, history.ocean_variables)


@dataclass(frozen=True)
class _Header:
    """The archive's `header`. Beside it are `cells`, and the model's own arrays under `state`."""

    format: str
    format_version: int
    model: str
    origin: int
    level: float
    subject: Subject
    settings: ForecastSettings
    intervals: Intervals
    ocean_range: OceanRange
    skill: dict[str, list[Any]]


def check_replaceable(path: Path) -> None:
    """A model may take the place of an earlier one, and of nothing else."""
    write.check_replaceable(path, _is_model_file, "a forecast model", "save_model")


def save_forecaster(path: Path, forecaster: Forecaster, subject: Subject, history: History) -> None:
    check_replaceable(path)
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
    )
    arrays = {
        "header": dataclass_to_array(header),
        "cells": np.unique(history.catch["cell"].to_numpy()),
        **nested("state", forecaster.model.state()),
    }
    with output_file(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def load_forecaster(path: Path, subject: Subject, history: History, level: float) -> Forecaster:
    """Read a model, and refuse it unless it suits this data."""
    try:
        arrays = _read_in_present_format(path)
        header = dataclass_from_array(_Header, arrays["header"])
        fitted_cells = arrays["cells"]
        forecaster = _restore(header, unnested("state", arrays))
    except _ERRORS_FROM_DAMAGE as error:
        raise InputError(
            f"{path}: is damaged, or is not a forecast model. {_advice_to_refit()}"
        ) from error
    _check_subject(path, header.subject, subject)
    if header.level != level:
        raise InputError(
            f"{path}: holds {header.level:.0%} intervals. Give {Argument('level', header.level)}."
        )
    _check_history(path, header.origin, fitted_cells, history)
    return forecaster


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
        ocean_range=header.ocean_range,
        settings=header.settings,
    )


def _check_subject(path: Path, fitted: Subject, given: Subject) -> None:
    if _units_of(fitted.cpue_unit) == _units_of(given.cpue_unit):
        fitted = replace(fitted, cpue_unit=given.cpue_unit)
    for name, fitted_value in asdict(fitted).items():
        given_value = getattr(given, name)
        if given_value != fitted_value:
            raise InputError(
                f"{path}: was fitted with {name.replace('_', ' ')} {_in_words(fitted_value)}, but "
                f"this run has {_in_words(given_value)}. Give the same kind of data, or leave out "
                f"{Argument('model')} to fit anew."
            )


def _units_of(cpue_unit: str) -> tuple[units.Unit | str, units.Unit | str]:
    """The units of catch and of effort. Older files have them as the user's table spelt them.

    >>> _units_of("t per h") == _units_of("tonnes per hour")
    True
    """
    catch, _, effort = cpue_unit.partition(" per ")
    catch_unit = units.find_unit(catch, (units.FISH, *units.WEIGHTS))
    effort_unit = units.find_unit(effort, units.EFFORTS)
    return catch_unit or catch, effort_unit or effort


def _check_history(path: Path, fitted_to: int, fitted_cells: Integers, history: History) -> None:
    if fitted_to > history.origin:
        raise InputError(
            f"{path}: has learnt from catch up to {month_name(fitted_to)}, which is after this "
            f"forecast's origin, {month_name(history.origin)}. Give data that runs as far, or "
            f"leave out {Argument('model')} to fit anew."
        )
    cells = history.catch["cell"].unique().to_numpy()
    is_new = ~np.isin(cells, fitted_cells)
    if is_new.mean() > _LARGEST_SHARE_OF_NEW_CELLS:
        raise InputError(
            f"{path}: was fitted to other waters: most of these cells are new to it. "
            f"{_advice_to_refit()}"
        )


def _in_words(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value) or "none"
    return str(value)


def _advice_to_refit() -> str:
    return f"Fit it again, and keep it with {Argument('save_model')}."
