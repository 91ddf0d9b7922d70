"""Totals by month and cell, kept on disk because a worldwide fleet on a fine grid has tens of millions."""

import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from fishgrounds.geo import Grid
from fishgrounds.tables.spill import Spill
from fishgrounds.tracks.steps import in_hours

KEYS = ("month", "column", "row", "group")
EFFORT_SUMS = ("ms", "kw_ms", "powered_ms", "vessels")
LEAST_VESSELS = 3
_CHUNK_ROWS = 500_000


class CellTotals:
    """Batches hold different vessels, so every sum, even that of vessels, adds up across them."""

    def __init__(self, sums: Sequence[str], grid: Grid, scratch: Path | None) -> None:
        self._grid = grid
        self._dtype = np.dtype([(name, "i4") for name in KEYS] + [(name, "f8") for name in sums])
        self._spill = Spill(self._dtype, scratch)
        weakref.finalize(self, self._spill.close)

    def add(self, totals: pl.DataFrame) -> None:
        records = np.empty(len(totals), self._dtype)
        for name in self._dtype.names or ():
            records[name] = totals[name].to_physical().to_numpy()
        month_and_degree = (pl.col("month").dt.year() - 1979) * 12 + pl.col("month").dt.month()
        month_and_degree = month_and_degree * 360 + (pl.col("column") * self._grid.size + 180).cast(
            pl.Int32
        )
        self._spill.append(totals.select(month_and_degree).to_series().to_numpy(), records)

    def chunks(self) -> Iterator[pl.DataFrame]:
        """In order of month, longitude and latitude, with all of a cell's groups together. There is at least one."""
        loaded = (part.load() for part in self._spill.slices(_CHUNK_ROWS))
        for records in loaded if len(self._spill) else [np.empty(0, self._dtype)]:
            totals = pl.DataFrame({name: records[name] for name in self._dtype.names or ()})
            yield (
                totals.group_by(KEYS)
                .sum()
                .sort(KEYS)
                .select(
                    pl.col("month").cast(pl.Date),
                    self._grid.centre(pl.col("column")).alias("lon"),
                    self._grid.centre(pl.col("row")).alias("lat"),
                    pl.exclude(KEYS[:3]),
                )
            )


def sum_effort(
    fishing: pl.DataFrame, power_kw: pl.Series, group: pl.Series | None = None
) -> pl.DataFrame:
    """From the ledger's fishing rows to rows for `CellTotals`. `power_kw` and `group` have a value per vessel."""
    by_vessel = fishing.group_by("vessel", *KEYS[:3]).agg(pl.sum("ms"))
    power = power_kw.gather(by_vessel["vessel"])
    return (
        by_vessel.with_columns(
            kw_ms=pl.col("ms") * power,
            powered_ms=pl.col("ms") * power.is_not_null(),
            vessels=1,
            group=0 if group is None else group.gather(by_vessel["vessel"]),
        )
        .group_by(KEYS)
        .agg(pl.sum(*EFFORT_SUMS))
    )


def effort_rows(totals: pl.DataFrame) -> pl.DataFrame:
    """kWh cover the vessels whose power is known, and are empty where none is."""
    return totals.select(
        pl.exclude(EFFORT_SUMS),
        fishing_hours=in_hours(pl.col("ms")),
        kw_hours=pl.when(pl.col("powered_ms") > 0).then(in_hours(pl.col("kw_ms"))),
        vessels=pl.col("vessels").cast(pl.Int64),
        hours_without_power=in_hours(pl.col("ms") - pl.col("powered_ms")),
    )


def public_rows(effort: pl.DataFrame) -> pl.DataFrame:
    """The cell-months that rest on enough vessels. A partial sum of kWh might rest on fewer, so it is left out."""
    whole_kwh = pl.when(pl.col("hours_without_power") == 0).then("kw_hours")
    return (
        effort.filter(pl.col("vessels") >= LEAST_VESSELS)
        .with_columns(whole_kwh)
        .drop("hours_without_power")
    )
