"""Find the ocean variables in a dataset and read parts of them, in our units and at a chosen depth."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import xarray as xr

from fishgrounds.errors import InputError
from fishgrounds.ocean.months import Steps, steps_in_name, steps_of_axis, steps_without_axis
from fishgrounds.ocean.pixels import Spans, pixel_spans
from fishgrounds.ocean.quantities import (
    LENGTHS,
    QUANTITIES,
    Conversion,
    Quantity,
    parse_variable,
    recognise,
)

SURFACE_METRES = 10.0
"""The top level of a profile stands for the surface if it is no deeper than this."""

FORMAT = "fishgrounds_format"
COVER = "{}_cover"
"""Beside each variable, downloaded files hold the share of each pixel's area that its mean rests on."""

# An axis is known by its units, its standard name or its own name.
AXES = {
    "lon": (r"degrees?_?e(ast)?", r"longitude|lon|long"),
    "lat": (r"degrees?_?n(orth)?", r"latitude|lat"),
    "time": (r"\w+ since .*|months?", r"time|t|month|date"),
    "depth": (r"dbars?|decibars?", r"depth\w?|z|zlev|lev|level|altitude|pres|pressure"),
}
# A decibar of pressure is a metre of water to within 1%, and Argo's standard levels are quoted either way.
_DEPTH_UNITS = Quantity(
    "depth", "depth", conversions={**LENGTHS, r"db(ars?)?|decibars?": (1.0, 0.0)}
)


@dataclass(frozen=True, eq=False)
class Field:
    """One variable of one dataset. Its values stay where they are until `read` asks for some."""

    source: str
    name: str
    quantity: Quantity
    conversion: Conversion
    dataset: xr.Dataset
    dimensions: Mapping[str, Hashable]
    lon: Spans
    lat: Spans
    steps: Steps
    depths: np.ndarray

    @property
    def units(self) -> str:
        return self.quantity.units or str(self.dataset[self.name].attrs.get("units", ""))

    @property
    def has_cover(self) -> bool:
        return COVER.format(self.name) in self.dataset.variables and FORMAT in self.dataset.attrs

    def levels_at(self, depth: float | None) -> dict[int, float]:
        """The levels to interpolate between, with their weights. There are none if that would be extrapolation."""
        if depth is None:
            return {int(self.depths.argmin()): 1.0} if self.depths.min() <= SURFACE_METRES else {}
        offsets = self.depths - depth
        if abs(offsets).min() < 0.01:
            return {int(abs(offsets).argmin()): 1.0}
        if not offsets.min() < 0 < offsets.max():
            return {}
        above, below = (
            int(np.where(offsets < 0, offsets, -np.inf).argmax()),
            int(np.where(offsets > 0, offsets, np.inf).argmin()),
        )
        deeper = float(-offsets[above] / (offsets[below] - offsets[above]))
        return {above: 1 - deeper, below: deeper}

    def read(
        self, depth: float | None, steps: slice, rows: slice, columns: list[slice]
    ) -> np.ndarray:
        """Values by step, row and column, NaN on land. The runs of columns are put side by side."""
        levels = self.levels_at(depth).items()
        values = sum(
            weight * self._measured(level, steps, rows, columns) for level, weight in levels
        )
        return np.asarray(values)

    def read_cover(self, steps: slice, rows: slice, columns: list[slice]) -> np.ndarray:
        return self._stored(COVER.format(self.name), 0, steps, rows, columns)

    def _measured(self, level: int, steps: slice, rows: slice, columns: list[slice]) -> np.ndarray:
        values = self._stored(self.name, level, steps, rows, columns)
        variable = self.dataset.variables[self.name]
        low, high = _valid_range(variable)
        values[(values < low) | (values > high)] = np.nan
        values *= self.conversion[0]
        values += self.conversion[1]
        least, most = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
        if least < self.quantity.possible[0] or most > self.quantity.possible[1]:
            raise InputError(
                f"{self.source}: {self.name} runs from {least:g} to {most:g} {self.quantity.units}, which the sea "
                f"cannot. Correct its units (now {variable.attrs.get('units', 'absent')}) or declare its _FillValue."
            )
        return values

    def _stored(
        self, name: str, level: int, steps: slice, rows: slice, columns: list[slice]
    ) -> np.ndarray:
        variable = self.dataset.variables[name]
        order = [
            self.dimensions[axis] for axis in ("time", "lat", "lon") if axis in self.dimensions
        ]
        parts = []
        for run in columns:
            wanted = {"time": steps, "depth": level, "lat": rows, "lon": run}
            where = dict.fromkeys(variable.dims, 0) | {
                dim: wanted[axis] for axis, dim in self.dimensions.items()
            }
            try:
                parts.append(variable.isel(where).load().transpose(*order).to_numpy())
            except (OSError, RuntimeError) as error:
                raise InputError(
                    f"{self.source}: {name} cannot be read ({error}). Download it again."
                ) from error
        values = np.concatenate(parts, axis=-1, dtype=float)
        return values if "time" in self.dimensions else values[None]


def fields_in(dataset: xr.Dataset, source: str, names: Mapping[str, str]) -> list[Field]:
    """Every field that is recognised, or that `names` maps one of our variables to. Times must not be decoded."""
    maps = {
        str(name): variable for name, variable in dataset.data_vars.items() if variable.ndim >= 2
    }
    chosen = {ours: theirs for ours, theirs in names.items() if theirs in maps}
    # Names such as temp_100 are ours, and so is every name in a file that `ocean fetch` wrote.
    own = (
        name
        for name in maps
        if parse_variable(name)[1] or (FORMAT in dataset.attrs and COVER.format(name) in maps)
    )
    chosen |= {name: name for name in own if name not in {*chosen, *chosen.values()}}
    taken = {parse_variable(ours)[0].name for ours in chosen if parse_variable(ours)[1] is None}

    claims: dict[tuple[str, bool], list[tuple[int, str]]] = {}
    for name, variable in maps.items():
        if (
            name not in chosen.values()
            and (found := recognise(name, variable.attrs))
            and found[0].name not in taken
        ):
            is_profile = any(
                _axis_of(dataset, dim) == "depth" and size > 1
                for dim, size in variable.sizes.items()
            )
            claims.setdefault((found[0].name, is_profile), []).append((found[1], name))
    fields = [
        _field(dataset, source, theirs, *parse_variable(ours)) for ours, theirs in chosen.items()
    ]
    for (quantity, _), rivals in claims.items():
        best = [name for rank, name in rivals if rank == min(rivals)[0]]
        if len(best) > 1:
            ours = QUANTITIES[quantity].surface_name
            raise InputError(
                f"{source}: {' and '.join(best)} could each be {ours}. Choose: --name {ours}={best[0]}"
            )
        fields.append(_field(dataset, source, best[0], QUANTITIES[quantity], None))
    return fields


def _field(
    dataset: xr.Dataset, source: str, name: str, quantity: Quantity, depth: float | None
) -> Field:
    variable = dataset[name]
    dimensions = {axis: dim for dim in variable.dims if (axis := _axis_of(dataset, dim))}
    if not {"lon", "lat"} <= dimensions.keys():
        raise InputError(
            f"{source}: {name} lies on {', '.join(map(str, variable.dims))}, which are not axes of longitude and "
            "latitude. Regrid a curvilinear or projected grid first, for example with `cdo remapbil`."
        )
    for dim, size in variable.sizes.items():
        if size == 0 or (size > 1 and dim not in dimensions.values()):
            raise InputError(
                f"{source}: {name} has {size} entries along {dim}. Save it with exactly one."
            )
    units = str(variable.attrs.get("units", ""))
    if (conversion := quantity.conversion(units)) is None:
        raise InputError(
            f"{source}: {name} is in {units!r}, which is not understood. Save it in {quantity.units}."
        )

    # Selecting one time or depth leaves a coordinate without a dimension, which still says when or how deep.
    axes = {
        _role(str(key), scalar): scalar
        for key, scalar in variable.coords.items()
        if scalar.ndim == 0
    }
    axes |= {axis: _coordinate(dataset, dim) for axis, dim in dimensions.items()}
    lon, lat = (_spans(dataset, source, axes[axis], axis) for axis in ("lon", "lat"))
    depths = _depths(axes["depth"], source) if "depth" in axes else np.array([depth or 0.0])
    steps = (
        steps_in_name(PurePath(source).name)
        if "time" not in axes or axes["time"].size == 1
        else None
    )
    if steps is None and "time" in axes:
        time = axes["time"]
        steps = steps_of_axis(
            np.atleast_1d(time.to_numpy()), time.attrs, _bounds(dataset, time), source
        )
    steps = steps or steps_without_axis(dataset.attrs, source)
    return Field(source, name, quantity, conversion, dataset, dimensions, lon, lat, steps, depths)


def _role(name: str, coordinate: xr.DataArray) -> str | None:
    units, standard_name = (
        str(coordinate.attrs.get(key, "")).lower() for key in ("units", "standard_name")
    )
    for axis, (unit_pattern, name_pattern) in AXES.items():
        if re.fullmatch(unit_pattern, units) or any(
            re.fullmatch(name_pattern, n) for n in (standard_name, name.lower())
        ):
            return axis
    return (
        "depth" if "positive" in coordinate.attrs or coordinate.attrs.get("axis") == "Z" else None
    )


def _coordinate(dataset: xr.Dataset, dim: Hashable) -> xr.DataArray:
    """The values along a dimension, which need not bear its name."""
    along = (
        dataset[name] for name, variable in dataset.variables.items() if variable.dims == (dim,)
    )
    known = (candidate for candidate in along if _role(str(candidate.name), candidate))
    return dataset[dim] if dim in dataset.variables else next(known, dataset[dim])


def _axis_of(dataset: xr.Dataset, dim: Hashable) -> str | None:
    coordinate = _coordinate(dataset, dim)
    role = _role(str(coordinate.name), coordinate)
    # A dimension with no values of its own counts 0, 1, 2: that may be months, but never degrees or metres.
    return role if coordinate.name in dataset.variables or role == "time" else None


def _bounds(dataset: xr.Dataset, axis: xr.DataArray) -> np.ndarray | None:
    name = axis.attrs.get("climatology", axis.attrs.get("bounds"))
    if name not in dataset.variables or dataset[name].size != 2 * axis.size:
        return None
    return dataset[name].transpose(*axis.dims, ...).to_numpy().reshape(-1, 2)


def _spans(dataset: xr.Dataset, source: str, axis: xr.DataArray, role: str) -> Spans:
    centres = axis.to_numpy()
    if not (abs(centres) <= (720 if role == "lon" else 90.001)).all():
        raise InputError(
            f"{source}: {axis.name} runs from {centres.min():g} to {centres.max():g}. Give it in degrees."
        )
    bounds = (
        None if (declared := _bounds(dataset, axis)) is None else declared.astype(float).tobytes()
    )
    return pixel_spans(centres.tobytes(), centres.dtype, bounds, is_longitude=role == "lon")


def _depths(axis: xr.DataArray, source: str) -> np.ndarray:
    levels, units = (
        abs(np.atleast_1d(axis.to_numpy()).astype(float)),
        str(axis.attrs.get("units", "")),
    )
    conversion = _DEPTH_UNITS.conversion(units)
    numbered = not units and str(axis.name).lower().startswith("lev")
    if levels.any() and (conversion is None or numbered):
        raise InputError(
            f"{source}: the levels of {axis.name} have the units {units!r}. Give them in m or dbar."
        )
    return levels * (conversion or (1, 0))[0]


def _valid_range(variable: xr.Variable) -> tuple[float, float]:
    """Outside this range lie fill values. Packed files give it in either scale, so theirs is not trusted."""
    huge = 1e19
    if variable.encoding.get("scale_factor", 1) != 1 or variable.encoding.get("add_offset", 0) != 0:
        return -huge, huge
    attributes = variable.attrs
    low, high = attributes.get(
        "valid_range", (attributes.get("valid_min", -huge), attributes.get("valid_max", huge))
    )
    return float(low), float(high)
