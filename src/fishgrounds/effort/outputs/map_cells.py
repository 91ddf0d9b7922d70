"""Fishing by month, cell and family of gear, for the report's maps."""

import polars as pl

from fishgrounds.effort.batch import JudgedBatch
from fishgrounds.effort.cell_totals import KEYS, TIME_SUMS, with_energy
from fishgrounds.effort.output import Output, Run
from fishgrounds.effort.overview import Overview
from fishgrounds.tracks.gears import family_names
from fishgrounds.tracks.steps import in_hours


class MapCells(Output[pl.DataFrame]):
    def __init__(self, run: Run) -> None:
        self._grid = run.job.settings.grid
        self._totals = run.cell_totals(TIME_SUMS)

    def measure(self, batch: JudgedBatch) -> pl.DataFrame:
        fishing = with_energy(batch.mapped_fishing).with_columns(group="family")
        return fishing.group_by(KEYS).agg(pl.sum(*TIME_SUMS))

    def add(self, part: pl.DataFrame) -> None:
        self._totals.add(part)

    def overview(self) -> Overview:
        overview = Overview(self._grid)
        for totals in self._totals.chunks():
            effort = totals.with_columns(
                family_names(totals["group"].to_numpy()),
                fishing_hours=in_hours(pl.col("ms")),
                kw_hours=in_hours(pl.col("kw_ms")),
                hours_without_power=in_hours(pl.col("ms") - pl.col("powered_ms")),
            )
            overview.add(effort)
        return overview
