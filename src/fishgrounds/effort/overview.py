"""Effort reduced to as many cells as a page can show, and its hotspots."""

import numpy as np
import polars as pl

from fishgrounds.geo import Grid

MAX_CELL_MONTHS = 150_000
_HOTSPOT_SHARE = 0.5
_MERGING_FACTORS = range(2, 11)
_WIDEST_CELL_DEGREES = 10
_SUMS = pl.sum("fishing_hours", "kw_hours")


class Overview:
    """Takes rows of effort a chunk at a time, and merges cells whenever there are too many."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.cells = pl.DataFrame()
        """`month, lon, lat, fishing_hours, kw_hours`."""
        self._lacks_power = False

    @property
    def measure(self) -> str:
        """The column to map. A map of kWh would show holes where power is unknown."""
        return "kw_hours" if len(self.cells) and not self._lacks_power else "fishing_hours"

    def add(self, effort: pl.DataFrame) -> None:
        self._lacks_power |= effort["kw_hours"].has_nulls()
        if "hours_without_power" in effort:
            self._lacks_power |= (effort["hours_without_power"] > 0).any()
        rows = effort.select("month", "lon", "lat", "fishing_hours", "kw_hours")
        self.cells = self._merged(pl.concat([self.cells, rows]) if self.cells.width else rows)
        while len(self.cells) > MAX_CELL_MONTHS and (coarser := self._coarser_grid()):
            self.grid = coarser
            self.cells = self._merged(self.cells)

    def whole_period(self) -> pl.DataFrame:
        return self.cells.group_by("lon", "lat", maintain_order=True).agg(_SUMS)

    def hotspots(self, most: int = 8) -> pl.DataFrame:
        """Groups of touching cells among the busiest, which together hold half of the effort."""
        value = pl.col(self.measure)
        cells = self.whole_period().sort(value, descending=True, maintain_order=True)
        cells = cells.with_columns(share=value / value.sum())
        share_of_busier = pl.col("share").cum_sum() - pl.col("share")
        busiest = cells.filter(share_of_busier < _HOTSPOT_SHARE)
        spots = busiest.group_by(self._touching_groups(busiest), maintain_order=True).agg(
            pl.first("lon", "lat"), _SUMS, pl.sum("share"), peak=value.first(), cells=pl.len()
        )
        return spots.drop("spot").sort("share", descending=True, maintain_order=True).head(most)

    def _touching_groups(self, cells: pl.DataFrame) -> pl.Series:
        """Cells touch when they share a corner, so link each to its four and find the clusters."""
        from scipy.sparse import coo_array, csgraph

        column = self.grid.index(cells["lon"].to_numpy()).astype(int)
        row = self.grid.index(cells["lat"].to_numpy()).astype(int)
        columns = round(360 / self.grid.size)
        corners = [
            (column + east) % columns + (row + north) * columns
            for east in (0, 1)
            for north in (0, 1)
        ]
        _, corner_number = np.unique(np.concatenate(corners), return_inverse=True)
        cell_node = np.tile(np.arange(len(cells)), 4)
        corner_node = len(cells) + corner_number
        nodes = 5 * len(cells)
        links = coo_array((np.ones(len(cell_node)), (cell_node, corner_node)), (nodes, nodes))
        _, cluster = csgraph.connected_components(links, directed=False)
        return pl.Series("spot", cluster[: len(cells)])

    def _coarser_grid(self) -> Grid | None:
        rows = round(180 / self.grid.size)
        factor = next((factor for factor in _MERGING_FACTORS if rows % factor == 0), None)
        if factor is None or self.grid.size * factor > _WIDEST_CELL_DEGREES:
            return None
        return Grid(self.grid.size * factor)

    def _merged(self, rows: pl.DataFrame) -> pl.DataFrame:
        lon, lat = self.grid.snap(pl.col("lon"), pl.col("lat"))
        cells = rows.group_by("month", lon.alias("lon"), lat.alias("lat"), maintain_order=True)
        return cells.agg(_SUMS)
