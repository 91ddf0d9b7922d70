"""Effort reduced to as many cells as a page can show, and its hotspots."""

import numpy as np
import polars as pl
import polars.selectors as cs

from fishgrounds.geo import Grid

MAX_CELL_MONTHS = 100_000
_HOTSPOT_SHARE = 0.5
_MERGING_FACTORS = range(2, 11)
_WIDEST_CELL_DEGREES = 10
_KEYS = ("month", "family", "lon", "lat")
_MEASURES = ("fishing_hours", "kw_hours")
_SUMS = pl.sum(*_MEASURES)


class Overview:
    """Takes rows of effort a chunk at a time, and merges cells whenever there are too many."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.rows = pl.DataFrame()
        """`month, lon, lat, fishing_hours, kw_hours`, and `family` if the rows added have one."""
        self._lacks_power = False

    @property
    def measure(self) -> str:
        """The column to map. A map of kWh would show holes where power is unknown."""
        return "kw_hours" if len(self.rows) and not self._lacks_power else "fishing_hours"

    @property
    def cells(self) -> pl.DataFrame:
        """By month, for all gears."""
        return self._summed("month")

    @property
    def choices(self) -> list[tuple[str, ...]]:
        """The columns by which a reader can narrow the rows down, starting with none."""
        if "family" in self.rows and self.rows["family"].n_unique() > 1:
            return [(), ("month",), ("family",), ("month", "family")]
        return [(), ("month",)]

    def add(self, effort: pl.DataFrame) -> None:
        self._lacks_power |= effort["kw_hours"].has_nulls()
        if "hours_without_power" in effort:
            self._lacks_power |= (effort["hours_without_power"] > 0).any()
        rows = effort.select(cs.by_name(*_KEYS, *_MEASURES, require_all=False))
        self.rows = self._merged(pl.concat([self.rows, rows]) if self.rows.width else rows)
        while len(self.rows) > MAX_CELL_MONTHS and (coarser := self._coarser_grid()):
            self.grid = coarser
            self.rows = self._merged(self.rows)

    def whole_period(self) -> pl.DataFrame:
        return self._summed()

    def hotspots(self, *keys: str, most: int = 8) -> pl.DataFrame:
        """Groups of touching cells among the busiest, which together hold half of the effort.

        With `keys`, each month or family has its own. Their `number` counts from the largest.
        """
        value = pl.col(self.measure)
        cells = self._summed(*keys).sort(value, descending=True, maintain_order=True)
        choice = pl.struct(keys).rank("dense") if keys else pl.lit(0)
        cells = cells.with_columns(choice=choice.cast(pl.Int64))
        cells = cells.with_columns(share=value / value.sum().over("choice"))
        share_of_busier = pl.col("share").cum_sum().over("choice") - pl.col("share")
        busiest = cells.filter(share_of_busier < _HOTSPOT_SHARE)
        spots = busiest.group_by(self._touching_groups(busiest), maintain_order=True).agg(
            pl.first("choice", *keys, "lon", "lat"),
            _SUMS,
            pl.sum("share"),
            peak=value.first(),
            cells=pl.len(),
        )
        largest_first = spots.sort("share", descending=True, maintain_order=True)
        numbered = largest_first.with_columns(number=pl.int_range(1, pl.len() + 1).over("choice"))
        return numbered.filter(pl.col("number") <= most).drop("spot", "choice")

    def _summed(self, *keys: str) -> pl.DataFrame:
        return self.rows.group_by(*keys, "lon", "lat", maintain_order=True).agg(_SUMS)

    def _touching_groups(self, cells: pl.DataFrame) -> pl.Series:
        """Cells touch when they share a corner, so link each to its four and find the clusters."""
        from scipy.sparse import coo_array, csgraph

        column = self.grid.index(cells["lon"].to_numpy()).astype(int)
        row = self.grid.index(cells["lat"].to_numpy()).astype(int)
        columns = round(360 / self.grid.size)
        row += columns * cells["choice"].to_numpy()  # so that no two choices' cells touch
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
        snapped = rows.with_columns(lon=lon, lat=lat)
        return snapped.group_by(cs.exclude(_MEASURES), maintain_order=True).agg(_SUMS)
