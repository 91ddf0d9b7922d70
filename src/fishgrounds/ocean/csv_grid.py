"""A grid written as CSV, as ERDDAP does: a row for each time and pixel, with units in a second row or in brackets."""

import math
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import polars as pl
import xarray as xr

from fishgrounds.errors import InputError
from fishgrounds.ocean.quantities import parse_variable, recognise
from fishgrounds.tables import Column, Schema, read_blocks
from fishgrounds.tables.vocabulary import LATITUDE, LONGITUDE

MOST_ROWS = 20_000_000
AXES = (
    Column("time", "time"),
    Column("depth", "number", ("altitude", "zlev", "lev", "pres"), required=False),
    LATITUDE,
    LONGITUDE,
)
_HEADER = re.compile(r"(?P<name>.*?)\s*(?:\((?P<units>.*)\))?")


def open_csv_grid(path: Path, named: Collection[str]) -> xr.Dataset:
    """Load the columns that are recognised or `named`. The dataset is empty if the table is no grid of them."""
    as_text = Schema(
        "ERDDAP table",
        tuple(Column(a.name, "text", a.spellings, a.required) for a in AXES),
        others="text",
    )
    try:
        first = next(read_blocks(path, as_text))
    except InputError:
        return xr.Dataset()
    has_units_row = not any(
        map(str.isdigit, first.rows["lat"].head(1).fill_null("0").str.join().item())
    )
    names, units = {}, {}
    for key, header in first.headers.items():
        parts = _HEADER.fullmatch(header)
        assert parts is not None
        names[key], units[key] = (
            parts["name"],
            "".join(first.rows[key].head(has_units_row).drop_nulls()),
        )
        units[key] = parts["units"] or units[key]
    keys = [
        key
        for key, name in names.items()
        if name in named or recognise(name, {}) or parse_variable(name)[1]
    ]
    if not keys:
        return xr.Dataset()

    rows = _read(
        path,
        Schema("ERDDAP table", (*AXES, *(Column(key, "number") for key in keys))),
        int(has_units_row),
    )
    rows = rows.with_columns(pl.col("time").dt.epoch("s")).unique()
    units["time"] = "seconds since 1970-01-01"
    axes = {
        a.name: np.unique(rows[a.name].to_numpy(), return_inverse=True)
        for a in AXES
        if a.name in rows.columns
    }
    shape = [len(values) for values, _ in axes.values()]
    # Land may have been left out. Scattered stations would be taken for huge pixels.
    is_sparse = rows.select("lon", "lat").n_unique() <= max(shape[-2:]) < math.prod(shape[-2:])
    if is_sparse or math.prod(shape) > 4 * len(rows) or rows.select(*axes).is_duplicated().any():
        raise InputError(
            f"{path}: its rows are not one for each time and point of a grid. Download it from griddap."
        )

    def gridded(key: str) -> np.ndarray:
        values = np.full(shape, np.nan)
        values[tuple(places for _, places in axes.values())] = rows[key].to_numpy()
        return values

    return xr.Dataset(
        {names[key]: (tuple(axes), gridded(key), {"units": units[key]}) for key in keys},
        {axis: (axis, values, {"units": units[axis]}) for axis, (values, _) in axes.items()},
    )


def _read(path: Path, schema: Schema, skipped: int) -> pl.DataFrame:
    blocks: list[pl.DataFrame] = []
    for block in read_blocks(path, schema):
        start = 0 if blocks else skipped
        faults = [
            (row, name)
            for name, rows in block.unreadable.items()
            for row in rows.head(2)
            if row >= start
        ]
        axes = [axis.name for axis in AXES if axis.name in block.rows.columns]
        faults += [
            (start + row, name)
            for name in axes
            for row in block.rows[name][start:].is_null().arg_true().head(1)
        ]
        if faults:
            row, name = min(faults)
            raise InputError(
                f"{block.place(row)}: its {block.headers.get(name, name)} cannot be read. Download it again."
            )
        blocks.append(block.rows[start:])
        if sum(map(len, blocks)) > MOST_ROWS:
            raise InputError(
                f"{path}: has more than the limit of {MOST_ROWS:,} rows. Download it as NetCDF."
            )
    if not sum(map(len, blocks)):
        raise InputError(f"{path}: has a header but no rows. Download it again.")
    return pl.concat(blocks)
