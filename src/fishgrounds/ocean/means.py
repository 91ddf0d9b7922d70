"""Reduce fields to monthly means over cells, a block at a time, so that a grid of any size fits in memory.

Each pixel is first averaged over the month, so that cloudy pixels count as much as clear ones. Pixels then count
by the area that they share with the cell.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.months import month_name
from fishgrounds.ocean.fields import Field
from fishgrounds.ocean.months import ABOUT_A_MONTH, Timing
from fishgrounds.ocean.pixels import Spans

BLOCK = 4_000_000
"""The most values that are read at once."""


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


@dataclass(frozen=True, eq=False)
class Tile:
    """Fields on the same pixels, such as a file for each day."""

    fields: list[Field]
    depth: float | None

    @property
    def lon(self) -> Spans:
        return self.fields[0].lon

    @property
    def lat(self) -> Spans:
        return self.fields[0].lat

    @cached_property
    def steps(self) -> pl.DataFrame:
        """All the fields' steps in order. `repeat` marks those whose time an earlier field has too."""
        steps = pl.concat(
            field.steps.table.with_columns(field=number) for number, field in enumerate(self.fields)
        )
        stamp = pl.col("stamp")
        gaps = steps.select(stamp.unique().sort()).with_columns(
            gap=pl.min_horizontal(stamp.diff(), -stamp.diff(-1))
        )
        # A step without bounds lasts as long as the shortest gap between steps in its month.
        gap = pl.col("gap").min().over("month")
        return (
            steps.join(gaps, on="stamp")
            .sort("stamp", "field", "step", "month")
            .with_columns(
                share=pl.col("share").fill_null(
                    pl.when(gap < ABOUT_A_MONTH[0]).then(gap).otherwise(1.0)
                ),
                repeat=~pl.struct("stamp", "month").is_first_distinct(),
            )
        )

    def extent(self, cells: Cells) -> np.ndarray:
        """The share of each cell that lies within the grid, on land or at sea."""
        return (
            cells.lat.shares(self.lat).sum(axis=1)[cells.row]
            * cells.lon.shares(self.lon).sum(axis=1)[cells.column]
        )

    def pixels_under(self, cells: Cells) -> int:
        shares = cells.lon.shares(self.lon), cells.lat.shares(self.lat)
        return math.prod(len(np.unique(axis.nonzero()[1])) for axis in shares)

    def month_means(
        self, months: np.ndarray, rows: slice, columns: list[slice]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's mean in each of these ascending months, and the share of its area that the mean rests on."""
        shape = (len(months), rows.stop - rows.start, sum(run.stop - run.start for run in columns))
        total, weight = np.zeros(shape), np.zeros(shape)
        steps = self.steps.filter(pl.col("month").is_in(months.tolist()))
        self._check_repeats(steps, rows, columns)
        for (number,), own in steps.filter(~pl.col("repeat")).group_by(
            "field", maintain_order=True
        ):
            field = self.fields[int(str(number))]
            for run in _runs(
                np.unique(own["step"].to_numpy()), longest=BLOCK // (shape[1] * shape[2])
            ):
                values = field.read(self.depth, run, rows, columns)
                missing = np.isnan(values)
                seen = (
                    field.read_cover(run, rows, columns) * ~missing if field.has_cover else ~missing
                )
                values[missing] = 0
                uses = own.filter(pl.col("step").is_between(run.start, run.stop - 1)).select(
                    "step", "month", "share"
                )
                for step, month, share in uses.iter_rows():
                    slot, counts = np.searchsorted(months, month), share * seen[step - run.start]
                    total[slot] += counts * values[step - run.start]
                    weight[slot] += counts
        np.divide(total, weight, out=total, where=weight > 0)
        return total, weight if self.fields[0].has_cover else (weight > 0).astype(float)

    def _check_repeats(self, steps: pl.DataFrame, rows: slice, columns: list[slice]) -> None:
        """Overlapping downloads repeat a step, which is harmless. Two products that disagree are not blended."""
        pairs = steps.filter("repeat").join(steps.filter(~pl.col("repeat")), on=["stamp", "month"])
        for month, *pair in pairs.select(
            "month", "field_right", "step_right", "field", "step"
        ).iter_rows():
            fields, numbers = [self.fields[number] for number in pair[::2]], pair[1::2]
            one, other = (
                f.read(self.depth, slice(n, n + 1), rows, columns)
                for f, n in zip(fields, numbers, strict=True)
            )
            if not np.allclose(one, other, atol=1e-3, equal_nan=True):
                raise _rivals(fields[0], fields[1], month)


class Series:
    """One variable through time, from any number of fields that adjoin in time or in space."""

    def __init__(self, fields: Sequence[Field], depth: float | None) -> None:
        self.fields = fields
        self.timing = fields[0].steps.timing
        alike: dict[tuple[bytes, bytes, bool], list[Field]] = {}
        for field in fields:
            key = (
                field.lon.low.round(4).tobytes(),
                field.lat.low.round(4).tobytes(),
                field.has_cover,
            )
            alike.setdefault(key, []).append(field)
        self.tiles = [Tile(group, depth) for group in alike.values()]

    @cached_property
    def month_shares(self) -> dict[int, float]:
        """The months that have steps, in order, and how much of each those steps cover."""
        sums = (
            tile.steps.filter(~pl.col("repeat")).group_by("month").agg(pl.sum("share"))
            for tile in self.tiles
        )
        return dict(
            pl.concat(sums).group_by("month").agg(pl.max("share")).sort("month").iter_rows()
        )

    def extent(self, cells: Cells) -> np.ndarray:
        return np.minimum(sum(tile.extent(cells) for tile in self.tiles), 1)

    def means(
        self,
        cells: Cells,
        months: np.ndarray,
        advance: Callable[[float], None] = lambda share: None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Means by month and cell, and the share of each cell's area that its mean rests on."""
        wanted, slots = np.unique(
            months if self.timing is Timing.DATED else months % 12, return_inverse=True
        )
        total, cover = np.zeros((2, len(wanted), len(cells)))
        for number, tile in enumerate(self.tiles):
            for done, batch, part_total, part_cover in self._parts(number, cells, wanted):
                total[batch] += part_total
                cover[batch] += part_cover
                advance((number + done) / len(self.tiles))
            for field in tile.fields:
                field.dataset.close()  # it reopens when next read
        means = np.divide(total, cover, out=np.full_like(total, np.nan), where=cover > 0)
        return means[slots], cover[slots]

    def _parts(
        self, number: int, cells: Cells, months: np.ndarray
    ) -> Iterator[tuple[float, np.ndarray, np.ndarray, np.ndarray]]:
        tile = self.tiles[number]
        across, up = cells.lon.shares(tile.lon), cells.lat.shares(tile.lat)
        present = np.flatnonzero(np.isin(months, tile.steps["month"].to_numpy()))
        if not (across.nnz and up.nnz and len(present)):
            return
        columns = _around(np.unique(across.nonzero()[1]))
        kept = np.concatenate([np.arange(run.start, run.stop) for run in columns])
        across = across[:, kept]
        used = up.nonzero()[1]
        bands = _runs(np.arange(used.min(), used.max() + 1), longest=BLOCK // len(kept))
        largest = max(
            (bands[0].stop - bands[0].start) * max(across.shape), len(cells.lat) * len(cells.lon)
        )
        batches = [present[run] for run in _runs(np.arange(len(present)), longest=BLOCK // largest)]

        def by_cell(pixels: np.ndarray, rows: slice) -> np.ndarray:
            strips = np.stack([up[:, rows] @ month for month in pixels])
            return (
                (across @ strips.reshape(-1, len(kept)).T)
                .reshape(len(cells.lon), len(pixels), -1)[cells.column, :, cells.row]
                .T
            )

        for done, (batch, rows) in enumerate(
            ((batch, rows) for batch in batches for rows in bands), start=1
        ):
            means, area = tile.month_means(months[batch], rows, columns)
            for earlier in self.tiles[:number]:
                _leave_to(earlier, tile, area, months[batch], rows, kept)
            yield (
                done / (len(batches) * len(bands)),
                batch,
                by_cell(means * area, rows),
                by_cell(area, rows),
            )


def _leave_to(
    earlier: Tile, tile: Tile, area: np.ndarray, months: np.ndarray, rows: slice, kept: np.ndarray
) -> None:
    """Take out of `area` what an earlier tile has counted: extracts of one product often share their edge."""
    shared = np.isin(months, earlier.steps["month"].to_numpy())
    if not shared.any():
        return
    twice = (
        shared[:, None, None]
        & earlier.lat.holds(tile.lat)[rows, None]
        & earlier.lon.holds(tile.lon)[kept]
    )
    same_product = np.allclose(
        [earlier.lon.width, earlier.lat.width], [tile.lon.width, tile.lat.width], rtol=0.02
    )
    if twice.any() and not (same_product and earlier.fields[0].name == tile.fields[0].name):
        raise _rivals(earlier.fields[0], tile.fields[0], months[shared][0])
    area[twice] = 0


def _rivals(one: Field, other: Field, month: int) -> InputError:
    when = month_name(month) if one.steps.timing is Timing.DATED else "the same season"
    return InputError(
        f"{one.source} ({one.name}) and {other.source} ({other.name}) give different values for the same waters in "
        f"{when}. Leave one of the two products out."
    )


def _runs(indices: np.ndarray, longest: int) -> list[slice]:
    """Cover ascending indices with slices that skip nothing."""
    longest = max(longest, 1)
    runs = np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1)
    return [
        slice(at, min(at + longest, int(run[-1]) + 1))
        for run in runs
        for at in range(run[0], run[-1] + 1, longest)
    ]


def _around(columns: np.ndarray) -> list[slice]:
    """One run over these ascending columns, or two that leave out the widest gap: the far side of the Earth."""
    gaps = np.diff(columns)
    parts = np.split(columns, [gaps.argmax() + 1]) if (gaps > 1).any() else [columns]
    return [slice(int(part[0]), int(part[-1]) + 1) for part in parts]
