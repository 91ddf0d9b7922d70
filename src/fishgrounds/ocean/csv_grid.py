"""A grid written as CSV, as ERDDAP does.

It has a row for each time and pixel. Units stand in a second row, or in brackets in the header.
"""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import xarray as xr

from fishgrounds.errors import InputError
from fishgrounds.notes import Note
from fishgrounds.ocean.land import is_mask_name
from fishgrounds.ocean.quantities import depth_of, recognise
from fishgrounds.ocean.stamps import without_utc_offset
from fishgrounds.tables import Column, ReadOptions, Schema, Table, read_blocks
from fishgrounds.tables.skipped import Skipped, notes_on_skipped
from fishgrounds.tables.times import parse_times
from fishgrounds.tables.values import UnclearValueError
from fishgrounds.tables.vocabulary import LATITUDE, LONGITUDE

MOST_ROWS = 20_000_000

_AXES = (
    Column("time", "text", ("date",)),  # as text, so that it stays on the file's own clock
    Column("depth", "number", ("altitude", "zlev", "lev", "pres"), required=False),
    LATITUDE,
    LONGITUDE,
)
_ANY_GRID = Schema("CSV grid", _AXES, others="text")
_NAME_AND_UNITS = re.compile(r"(?P<name>.*?)\s*(?:[(\[](?P<units>.*)[)\]])?", re.DOTALL)
_MOST_PIXELS_PER_ROW = 4  # land may have been left out


@dataclass(frozen=True)
class _Heading:
    name: str
    units: str


def open_csv_grid(path: Path, named: Collection[str], notes: list[Note]) -> xr.Dataset | None:
    """Load the columns that are recognised or `named`. None if the table lacks a grid's axes.

    `notes` gains the sheets or zipped files that are not used.
    """
    try:
        top = next(read_blocks(path, _ANY_GRID))
    except InputError:
        return None
    headings = {key: _heading(header) for key, header in top.headers.items()}
    keys = [key for key, heading in headings.items() if _is_wanted(heading.name, named)]
    if not keys:
        return xr.Dataset()

    skipped: list[Skipped] = []
    rows = _read_rows(path, keys, skipped).unique()
    notes += notes_on_skipped(skipped)
    headings["time"] = _Heading("time", "seconds since 1970-01-01")
    return _as_grid(rows, keys, headings, path)


def _heading(header: str) -> _Heading:
    parts = _NAME_AND_UNITS.fullmatch(header)
    assert parts is not None
    return _Heading(parts["name"], parts["units"] or "")


def _is_wanted(name: str, named: Collection[str]) -> bool:
    return bool(name in named or recognise(name, {}) or depth_of(name) or is_mask_name(name))


def _read_rows(path: Path, keys: Sequence[str], skipped: list[Skipped]) -> pl.DataFrame:
    """The rows, with times as seconds since 1970."""
    schema = Schema("CSV grid", (*_AXES, *(Column(key, "number") for key in keys)))
    parts: list[pl.DataFrame] = []
    first_headers: dict[str, str] = {}
    for block in read_blocks(path, schema, skipped=skipped):
        first_headers = first_headers or block.headers
        if block.headers != first_headers:
            raise InputError(
                f"{block.name}: has other headers than the table before it, and perhaps other "
                "units. Give each table as a file of its own."
            )
        _check_readable(block)
        parts.append(block.rows)
        if sum(map(len, parts)) > MOST_ROWS:
            raise InputError(
                f"{path}: has more than the limit of {MOST_ROWS:,} rows. Download it as NetCDF."
            )
    rows = pl.concat(parts)
    if rows.is_empty():
        raise InputError(f"{path}: has a header but no rows. Download it again.")
    return rows.with_columns(_seconds_since_1970(rows["time"], path))


def _check_readable(block: Table) -> None:
    """A value may be empty, but not a time or a place."""
    faulty_rows = dict(block.unreadable)
    for axis in _AXES:
        if axis.name in block.rows.columns:
            faulty_rows[axis.name] = block.rows[axis.name].is_null().arg_true()
    faults = [(rows[0], name) for name, rows in faulty_rows.items() if len(rows)]
    if faults:
        row, name = min(faults)
        raise InputError(
            f"{block.place(row)}: its {block.headers.get(name, name)} cannot be read. "
            "Correct it, or download the file again."
        )


def _seconds_since_1970(texts: pl.Series, path: Path) -> pl.Series:
    distinct = texts.unique(maintain_order=True)
    local = pl.Series(map(without_utc_offset, distinct), dtype=pl.String)
    try:
        times = parse_times(local, ReadOptions()).times
        unclear = times.is_null().arg_true().to_list()
    except UnclearValueError as error:
        unclear = [error.row]
    if unclear:
        raise InputError(
            f"{path}: the time {distinct[unclear[0]]!r} cannot be read, or can be read in more "
            "than one way. Write times as in 2020-01-16."
        )
    return texts.replace_strict(distinct, times.dt.epoch("s"))


def _as_grid(
    rows: pl.DataFrame, keys: Sequence[str], headings: dict[str, _Heading], path: Path
) -> xr.Dataset:
    dims = tuple(axis.name for axis in _AXES if axis.name in rows.columns)
    coordinates = {}
    indices = []
    for dim in dims:
        points, index = np.unique(rows[dim].to_numpy(), return_inverse=True)
        about = {"long_name": headings[dim].name, "units": headings[dim].units}
        coordinates[dim] = xr.Variable(dim, points, about)
        indices.append(index)
    shape = [coordinates[dim].size for dim in dims]

    # Scattered stations would be taken for huge pixels.
    map_shape = shape[-2:]
    are_stations = rows.select("lon", "lat").n_unique() <= max(map_shape) < math.prod(map_shape)
    is_sparse = math.prod(shape) > _MOST_PIXELS_PER_ROW * len(rows)
    if are_stations or is_sparse or rows.select(dims).is_duplicated().any():
        raise InputError(
            f"{path}: its rows are not one for each time and point of a grid. "
            "Download it from griddap."
        )

    variables = {}
    for key in keys:
        values = np.full(shape, np.nan)
        values[tuple(indices)] = rows[key].to_numpy()
        variables[headings[key].name] = xr.Variable(dims, values, {"units": headings[key].units})
    return xr.Dataset(variables, coordinates)
