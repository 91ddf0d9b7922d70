"""A Gaussian process over any number of cells, as overlapping tiles that each have an exact filter."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from fishgrounds.forecast.auto.kalman import KalmanFilter
from fishgrounds.forecast.auto.kernels import Kernel
from fishgrounds.forecast.keys import Floats, Integers, cell_places, find
from fishgrounds.geo import Grid

MOST_CELLS_UNTILED = 170
OWNED_CELLS, WATCHED_CELLS = 48, 84
"""A tile forecasts the cells nearest its centre, and watches a wider ring so that its edges do not show."""


@dataclass(frozen=True)
class Belief:
    """What a field expects of some cell-months."""

    parts: Floats
    """By row, state and channel."""
    variance: Floats

    @property
    def mean(self) -> Floats:
        return self.parts.sum(axis=1)


class Field:
    """The tiles are laid over the `cells` given here. Cells seen later join the tiles around them."""

    def __init__(
        self, kernel: Kernel, grid: Grid, cells: Integers, channels: int, month: int
    ) -> None:
        self.kernel, self.grid, self.channels = kernel, grid, channels
        places = cell_places(cells, grid)
        if len(cells) <= MOST_CELLS_UNTILED:
            self._centres, self._reaches = (
                KDTree(places.mean(axis=0, keepdims=True)),
                np.array([np.inf]),
            )
        else:
            self._centres = KDTree(_split(places, -(-len(cells) // OWNED_CELLS)))
            self._reaches = KDTree(places).query(self._centres.data, [WATCHED_CELLS])[0][:, 0]
        self._cells, self._owners = cells, self._centres.query(places)[1]
        self._members = self._watched(places, self._owners)
        self._filters = [
            KalmanFilter(kernel, places[members], channels, month) for members in self._members
        ]

    def observe(self, month: int, cells: Integers, values: Floats, noise: Floats) -> None:
        if len(new := np.setdiff1d(cells, self._cells)):
            self._follow(new)
        row_of_cell = find(self._cells, cells)
        for members, tile in zip(self._members, self._filters, strict=True):
            rows = row_of_cell[members]
            if len(seen := np.flatnonzero(rows >= 0)):
                tile.observe(month, seen, values[rows[seen]], noise[rows[seen]])

    def believe(self, cells: Integers, months: Integers) -> Belief:
        """The posterior of the noiseless field, in the latest month observed or after it."""
        distinct, which = np.unique(cells, return_inverse=True)
        mean, explained, as_of = self._states(distinct)
        weights = self.kernel.loadings(months) * self.kernel.persistence(months - as_of[which])
        known = np.einsum("rs,rst,rt->r", weights, explained[which], weights)
        return Belief(mean[which] * weights[..., None], np.maximum(self.kernel.variance - known, 0))

    def _states(self, cells: Integers) -> tuple[Floats, Floats, Integers]:
        states, places, numbers = (
            len(self.kernel.states),
            cell_places(cells, self.grid),
            find(cells, self._cells),
        )
        mean, explained = (
            np.empty((len(cells), states, self.channels)),
            np.empty((len(cells), states, states)),
        )
        owners = self._owners[numbers]
        if (is_new := numbers < 0).any():
            owners[is_new] = self._centres.query(places[is_new])[1]
        order = np.argsort(owners, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1):
            tile, members = self._filters[owners[rows[0]]], self._members[owners[rows[0]]]
            own, new = rows[~is_new[rows]], rows[is_new[rows]]
            mean[own], explained[own] = tile.at_own(np.searchsorted(members, numbers[own]))
            if len(new):
                mean[new], explained[new] = tile.at_new(places[new])
        return mean, explained, np.array([tile.month for tile in self._filters])[owners]

    def _follow(self, cells: Integers) -> None:
        places = cell_places(cells, self.grid)
        owners = self._centres.query(places)[1]
        for number, joining in enumerate(self._watched(places, owners)):
            if len(joining):
                self._filters[number].follow(places[joining])
                self._members[number] = np.r_[self._members[number], len(self._cells) + joining]
        self._cells, self._owners = np.r_[self._cells, cells], np.r_[self._owners, owners]

    def _watched(self, places: Floats, owners: Integers) -> list[Integers]:
        """For each tile, which of the places it watches, in rising order."""
        nearby = KDTree(places).query_ball_point(self._centres.data, self._reaches + 1e-6)
        return [
            np.union1d(np.array(near, int), np.flatnonzero(owners == tile))
            for tile, near in enumerate(nearby)
        ]


def _split(places: Floats, parts: int) -> Floats:
    """The centres of that many equal groups, found by cutting across the longest side."""
    if parts == 1:
        return places.mean(axis=0, keepdims=True)
    places = places[np.argsort(places[:, np.ptp(places, axis=0).argmax()], kind="stable")]
    cut = len(places) * (parts // 2) // parts
    return np.r_[_split(places[:cut], parts // 2), _split(places[cut:], parts - parts // 2)]
