"""An ERDDAP grid as a lazy dataset, so that the code which reads files reads servers too."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import xarray as xr
from xarray.backends import BackendArray
from xarray.core import indexing

from fishgrounds.errors import InputError
from fishgrounds.ocean.fetch.products import Product
from fishgrounds.ocean.files import open_netcdf
from fishgrounds.ocean.pixels import BLUR
from fishgrounds.web import LONGEST_PAUSE, BusyError, DownloadError, TooLargeError, download

LARGEST_REPLY = 100_000_000
SMALLEST_PIECE = 16
"""In values. A server that refuses so few will refuse anything."""
SETBACKS = 2
"""How often pieces are halved for a server that stays busy."""


def open_erddap(product: Product, scratch: Path) -> xr.Dataset:
    """Ask for the data set's description and axes. Values are asked for when they are read."""
    address = f"{product.server}/info/{product.dataset}/index.json"
    dimensions, attributes = download(address, scratch, LARGEST_REPLY, _read_info)
    if product.variable not in attributes or not dimensions:
        others = ", ".join(name for name in attributes if name not in ("NC_GLOBAL", *dimensions))
        raise InputError(
            f"{product.source}: there is no such grid. The data set has: {others}. Correct --source."
        )
    base = f"{product.server}/griddap/{product.dataset}.nc"
    axes = {dim: _get(base, dim, scratch, dim).variables[dim] for dim in dimensions}
    values = indexing.LazilyIndexedArray(_Griddap(base, product.variable, axes, scratch))
    own = attributes[product.variable]
    packing = {key: own.pop(key) for key in ("scale_factor", "add_offset") if key in own}
    return xr.Dataset(
        {product.variable: xr.Variable(dimensions, values, own, packing)},
        axes,
        attributes["NC_GLOBAL"],
    )


def _read_info(path: Path) -> tuple[list[str], dict[str, dict[str, Any]]]:
    dimensions = []
    attributes: dict[str, dict[str, Any]] = defaultdict(dict)
    try:
        for kind, name, attribute, data_type, value in json.loads(path.read_bytes())["table"][
            "rows"
        ]:
            own = attributes[name]
            if kind == "dimension":
                dimensions.append(name)
            elif kind == "attribute":
                is_number = data_type != "String" and attribute.startswith(
                    ("valid_", "scale_factor", "add_offset")
                )
                own[attribute] = (
                    np.array(str(value).split(","), dtype=float).squeeze() if is_number else value
                )
    except (ValueError, KeyError, TypeError) as error:
        raise BusyError(
            "its description of the data set is cut short, or is not ERDDAP's"
        ) from error
    return dimensions, attributes


def _get(base: str, query: str, scratch: Path, name: str) -> xr.Dataset:
    def read(path: Path) -> xr.Dataset:
        try:
            with open_netcdf(path) as reply:
                return reply[[name]].load()
        except (InputError, KeyError) as error:
            raise BusyError(f"its reply is cut short or lacks {name}") from error

    return download(f"{base}?{quote(query, safe=':(),')}", scratch, LARGEST_REPLY, read)


class _Griddap(BackendArray):
    def __init__(
        self, base: str, variable: str, axes: Mapping[str, xr.Variable], scratch: Path
    ) -> None:
        self.base, self.variable, self.axes, self.scratch = base, variable, axes, scratch
        self.shape, self.dtype = tuple(axis.size for axis in axes.values()), np.dtype(float)
        self.largest_piece, self.setbacks = math.inf, 0

    def __getitem__(self, key: indexing.ExplicitIndexer) -> np.ndarray:
        return indexing.explicit_indexing_adapter(
            key, self.shape, indexing.IndexingSupport.BASIC, self._read
        )

    def _read(self, key: tuple[int | slice, ...]) -> np.ndarray:
        box = [np.arange(size)[part] for size, part in zip(self.shape, key, strict=True)]
        return self._in_pieces(list(map(np.atleast_1d, box))).reshape(
            [side.size for side in box if side.ndim]
        )

    def _in_pieces(self, box: list[np.ndarray]) -> np.ndarray:
        size = math.prod(map(len, box))
        if size <= self.largest_piece:
            try:
                return self._request(box)
            except (TooLargeError, BusyError) as error:
                if isinstance(error, BusyError):
                    self.setbacks += 1 if error.pause <= LONGEST_PAUSE else SETBACKS + 1
                if size <= SMALLEST_PIECE or self.setbacks > SETBACKS:
                    raise
                self.largest_piece = size - 1
        axis = next(axis for axis, side in enumerate(box) if len(side) > 1)
        halves = ([*box[:axis], half, *box[axis + 1 :]] for half in np.array_split(box[axis], 2))
        return np.concatenate([self._in_pieces(half) for half in halves], axis)

    def _request(self, box: list[np.ndarray]) -> np.ndarray:
        """The server snaps each bound to its nearest point, so ask for its own values, and check what it sends."""
        asked = {dim: axis[side] for (dim, axis), side in zip(self.axes.items(), box, strict=True)}
        ranges = "".join(f"[({_spell(axis[0])}):1:({_spell(axis[-1])})]" for axis in asked.values())
        reply = _get(self.base, self.variable + ranges, self.scratch, self.variable)
        for dim, axis in asked.items():
            if reply.sizes.get(dim) != axis.size or not np.allclose(
                reply[dim], axis, rtol=0, atol=BLUR
            ):
                raise DownloadError(
                    f"{self.variable}{ranges}: the server sent other values of {dim} than these. "
                    "The data set may have just changed: run the command again."
                )
        return reply[self.variable].transpose(*asked).to_numpy()


def _spell(value: xr.Variable) -> str:
    if str(value.attrs.get("units", "")).startswith("seconds since 1970-01-01"):
        return f"{np.datetime64(round(float(value)), 's')}Z"
    return np.format_float_positional(value.to_numpy().flat[0], trim="0")
