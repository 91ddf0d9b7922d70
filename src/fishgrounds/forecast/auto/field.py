"""A Gaussian process over any number of cells, as overlapping tiles with an exact filter each.

A tile forecasts the cells that are nearest to its centre: it owns them. It also observes a ring of
cells around those, so that the edges between tiles do not show.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from fishgrounds.forecast.auto.kalman import CellStates, KalmanFilter
from fishgrounds.forecast.auto.kernels import Kernel
from fishgrounds.forecast.keys import Floats, Integers, cell_positions, find
from fishgrounds.geo import Grid


@dataclass(frozen=True)
class Tiling:
    most_cells_untiled: int
    owned_cells: int
    observed_cells: int
    """For each tile, with those that it owns."""
    radius_margin_cells: float
    """So that rounding does not drop a cell at the very edge of a tile."""


TILING = Tiling(most_cells_untiled=170, owned_cells=48, observed_cells=84, radius_margin_cells=1e-6)


@dataclass(frozen=True, eq=False)
class Posterior:
    """The distribution of the field, without noise, in some cell-months."""

    by_state: Floats
    """What each of the kernel's states adds to the mean: by row, state and channel."""
    variance: Floats
    """By row. It is the same in every channel."""

    @cached_property
    def mean(self) -> Floats:
        """By row and channel."""
        return self.by_state.sum(axis=1)


@dataclass(eq=False)
class _Tile:
    filter: KalmanFilter
    members: Integers
    """The cells that it observes, in rising order, as indices into `Field._cells`."""


class Field:
    """The tiles are laid over the `cells` given here. Cells seen later join the tiles near them."""

    def __init__(
        self,
        kernel: Kernel,
        tiling: Tiling,
        grid: Grid,
        cells: Integers,
        channel_count: int,
        first_month: int,
    ) -> None:
        self.kernel = kernel
        self.grid = grid
        self.channel_count = channel_count
        positions = cell_positions(cells, grid)
        centres, self._radii = _lay_out_tiles(positions, tiling)
        self._centres = KDTree(centres)
        self._cells = cells
        self._owners = self._nearest_tiles(positions)
        self._tiles = [
            _Tile(KalmanFilter(kernel, positions[members], channel_count, first_month), members)
            for members in self._members_by_tile(positions, self._owners)
        ]

    def observe(self, month: int, cells: Integers, values: Floats, noise: Floats) -> None:
        """Take in a later month's `values`, by row and channel, with each row's noise variance."""
        new_cells = np.setdiff1d(cells, self._cells)
        if len(new_cells):
            self._add_cells(new_cells)
        row_of_cell = find(self._cells, cells)
        for tile in self._tiles:
            row_of_member = row_of_cell[tile.members]
            observed = np.flatnonzero(row_of_member >= 0)
            if len(observed):
                rows = row_of_member[observed]
                tile.filter.observe(month, observed, values[rows], noise[rows])

    def posterior(self, cells: Integers, months: Integers) -> Posterior:
        """For cell-months in or after the latest month that was observed.

        With w each state's loading times its persistence, the mean is w' m, and the variance is
        the prior's less w' E w. See `kalman.py` for m and E.
        """
        distinct_cells, cell_of_row = np.unique(cells, return_inverse=True)
        states, filtered_to = self._latest_states(distinct_cells)
        lags = months - filtered_to[cell_of_row]
        weights = self.kernel.loadings(months) * self.kernel.persistence(lags)
        explained = np.einsum("rs,rst,rt->r", weights, states.explained[cell_of_row], weights)
        return Posterior(
            by_state=states.mean[cell_of_row] * weights[..., None],
            variance=np.maximum(self.kernel.variance - explained, 0),
        )

    def _latest_states(self, cells: Integers) -> tuple[CellStates, Integers]:
        """Each cell's states from the tile that owns it, and the month that the tile is at."""
        positions = cell_positions(cells, self.grid)
        indices = find(cells, self._cells)
        is_new = indices < 0
        owners = self._owners[indices]
        if is_new.any():
            owners[is_new] = self._nearest_tiles(positions[is_new])

        state_count = len(self.kernel.states)
        mean = np.empty((len(cells), state_count, self.channel_count))
        explained = np.empty((len(cells), state_count, state_count))
        for rows in _rows_by_value(owners):
            tile = self._tiles[owners[rows[0]]]
            followed_rows = rows[~is_new[rows]]
            followed = tile.filter.states_at(np.searchsorted(tile.members, indices[followed_rows]))
            mean[followed_rows] = followed.mean
            explained[followed_rows] = followed.explained
            new_rows = rows[is_new[rows]]
            if len(new_rows):
                kriged = tile.filter.kriged_states(positions[new_rows])
                mean[new_rows] = kriged.mean
                explained[new_rows] = kriged.explained

        month_of_tile = np.array([tile.filter.month for tile in self._tiles])
        return CellStates(mean, explained), month_of_tile[owners]

    def _add_cells(self, cells: Integers) -> None:
        positions = cell_positions(cells, self.grid)
        owners = self._nearest_tiles(positions)
        joining_by_tile = self._members_by_tile(positions, owners)
        for tile, joining in zip(self._tiles, joining_by_tile, strict=True):
            if len(joining):
                tile.filter.add_cells(positions[joining])
                tile.members = np.concatenate([tile.members, len(self._cells) + joining])
        self._cells = np.concatenate([self._cells, cells])
        self._owners = np.concatenate([self._owners, owners])

    def _nearest_tiles(self, positions: Floats) -> Integers:
        _, nearest = self._centres.query(positions)
        return nearest

    def _members_by_tile(self, positions: Floats, owners: Integers) -> list[Integers]:
        """For each tile, the indices of the positions that it owns or that lie in its radius."""
        within_radius = KDTree(positions).query_ball_point(self._centres.data, self._radii)
        return [
            np.union1d(np.array(nearby, int), np.flatnonzero(owners == tile))
            for tile, nearby in enumerate(within_radius)
        ]


def _lay_out_tiles(positions: Floats, tiling: Tiling) -> tuple[Floats, Floats]:
    """Each tile's centre, and the radius within which it observes."""
    if len(positions) <= tiling.most_cells_untiled:
        return _group_centres(positions, 1), np.array([np.inf])
    centres = _group_centres(positions, math.ceil(len(positions) / tiling.owned_cells))
    to_farthest_observed, _ = KDTree(positions).query(centres, [tiling.observed_cells])
    return centres, to_farthest_observed[:, 0] + tiling.radius_margin_cells


def _group_centres(positions: Floats, groups: int) -> Floats:
    """The centres of that many equal groups, found by cutting the longest side again and again."""
    if groups == 1:
        return positions.mean(axis=0, keepdims=True)
    longest_axis = np.ptp(positions, axis=0).argmax()
    ordered = positions[np.argsort(positions[:, longest_axis], kind="stable")]
    groups_below = groups // 2
    cut = len(ordered) * groups_below // groups
    below = _group_centres(ordered[:cut], groups_below)
    above = _group_centres(ordered[cut:], groups - groups_below)
    return np.concatenate([below, above])


def _rows_by_value(values: Integers) -> list[Integers]:
    """
    >>> _rows_by_value(np.array([5, 2, 5]))
    [array([1]), array([0, 2])]
    """
    order = np.argsort(values, kind="stable")
    group_starts = np.flatnonzero(np.diff(values[order])) + 1
    return np.split(order, group_starts)
