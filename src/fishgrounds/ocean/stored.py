"""Reading part of a variable as its file stores it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from fishgrounds.errors import InputError
from fishgrounds.ocean.axes import Role

FORMAT = "fishgrounds_format"
"""The attribute that marks a file of `ocean fetch`, and holds its format version."""
COVER = "{}_cover"
"""Beside each variable, such a file holds the share of each pixel's area that its mean rests on."""


@dataclass(frozen=True)
class Window:
    """A part of a grid. Its runs of columns are put side by side, as they are across 180."""

    rows: slice
    columns: tuple[slice, ...]
    steps: slice

    @property
    def map_shape(self) -> tuple[int, int]:
        width = sum(run.stop - run.start for run in self.columns)
        return self.rows.stop - self.rows.start, width

    def at_step(self, step: int) -> "Window":
        return replace(self, steps=slice(step, step + 1))


@dataclass(frozen=True, eq=False)
class StoredGrid:
    """One variable of one dataset. Its values stay where they are until `read` asks for some."""

    source: str
    dataset: xr.Dataset
    name: str
    dimensions: Mapping[Role, Hashable]

    @property
    def variable(self) -> xr.Variable:
        return self.dataset.variables[self.name]

    def read(self, window: Window, level: int = 0) -> np.ndarray:
        """Values by step, row and column, unpacked, with NaN for the declared fill value."""
        roles: tuple[Role, ...] = ("time", "lat", "lon")
        order = [self.dimensions[role] for role in roles if role in self.dimensions]
        parts = []
        for columns in window.columns:
            wanted = {"time": window.steps, "depth": level, "lat": window.rows, "lon": columns}
            indices: dict[Hashable, object] = dict.fromkeys(self.variable.dims, 0)
            indices |= {dim: wanted[role] for role, dim in self.dimensions.items()}
            try:
                part = self.variable.isel(indices).load()
            except (OSError, RuntimeError) as error:
                raise InputError(
                    f"{self.source}: {self.name} cannot be read ({error}). Download it again."
                ) from error
            parts.append(part.transpose(*order).to_numpy())
        values = np.concatenate(parts, axis=-1, dtype=float)
        return values if "time" in self.dimensions else values[None]
