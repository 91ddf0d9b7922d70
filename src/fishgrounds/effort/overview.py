"""Effort reduced to as many cells as a page can show, and its hotspots."""

import numpy as np
import polars as pl

from fishgrounds.geo import Grid

MAX_CELL_MONTHS = 150_000
_HOTSPOT_SHARE = 0.5


class Overview:
    """Takes rows of effort a chunk at a time, and merges neighbouring cells whenever there are too many."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.cells = pl.DataFrame()
        """`month, lon, lat, fishing_hours, kw_hours`."""
        self.hours_without_power = 0.0

    @property
    def measure(self) -> str:
        """The column to map. With power unknown for some, a map of kWh would show holes where they fished."""
        return "kw_hours" if len(self.cells) and not self.hours_without_power else "fishing_hours"

    def add(self, effort: pl.DataFrame) -> None:
        unpowered = effort.get_column("hours_without_power", default=None)
        unpowered = (
            effort.filter(pl.col("kw_hours").is_null())["fishing_hours"]
            if unpowered is None
            else unpowered
        )
        self.hours_without_power += float(unpowered.sum())
        rows = effort.select("month", "lon", "lat", "fishing_hours", "kw_hours")
        self.cells = self._merged(pl.concat([self.cells, rows]) if self.cells.width else rows)
        while len(self.cells) > MAX_CELL_MONTHS and (coarser := self._coarser()):
            self.grid = coarser
            self.cells = self._merged(self.cells)

    def whole_period(self) -> pl.DataFrame:
        return self.cells.group_by("lon", "lat", maintain_order=True).agg(
            pl.sum("fishing_hours", "kw_hours")
        )

    def hotspots(self, most: int = 8) -> pl.DataFrame:
        """Touching cells among the busiest, which together hold half of the effort. Each with its total and peak."""
        from scipy.sparse import coo_array, csgraph

        value = pl.col(self.measure)
        cells = (
            self.whole_period()
            .sort(value, descending=True, maintain_order=True)
            .with_columns(share=value / value.sum())
        )
        busiest = cells.filter(pl.col("share").cum_sum() - pl.col("share") < _HOTSPOT_SHARE)
        column, row = (
            self.grid.index(busiest[axis].to_numpy()).astype(int) for axis in ("lon", "lat")
        )
        around = round(360 / self.grid.size)
        # Two cells touch when they share a corner, so link each to its four.
        corners = np.concatenate(
            [
                (column + east) % around + (row + north) * around
                for east in (0, 1)
                for north in (0, 1)
            ]
        )
        corner = np.unique(corners, return_inverse=True)[1] + len(busiest)
        links = coo_array(
            (np.ones(len(corner)), (np.tile(np.arange(len(busiest)), 4), corner)),
            (5 * len(busiest),) * 2,
        )
        spot = csgraph.connected_components(links, directed=False)[1][: len(busiest)]
        spots = busiest.group_by(pl.Series("spot", spot), maintain_order=True).agg(
            pl.first("lon", "lat"),
            pl.sum("fishing_hours", "kw_hours", "share"),
            peak=value.first(),
            cells=pl.len(),
        )
        return spots.drop("spot").sort("share", descending=True, maintain_order=True).head(most)

    def _coarser(self) -> Grid | None:
        across = round(180 / self.grid.size)
        factor = next((factor for factor in range(2, 11) if across % factor == 0), None)
        return Grid(self.grid.size * factor) if factor and self.grid.size * factor <= 10 else None

    def _merged(self, rows: pl.DataFrame) -> pl.DataFrame:
        lon, lat = self.grid.snap(pl.col("lon"), pl.col("lat"))
        keys = "month", lon.alias("lon"), lat.alias("lat")
        return rows.group_by(keys, maintain_order=True).agg(pl.sum("fishing_hours", "kw_hours"))
