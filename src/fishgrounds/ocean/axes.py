"""Which dimension of a variable is longitude, latitude, time or depth, and what lies along it."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

import numpy as np
import xarray as xr

from fishgrounds.errors import InputError
from fishgrounds.ocean.pixels import Spans, pixel_spans
from fishgrounds.ocean.quantities import LENGTHS, SAME, find_conversion, is_unitless
from fishgrounds.ocean.steps import (
    Steps,
    TimeAxis,
    steps_in_name,
    steps_of_axis,
    steps_without_axis,
)

Role = Literal["lon", "lat", "time", "depth"]


@dataclass(frozen=True)
class _Signs:
    """Patterns by which an axis is known."""

    units: str
    names: str
    """Its own name, or its standard name."""


_SIGNS: dict[Role, _Signs] = {
    "lon": _Signs(r"degrees?_?e(ast)?", r"longitude|lon|long"),
    "lat": _Signs(r"degrees?_?n(orth)?", r"latitude|lat"),
    "time": _Signs(r"\w+ since .*|months?", r"time|t|month|date"),
    "depth": _Signs(r"dbars?|decibars?", r"depth\w?|z|zlev|lev|level|altitude|pres|pressure"),
}
_LARGEST_DEGREES = {"lon": 720.0, "lat": 90.001}
# A decibar of pressure is a metre of water to within 1%, and Argo's levels are quoted either way.
_DEPTH_CONVERSIONS = {**LENGTHS, r"db(ars?)?|decibars?": SAME}
_LAYER_NAMES = re.compile(r"(?<![a-z])(lev|layer|k\b)")
_NOT_A_DEPTH = re.compile(r"(level|layer)[ _](number|index)|index|sigma|ocean_s_coordinate")


@dataclass(frozen=True, eq=False)
class Axes:
    """The axes of one variable."""

    source: str
    dataset: xr.Dataset
    dimensions: Mapping[Role, Hashable]
    coordinates: Mapping[Role, xr.DataArray]
    """Also those without a dimension: one chosen time or depth still says when or how deep."""

    @classmethod
    def of(cls, dataset: xr.Dataset, name: str, source: str) -> "Axes":
        variable = dataset[name]
        dimensions = dimensions_of(dataset, name)
        if not {"lon", "lat"} <= dimensions.keys():
            raise InputError(
                f"{source}: {name} lies on {', '.join(map(str, variable.dims))}, which are not "
                "axes of longitude and latitude. Regrid a curvilinear or projected grid first, "
                "for example with `cdo remapbil`."
            )
        for dim, size in variable.sizes.items():
            if size == 0 or (size > 1 and dim not in dimensions.values()):
                raise InputError(
                    f"{source}: {name} has {size} entries along {dim}. Save it with exactly one."
                )
        coordinates: dict[Role, xr.DataArray] = {}
        for key, coordinate in variable.coords.variables.items():
            if coordinate.ndim == 0 and (role := _role(key, coordinate)):
                coordinates[role] = dataset[key]
        for role, dim in dimensions.items():
            coordinates[role] = dataset[_coordinate_name(dataset, dim)]
        return cls(source, dataset, dimensions, coordinates)

    def spans(self, role: Literal["lon", "lat"]) -> Spans:
        axis = self.coordinates[role]
        centres = axis.to_numpy()
        if not (abs(centres) <= _LARGEST_DEGREES[role]).all():
            raise InputError(
                f"{self.source}: {axis.name} runs from {centres.min():g} to {centres.max():g}. "
                "Give it in degrees."
            )
        bounds = self._bounds(axis, axis.attrs.get("bounds"))
        return pixel_spans(centres, bounds, is_longitude=role == "lon")

    def depths_m(self) -> np.ndarray | None:
        axis = self.coordinates.get("depth")
        if axis is None:
            return None
        levels = abs(np.atleast_1d(axis.to_numpy()).astype(float))
        if not levels.any():
            return levels
        units = str(axis.attrs.get("units", ""))
        conversion = find_conversion(units, _DEPTH_CONVERSIONS)
        if conversion is None or _counts_layers(axis, levels):
            raise InputError(
                f"{self.source}: the values of {axis.name} (units {units!r}) are not depths, and "
                "may be layer numbers. Give each level's depth, with the units m or dbar."
            )
        return levels * conversion.scale

    def steps(self) -> Steps:
        axis = self.coordinates.get("time")
        is_one_map = axis is None or axis.size == 1
        if is_one_map and (named := steps_in_name(PurePath(self.source).name)):
            return named
        if axis is None:
            return steps_without_axis(self.dataset.attrs, self.source)
        return steps_of_axis(self._time_axis(axis), self.source)

    def _time_axis(self, axis: xr.DataArray) -> TimeAxis:
        name = str(axis.name)
        if name not in self.dataset.variables:  # xarray makes up 0, 1, 2 for a bare dimension
            return TimeAxis(name, np.full(axis.size, np.nan), {})
        values = np.atleast_1d(axis.to_numpy())
        declared = axis.attrs.get("climatology", axis.attrs.get("bounds"))
        if (bounds := self._bounds(axis, declared)) is not None:
            units = self.dataset.variables[declared].attrs.get("units")
            return TimeAxis(name, values, axis.attrs, bounds, units)
        # Programs that rewrite a file often lose the attribute that names the bounds.
        for usual in (f"{name}_bnds", f"{name}_bounds", f"{name}_bound"):
            bounds = self._bounds(axis, usual)
            if bounds is not None and _lie_within(values, bounds):
                return TimeAxis(name, values, axis.attrs, bounds)
        return TimeAxis(name, values, axis.attrs)

    def _bounds(self, axis: xr.DataArray, name: str | None) -> np.ndarray | None:
        bounds = self.dataset.variables.get(name)
        if bounds is None or bounds.size != 2 * axis.size:
            return None
        return bounds.transpose(*axis.dims, ...).to_numpy().reshape(-1, 2)


def dimensions_of(dataset: xr.Dataset, name: str) -> dict[Role, Hashable]:
    """Those of a variable's dimensions whose role is known."""
    dimensions: dict[Role, Hashable] = {}
    for dim in dataset.variables[name].dims:
        key = _coordinate_name(dataset, dim)
        if key in dataset.variables:
            role = _role(key, dataset.variables[key])
        else:  # a dimension without values gives no degrees or metres
            role = "time" if re.fullmatch(_SIGNS["time"].names, str(dim).lower()) else None
        if role:
            dimensions[role] = dim
    return dimensions


def _role(name: Hashable, coordinate: xr.Variable) -> Role | None:
    units = str(coordinate.attrs.get("units", "")).lower()
    names = (str(coordinate.attrs.get("standard_name", "")).lower(), str(name).lower())
    for role, signs in _SIGNS.items():
        if re.fullmatch(signs.units, units) or any(re.fullmatch(signs.names, n) for n in names):
            return role
    is_vertical = "positive" in coordinate.attrs or coordinate.attrs.get("axis") == "Z"
    return "depth" if is_vertical else None


def _coordinate_name(dataset: xr.Dataset, dim: Hashable) -> Hashable:
    """The variable that gives the values along a dimension.

    The one that bears the dimension's name may only count its layers, beside one that holds their
    dates, months or depths.
    """
    own = dataset.variables.get(dim)
    if own is not None and not _is_a_count(own):
        return dim
    for name, other in dataset.variables.items():
        if name != dim and other.dims == (dim,) and _role(name, other):
            return name
    return dim


def _is_a_count(axis: xr.Variable) -> bool:
    return str(axis.attrs.get("units", "")).lower() in ("", "1", "level", "layer", "unknown")


def _counts_layers(axis: xr.DataArray, levels: np.ndarray) -> bool:
    words = [axis.name, axis.attrs.get("standard_name", ""), axis.attrs.get("long_name", "")]
    description = " ".join(map(str, words)).lower()
    goes_up_by_one = len(levels) > 1 and (abs(np.diff(levels)) == 1).all()
    if not is_unitless(str(axis.attrs.get("units", ""))):
        return bool(goes_up_by_one and _NOT_A_DEPTH.search(description))
    are_fractions = len(levels) > 1 and levels.max() <= 1
    is_named_so = _LAYER_NAMES.search(description) or _NOT_A_DEPTH.search(description)
    return bool(goes_up_by_one or are_fractions or is_named_so)


def _lie_within(values: np.ndarray, bounds: np.ndarray) -> bool:
    return bool(((bounds.min(axis=1) <= values) & (values <= bounds.max(axis=1))).all())
