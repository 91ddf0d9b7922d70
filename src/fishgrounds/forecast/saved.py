"""Model files: a NumPy archive of plain arrays with a JSON header. Reading one runs no code from it."""

import json
import zipfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from fishgrounds.catch import CatchTable
from fishgrounds.errors import InputError
from fishgrounds.forecast.forecaster import Forecaster
from fishgrounds.forecast.history import History
from fishgrounds.forecast.intervals import Intervals
from fishgrounds.forecast.model import MODELS, create_model
from fishgrounds.forecast.ocean_range import OceanRange
from fishgrounds.months import month_name
from fishgrounds.tables import output_file

FORMAT, FORMAT_VERSION = "fishgrounds forecast model", 1
_HEADER, _CELLS, _STATE = "header", "cells", "state."
_REFIT = "Fit it again with `fishgrounds forecast --save-model`."
_MOST_NEW_CELLS = 0.5
_DAMAGE = (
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
        return cls(
            table.species,
            table.cpue_unit,
            table.grid.size,
            history.ocean.names if history.ocean else [],
        )


def check_replaceable(path: Path) -> None:
    """A model may take the place of an earlier one, and of nothing else."""
    try:
        if path.exists():
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                _read_header(path, archive)
    except _DAMAGE:
        raise InputError(
            f"{path}: is not a forecast model. Move it, or choose another --save-model."
        ) from None


def save_forecaster(path: Path, forecaster: Forecaster, subject: Subject, history: History) -> None:
    check_replaceable(path)
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "model": forecaster.name,
        "origin": forecaster.origin,
        "level": forecaster.level,
        "subject": asdict(subject),
        "intervals": asdict(forecaster.intervals),
        "ocean_range": forecaster.ocean_range.bounds,
        "skill": forecaster.skill.to_dict(as_series=False),
    }
    arrays = {_STATE + name: value for name, value in forecaster.model.state().items()}
    arrays |= {
        _HEADER: np.array(json.dumps(header)),
        _CELLS: np.unique(history.catch["cell"].to_numpy()),
    }
    with output_file(path) as staged, staged.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def load_forecaster(path: Path, subject: Subject, history: History, level: float) -> Forecaster:
    """Read a model, and refuse it unless it suits this data."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            header = _read_header(path, archive)
            cells = archive[_CELLS]
            state = {
                name.removeprefix(_STATE): archive[name]
                for name in archive
                if name.startswith(_STATE)
            }
        model, intervals = create_model(header["model"]), header["intervals"]
        model.restore(state)
        intervals["bounds"] = {int(lead): knots for lead, knots in intervals["bounds"].items()}
        skill, fitted_to = pl.DataFrame(header["skill"]), Subject(**header["subject"])
        ocean_range = OceanRange(header["ocean_range"])
        forecaster = Forecaster(
            header["model"],
            model,
            header["origin"],
            header["level"],
            Intervals(**intervals),
            skill,
            ocean_range,
        )
    except _DAMAGE as error:
        raise InputError(f"{path}: is damaged, or is not a forecast model. {_REFIT}") from error
    _check_suits(path, fitted_to, subject)
    if forecaster.level != level:
        raise InputError(
            f"{path}: holds {forecaster.level:.0%} intervals. Give --level {forecaster.level:g}."
        )
    if forecaster.origin > history.origin:
        raise InputError(
            f"{path}: has learnt from catch up to {month_name(forecaster.origin)}, which is after this forecast's "
            f"origin, {month_name(history.origin)}. Give data that runs as far, or leave out --model to fit anew."
        )
    if (
        np.isin(history.catch["cell"].unique().to_numpy(), cells, invert=True).mean()
        > _MOST_NEW_CELLS
    ):
        raise InputError(
            f"{path}: was fitted to other waters: most of these cells are new to it. {_REFIT}"
        )
    return forecaster


def _read_header(path: Path, archive: Any) -> dict[str, Any]:
    header = json.loads(archive[_HEADER].item())
    if header["format"] != FORMAT:
        raise ValueError("another kind of file")
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path}: is in format {header['format_version']}, from a newer fishgrounds; this one reads up to "
            f"{FORMAT_VERSION}. Upgrade fishgrounds, or fit the model again."
        )
    if header["model"] not in MODELS:
        raise InputError(
            f"{path}: holds the model {header['model']!r}, from a newer fishgrounds. Upgrade fishgrounds."
        )
    return header


def _check_suits(path: Path, fitted_to: Subject, given: Subject) -> None:
    for name, theirs in asdict(fitted_to).items():
        if (ours := getattr(given, name)) != theirs:
            was, now = (
                ", ".join(value) or "none" if isinstance(value, list) else value
                for value in (theirs, ours)
            )
            raise InputError(
                f"{path}: was fitted with {name.replace('_', ' ')} {was}, but this run has {now}. "
                "Give the same kind of data, or leave out --model to fit anew."
            )
