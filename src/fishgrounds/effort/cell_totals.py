"""Totals by month, cell and group, kept on disk: a worldwide fleet has tens of millions."""

import weakref
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fishgrounds.geo import Grid
from fishgrounds.months import month_number, month_numbers
from fishgrounds.tables.spill import Spill
from fishgrounds.tracks.steps import in_hours

CELL = ("month", "column", "row")
KEYS = (*CELL, "group")
TIME_SUMS = ("ms", "kw_ms", "powered_ms")
EFFORT_SUMS = (*TIME_SUMS, "vessels")
_CHUNK_ROWS = 500_000


class CellTotals:
    """Batches hold different vessels, so every sum, even that of vessels, adds up across them."""

    def __init__(
        self, sums: Sequence[str], grid: Grid, first_day: date, scratch: Path | None = None
    ) -> None:
        self._first_day = first_day
        self._sums = tuple(sums)
        self._grid = grid
        fields = [*((name, "i4") for name in CELL), ("group", "i8"), *((n, "f8") for n in sums)]
        self._dtype = np.dtype(fields)
        self._spill = Spill(self._dtype, scratch)
        weakref.finalize(self, self._spill.close)

    def add(self, totals: pl.DataFrame) -> None:
        """Take rows of KEYS and the sums."""
        records = np.empty(len(totals), self._dtype)
        for name in (*KEYS, *self._sums):
            records[name] = totals[name].to_physical().to_numpy()
        # Records are filed by month and degree of longitude, so that chunks come out in order.
        month = month_numbers(pl.col("month")) - month_number(self._first_day)
        degree = (pl.col("column") * self._grid.size + 180).cast(pl.Int32)
        self._spill.append(totals.select(month * 360 + degree).to_series().to_numpy(), records)

    def chunks(self) -> Iterator[pl.DataFrame]:
        """`month, lon, lat, group` and the sums, in that order. A cell is never split."""
        for totals in self._summed():
            yield totals.select(
                "month",
                self._grid.centre(pl.col("column")).alias("lon"),
                self._grid.centre(pl.col("row")).alias("lat"),
                pl.exclude(CELL),
            )

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the totals themselves, since the scratch file has no name."""
        return CellTotals, (self._sums, self._grid, self._first_day), list(self._summed())

    def __setstate__(self, chunks: list[pl.DataFrame]) -> None:
        for totals in chunks:
            self.add(totals)

    def _summed(self) -> Iterator[pl.DataFrame]:
        """There is always a chunk, even if an empty one."""
        loaded = (part.load() for part in self._spill.slices(_CHUNK_ROWS))
        for records in loaded if len(self._spill) else [np.empty(0, self._dtype)]:
            totals = pl.DataFrame({name: records[name] for name in (*KEYS, *self._sums)})
            yield totals.group_by(KEYS).sum().sort(KEYS).cast({"month": pl.Date})


def with_energy(fishing: pl.DataFrame) -> pl.DataFrame:
    """Give rows of the ledger all of TIME_SUMS."""
    ms = pl.col("ms")
    power_kw = pl.col("power_kw")
    return fishing.with_columns(kw_ms=ms * power_kw, powered_ms=ms * power_kw.is_not_null())


def sum_effort(fishing: pl.DataFrame) -> pl.DataFrame:
    """From rows of the ledger with a `group` to KEYS and EFFORT_SUMS."""
    by_vessel = with_energy(fishing).group_by("vessel", *KEYS).agg(pl.sum(*TIME_SUMS))
    by_vessel = by_vessel.with_columns(vessels=1)
    return by_vessel.group_by(KEYS).agg(pl.sum(*EFFORT_SUMS))


def effort_rows(totals: pl.DataFrame) -> pl.DataFrame:
    """kWh cover the vessels whose power is known, and are empty where none is."""
    return totals.select(
        pl.exclude("group", *EFFORT_SUMS),
        fishing_hours=in_hours(pl.col("ms")),
        kw_hours=pl.when(pl.col("powered_ms") > 0).then(in_hours(pl.col("kw_ms"))),
        vessels=pl.col("vessels").cast(pl.Int64),
        hours_without_power=in_hours(pl.col("ms") - pl.col("powered_ms")),
    )
