"""A file's own mask of land and sea."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from fishgrounds.errors import InputError
from fishgrounds.ocean.axes import Axes, dimensions_of
from fishgrounds.ocean.pixels import Spans
from fishgrounds.ocean.stored import StoredGrid, Window

LandRule = Callable[[np.ndarray], np.ndarray]
"""Tells which of a mask's values mean land."""

_MASK_NAMES = re.compile(
    r"(ls|land|sea|ocean|land_?sea|sea_?land|land_?ocean|water|wet|t)?_?mask(_rho)?|lsm|land(_?sea)?|wet"
)
_LAND_NAMES = re.compile(r"land(_?mask)?|lsm")
_SEA_NAMES = re.compile(r"(sea|ocean|water|wet|t)_?mask|mask_rho|wet")
_STANDARD_NAMES = ("sea_binary_mask", "land_binary_mask", "sea_area_fraction", "land_area_fraction")
# As in "1 = land, 0 = sea" and in "land: 1".
_NUMBER_THEN_LAND = re.compile(r"(?<![\w.])(\d+) ?(?:=|:|is|for|over|on) ?land")
_LAND_THEN_NUMBER = re.compile(r"land ?[=:(] ?(\d+)")
_COAST_SAMPLE = 400
"""So many pixels of each kind are compared with the coastline."""


@dataclass(frozen=True, eq=False)
class LandMask:
    grid: StoredGrid
    axes: Axes

    @cached_property
    def lon(self) -> Spans:
        return self.axes.spans("lon")

    @cached_property
    def lat(self) -> Spans:
        return self.axes.spans("lat")

    def blank_land(self, values: np.ndarray, window: Window, depth_m: float) -> None:
        """Set to NaN those of a window's values that lie on land, or below the sea floor."""
        mask = self._read(window, depth_m)
        rule = _stated_rule(self.grid.variable.attrs)
        is_land = rule(mask) if rule else self._infer_land(mask > 0, values[0])
        values[:, is_land] = np.nan

    def _read(self, window: Window, depth_m: float) -> np.ndarray:
        depths = self.axes.depths_m() if "depth" in self.grid.dimensions else None
        level = 0 if depths is None else int(abs(depths - depth_m).argmin())
        return self.grid.read(window.at_step(0), level)[0]  # land does not move

    def _infer_land(self, is_set: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Masks that do not explain themselves mark land with 0 in some files and 1 in others."""
        is_fill = np.isnan(values) | (values == 0)
        for side in (is_set, ~is_set):
            if side.any() and is_fill[side].all() and not is_fill.all():
                return side
        if self._is_land_set is None:
            return np.zeros_like(is_set)
        return is_set == self._is_land_set

    @cached_property
    def _is_land_set(self) -> bool | None:
        """Whether values above 0 mark land, by the coastline or by the mask's name.

        None if the mask has one value throughout, and so marks no coast.
        """
        everything = Window(slice(0, len(self.lat)), (slice(0, len(self.lon)),), slice(0, 1))
        is_set = self._read(everything, depth_m=0) > 0
        if is_set.all() or not is_set.any():
            return None
        contrast = self._share_on_land(is_set) - self._share_on_land(~is_set)
        if abs(contrast) > 0.5:
            return contrast > 0
        name = self.grid.name.lower()
        if _LAND_NAMES.fullmatch(name) or _SEA_NAMES.fullmatch(name):
            return bool(_LAND_NAMES.fullmatch(name))
        raise InputError(
            f"{self.grid.source}: {self.grid.name} does not say which of its values mark land. "
            "Give it the standard_name land_binary_mask (1 is land) or sea_binary_mask (1 is sea). "
            "If it is not a mask of land, rename it."
        )

    def _share_on_land(self, is_chosen: np.ndarray) -> float:
        from fishgrounds.geo.coast import is_land

        pixels = np.flatnonzero(is_chosen)
        sample = pixels[:: max(len(pixels) // _COAST_SAMPLE, 1)]
        rows, columns = np.unravel_index(sample, is_chosen.shape)
        return float(is_land(self.lon.centres[columns], self.lat.centres[rows]).mean())


def is_mask_name(name: str) -> bool:
    """
    >>> is_mask_name("lsmask"), is_mask_name("cloud_mask")
    (True, False)
    """
    return bool(_MASK_NAMES.fullmatch(name.lower()))


def masks_in(dataset: xr.Dataset, source: str) -> list[LandMask]:
    """The masks on axes of longitude and latitude. Those that explain themselves come first."""
    stated: list[LandMask] = []
    named: list[LandMask] = []
    for key, variable in dataset.variables.items():
        name = str(key)
        if variable.ndim < 2:
            continue
        is_stated = (
            variable.attrs.get("standard_name") in _STANDARD_NAMES
            or _flag_rule(variable.attrs) is not None
        )
        if not (is_stated or is_mask_name(name)):
            continue
        dimensions = dimensions_of(dataset, name)
        if {"lon", "lat"} <= dimensions.keys():
            grid = StoredGrid(source, dataset, name, dimensions)
            mask = LandMask(grid, Axes.of(dataset, name, source))
            (stated if is_stated else named).append(mask)
    return [*stated, *named]


def _stated_rule(attributes: Mapping[str, Any]) -> LandRule | None:
    if rule := _flag_rule(attributes):
        return rule
    whole = 100 if attributes.get("units") == "%" else 1
    match attributes.get("standard_name"):
        case "sea_binary_mask":
            return lambda mask: ~(mask > 0.5)
        case "land_binary_mask":
            return lambda mask: mask > 0.5
        case "sea_area_fraction":
            return lambda mask: ~(mask > 0)
        case "land_area_fraction":
            return lambda mask: mask >= whole
    words = " ".join(text for text in attributes.values() if isinstance(text, str)).lower()
    if found := _NUMBER_THEN_LAND.search(words) or _LAND_THEN_NUMBER.search(words):
        return lambda mask: mask == int(found[1])
    return None


def _flag_rule(attributes: Mapping[str, Any]) -> LandRule | None:
    """CF's flags, as in GHRSST files: each word of `flag_meanings` has a value or a bit."""
    meanings = str(attributes.get("flag_meanings", "")).lower().split()
    if "land" not in meanings:
        return None
    numbers = attributes.get("flag_values", attributes.get("flag_masks", ""))
    if isinstance(numbers, str):  # as ERDDAP describes them
        numbers = re.findall(r"\d+", numbers)
    if np.size(numbers) != len(meanings):
        return None
    land = int(np.ravel(numbers)[meanings.index("land")])
    if "flag_masks" in attributes and land:
        return lambda mask: np.nan_to_num(mask).astype(int) & land > 0
    return lambda mask: mask == land
