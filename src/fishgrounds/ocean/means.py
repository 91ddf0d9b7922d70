"""Reduce fields to monthly means over cells, a block at a time, so that any grid fits in memory.

Each pixel is first averaged over the month, so that cloudy pixels count as much as clear ones.
Pixels then count by the area that they share with the cell:

    mean = sum(area * pixel mean) / sum(area), over the pixels that have a value.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
import polars as pl

from fishgrounds.months import month_of_year
from fishgrounds.ocean import tiles
from fishgrounds.ocean.fields import Field
from fishgrounds.ocean.pixels import Spans
from fishgrounds.ocean.steps import Timing
from fishgrounds.ocean.stored import Window
from fishgrounds.ocean.tiles import Tile, runs, two_products_error

Advance = Callable[[float], None]
"""Called with the share of the work that is done."""

MOSTLY = 0.75
"""A mean rests on little if the data spans less than this share of its cell or of its month."""

_SAME_PIXEL_SIZE = 0.02  # as a share of that size


@dataclass(frozen=True, eq=False)
class Cells:
    """Square cells, each at one of the columns `lon` and one of the rows `lat`."""

    lon: Spans
    lat: Spans
    column: np.ndarray
    row: np.ndarray

    @classmethod
    def at(cls, lon: np.ndarray, lat: np.ndarray, size: float) -> Self:
        lons, column = np.unique(lon, return_inverse=True)
        lats, row = np.unique(lat, return_inverse=True)
        return cls(
            Spans.of_cells(lons, size, is_longitude=True),
            Spans.of_cells(lats, size, is_longitude=False),
            column,
            row,
        )

    def __len__(self) -> int:
        return len(self.row)

    @property
    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's longitude and latitude."""
        return self.lon.centres[self.column], self.lat.centres[self.row]


@dataclass(frozen=True, eq=False)
class CellMeans:
    """Arrays by month and cell."""

    means: np.ndarray
    """NaN where there is no value."""
    cover: np.ndarray
    """The share of the cell's area that its mean rests on."""


class Overlap:
    """How the pixels of a tile lie over cells."""

    def __init__(self, tile: Tile, cells: Cells) -> None:
        self.cells = cells
        self.lon_shares = cells.lon.shares(tile.lon)
        self.lat_shares = cells.lat.shares(tile.lat)
        self._rows = np.unique(self.lat_shares.nonzero()[1])
        self._columns = np.unique(self.lon_shares.nonzero()[1])

    @property
    def pixel_count(self) -> int:
        return len(self._rows) * len(self._columns)

    @property
    def extent(self) -> np.ndarray:
        """The share of each cell that lies within the grid, on land or at sea."""
        lat_extent = self.lat_shares.sum(axis=1)[self.cells.row]
        lon_extent = self.lon_shares.sum(axis=1)[self.cells.column]
        return lat_extent * lon_extent

    def windows(self) -> list[Window]:
        """Bands of rows that hold all the pixels needed, each small enough to read at once."""
        gaps = np.diff(self._columns)
        # The widest gap between columns is the far side of the Earth, which is not read.
        parts = np.split(self._columns, [gaps.argmax() + 1] if (gaps > 1).any() else [])
        columns = tuple(slice(int(part[0]), int(part[-1]) + 1) for part in parts)
        width = sum(run.stop - run.start for run in columns)
        rows = np.arange(self._rows[0], self._rows[-1] + 1)
        bands = runs(rows, longest=tiles.BLOCK_VALUES // width)
        return [Window(band, columns, steps=slice(0, 1)) for band in bands]

    def months_at_once(self, window: Window) -> int:
        """As many as keep every array in `sum_by_cell` within a block."""
        height, width = window.map_shape
        lon_count = len(self.cells.lon)
        largest_map = max(height * width, height * lon_count, len(self.cells.lat) * lon_count)
        return tiles.BLOCK_VALUES // largest_map

    def sum_by_cell(self, maps: np.ndarray, window: Window) -> np.ndarray:
        """From values by month, row and column to their area-weighted sums by month and cell."""
        lat_shares = self.lat_shares[:, window.rows]
        lon_shares = self.lon_shares[:, np.r_[window.columns]]
        by_cell_row = np.stack([lat_shares @ one_map for one_map in maps])
        sums = lon_shares @ by_cell_row.reshape(-1, maps.shape[-1]).T
        by_column_month_row = sums.reshape(len(self.cells.lon), len(maps), -1)
        return by_column_month_row[self.cells.column, :, self.cells.row].T


class Series:
    """One variable through time, from any number of fields that adjoin in time or in space.

    With `weigh_by_days`, a pixel that lacks some days counts for less, and lowers the cover.
    """

    def __init__(
        self, fields: Sequence[Field], depth_m: float | None, *, weigh_by_days: bool = False
    ) -> None:
        self.fields = fields
        self.timing = fields[0].steps.timing
        self._weigh_by_days = weigh_by_days
        alike = defaultdict(list)
        for field in fields:
            alike[field.lon.key, field.lat.key, field.has_cover].append(field)
        self.tiles = [Tile(group, depth_m) for group in alike.values()]

    @cached_property
    def month_shares(self) -> dict[int, float]:
        """The months that have steps, in order, and how much of each those steps cover."""
        by_tile = pl.concat(
            tile.steps.filter(~pl.col("repeat")).group_by("month").agg(pl.sum("share"))
            for tile in self.tiles
        )
        return dict(by_tile.group_by("month").agg(pl.max("share")).sort("month").iter_rows())

    def extent(self, cells: Cells) -> np.ndarray:
        return np.minimum(sum(Overlap(tile, cells).extent for tile in self.tiles), 1)

    def means(
        self, cells: Cells, months: np.ndarray, advance: Advance = lambda share: None
    ) -> CellMeans:
        own_months = months if self.timing is Timing.DATED else month_of_year(months)
        wanted, slots = np.unique(own_months, return_inverse=True)
        totals = np.zeros((len(wanted), len(cells)))
        cover = np.zeros_like(totals)
        for number, tile in enumerate(self.tiles):
            overlap = Overlap(tile, cells)
            present = np.flatnonzero(tile.has_months(wanted))
            if not overlap.pixel_count or not len(present):
                continue
            windows = overlap.windows()
            batches = runs(np.arange(len(present)), longest=overlap.months_at_once(windows[0]))
            blocks = list(product((present[batch] for batch in batches), windows))
            for done, (batch, window) in enumerate(blocks, start=1):
                pixel_means, areas = self._read_block(number, wanted[batch], window)
                totals[batch] += overlap.sum_by_cell(pixel_means * areas, window)
                cover[batch] += overlap.sum_by_cell(areas, window)
                advance((number + done / len(blocks)) / len(self.tiles))
        means = np.divide(totals, cover, out=np.full_like(totals, np.nan), where=cover > 0)
        return CellMeans(means[slots], cover[slots])

    def _read_block(
        self, tile_number: int, months: np.ndarray, window: Window
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's monthly mean, and the share of the pixel's area that counts."""
        tile = self.tiles[tile_number]
        pixels = tile.month_means(months, window)
        if tile.fields[0].has_cover:
            areas = pixels.weights
        elif self._weigh_by_days:
            month_shares = np.array([self.month_shares[month] for month in months.tolist()])
            areas = pixels.weights / month_shares[:, None, None]
        else:
            areas = (pixels.weights > 0).astype(float)
        for earlier in self.tiles[:tile_number]:
            if earlier.has_months(months).any():
                areas[_counted_already(earlier, tile, months, window)] = 0
        return pixels.means, areas


def _counted_already(earlier: Tile, tile: Tile, months: np.ndarray, window: Window) -> np.ndarray:
    """The pixels that an earlier tile has too, as extracts of one product do along their edge."""
    in_months = earlier.has_months(months)
    in_rows = earlier.lat.holds(tile.lat)[window.rows]
    in_columns = earlier.lon.holds(tile.lon)[np.r_[window.columns]]
    is_counted = in_months[:, None, None] & in_rows[:, None] & in_columns

    has_same_pixel_size = np.allclose(
        [earlier.lon.width, earlier.lat.width],
        [tile.lon.width, tile.lat.width],
        rtol=_SAME_PIXEL_SIZE,
    )
    is_same_product = has_same_pixel_size and earlier.fields[0].name == tile.fields[0].name
    if is_counted.any() and not is_same_product:
        raise two_products_error(earlier.fields[0], tile.fields[0], months[in_months][0])
    return is_counted
