"""Ocean data from many files as one set of variables, matched to cells and months."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.notes import Note, Severity
from fishgrounds.ocean.fields import Field
from fishgrounds.ocean.files import NotOceanDataError, ocean_files, read_file
from fishgrounds.ocean.indices import DELAYS, Index
from fishgrounds.ocean.means import Cells, Series
from fishgrounds.ocean.months import Timing
from fishgrounds.ocean.quantities import QUANTITIES, STUDY_VARIABLES, parse_variable
from fishgrounds.ocean.variables import Density, Gridded, HeightAnomaly, Indexed, Variable
from fishgrounds.progress import Progress, silent

MOST_CELL_MONTHS = 50_000_000
"""Distinct cells times distinct months in one match."""

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]


@dataclass(frozen=True, eq=False)
class Ocean:
    """Ocean variables whose values stay on disk until they are matched."""

    variables: Mapping[str, Variable]
    notes: tuple[Note, ...] = ()
    """What was passed over, and why."""

    def cell_means(
        self, rows: pl.DataFrame, size: float, progress: Progress = silent
    ) -> pl.DataFrame:
        """Add a column for each variable to `rows`, which name a `month` and a cell's centre, `lon` and `lat`.

        A value is that month's own, so a forecast must itself hold back what was not known at its origin: see
        `Variable.delay`. It is null on land and in months that the data lacks. `size` is the cell's side in degrees.
        """
        values = self._sample(rows, float(size), np.zeros((1, 2)), progress)[:, 0]
        return rows.with_columns(
            pl.DataFrame(values, schema=list(self.variables), orient="row").fill_nan(None)
        )

    def patches(self, rows: pl.DataFrame, size: float, progress: Progress = silent) -> np.ndarray:
        """Means over the 1 degree squares of each row's cell, NaN where missing.

        The axes are row, latitude (south first), longitude (west first) and variable. A cell that is not a whole
        number of degrees is divided into equal squares of less than a degree.
        """
        side = math.ceil(size)
        steps = (np.arange(side) + 0.5 - side / 2) * float(size) / side
        offsets = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        return self._sample(rows, float(size) / side, offsets, progress).reshape(
            len(rows), side, side, -1
        )

    def _sample(
        self, rows: pl.DataFrame, size: float, offsets: np.ndarray, progress: Progress
    ) -> np.ndarray:
        values = np.empty((len(rows), len(offsets), len(self.variables)))
        if rows.is_empty():
            return values
        months, month = np.unique(month_numbers(rows["month"]), return_inverse=True)
        centres, cell = np.unique(
            rows["lon"].to_numpy() + 1j * rows["lat"].to_numpy(), return_inverse=True
        )
        if len(months) * len(centres) * len(offsets) > MOST_CELL_MONTHS:
            raise InputError(
                f"{len(centres) * len(offsets):,} cells over {len(months):,} months exceed the limit of "
                f"{MOST_CELL_MONTHS:,} cell-months. Choose a smaller --region or a larger --cell."
            )
        lon, lat = centres.real[:, None] + offsets[:, 0], centres.imag[:, None] + offsets[:, 1]
        cells = Cells.at(lon.ravel(), lat.ravel(), size)
        for number, variable in enumerate(self.variables.values()):
            if not variable.extent(cells).any():
                raise InputError(
                    f"{variable.source}: its {variable.name} reaches none of the cells, such as the one at longitude "
                    f"{centres[0].real:g}, latitude {centres[0].imag:g}. Give data for the region that was fished."
                )

            def advance(share: float, done: int = number) -> None:
                progress("Averaging ocean data", done + share, len(self.variables))

            means = variable.means(cells, months, advance)
            values[..., number] = means.reshape(len(months), len(centres), -1)[month, cell]
            advance(1)
        return values


def month_numbers(months: pl.Series) -> np.ndarray:
    return months.to_numpy().astype("datetime64[M]").astype(int)


def read_ocean(
    paths: Paths | Ocean,
    variables: Iterable[str] | None = None,
    names: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Ocean:
    """Find what the files and folders hold, without reading the grids' values.

    Args:
        paths: NetCDF files, ERDDAP CSV files and NOAA index files, or folders of them. An `Ocean` is returned as it is.
        variables: Those wanted, such as `sst` or `temp_150`. By default, all of the studies' that the files can give.
        names: Our name, or a new one, for a file's variable that is not recognised: `{"sst": "WTMP"}`.
        progress: Told how many files have been opened.
    """
    if isinstance(paths, Ocean):
        if variables or names:
            raise InputError(
                "This ocean data is already read. Give `variables` and `names` to the first `read_ocean`."
            )
        return paths
    names = dict(names or {})
    places = [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    files = list(ocean_files(places))
    found: list[Field | Index] = []
    notes = []
    for done, (file, named) in enumerate(files, start=1):
        try:
            found += read_file(file, names)
        except NotOceanDataError as error:
            if named:
                raise
            notes.append(f"Passed over {error}")
        progress("Opening ocean files", done, len(files))

    where = ", ".join(map(str, places))
    fields, indices = (
        [f for f in found if isinstance(f, Field)],
        [i for i in found if isinstance(i, Index)],
    )
    if unknown := set(names.values()) - {field.name for field in fields}:
        raise InputError(
            f"{where}: no file has a gridded variable called {', '.join(sorted(unknown))}. Check --name."
        )
    if taken := names.keys() & {"month", "lon", "lat", "effort", "catch", "cpue", *DELAYS}:
        raise InputError(
            f"--name {taken.pop()} is the name of another column. Choose a different one."
        )
    at_depth = [name for name in names if parse_variable(name)[1]]
    own = [field.quantity.name for field in fields if field.quantity.name not in QUANTITIES]
    wanted = dict.fromkeys(variables or [*STUDY_VARIABLES, "oni", *at_depth, *own])
    chosen = {name: variable for name in wanted if (variable := _choose(name, fields, indices))}
    if not chosen and not variables:
        raise InputError(
            " ".join(
                [f"{where}: no ocean variable can be read.", *_too_shallow(wanted, fields), *notes]
            )
        )
    absent = [name for name in wanted if name not in chosen]
    if variables and absent:
        causes = _too_shallow(absent, fields) or ["Add a file that holds it, or use --name."]
        raise InputError(" ".join([f"{where}: there is no {', '.join(absent)}.", *causes]))
    profiles = [field for field in fields if "depth" in field.dimensions and field.depths.any()]
    texts = (*notes, *_too_shallow(absent, profiles))
    return Ocean(chosen, tuple(Note(text, severity=Severity.DETAIL) for text in texts))


def _choose(name: str, fields: list[Field], indices: list[Index]) -> Variable | None:
    """The best source of a variable: dated before climatological, and a surface product before a profile's top."""
    if name in DELAYS:
        editions = [index for index in indices if index.name == name]
        return Indexed(editions) if editions else None
    quantity, depth = parse_variable(name)
    able = [
        field for field in fields if field.quantity.name == quantity.name and field.levels_at(depth)
    ]
    if able:
        ranks = [(field.steps.timing, depth is None and len(field.depths) > 1) for field in able]
        best = min(ranks)
        return Gridded(
            name,
            Series([field for field, rank in zip(able, ranks, strict=True) if rank == best], depth),
        )
    if (
        name == "density"
        and (sst := _choose("sst", fields, indices))
        and (sss := _choose("sss", fields, indices))
    ):
        return Density(sst, sss)
    if name == "ssha" and (ssh := _choose("ssh", fields, indices)) and ssh.timing is Timing.DATED:
        return HeightAnomaly(ssh) if len(ssh.months) >= HeightAnomaly.LEAST_MONTHS else None
    return None


def _too_shallow(names: Iterable[str], fields: list[Field]) -> list[str]:
    """Explain the variables whose quantity is there, but not at their depth."""
    lacking: dict[Field, list[str]] = {}
    for name in names:
        if same := [
            field for field in fields if field.quantity.name == parse_variable(name)[0].name
        ]:
            lacking.setdefault(max(same, key=lambda field: field.depths.max()), []).append(name)
    return [
        f"{field.source} has {field.name} only at "
        + " to ".join(f"{depth:g}" for depth in np.unique([field.depths.min(), field.depths.max()]))
        + f" m, so it cannot give {', '.join(absent)}. That takes levels above and below each depth."
        for field, absent in lacking.items()
    ]
