"""The forecasts that need no model. Any other must beat them to be worth using."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import (
    Floats,
    Integers,
    cell_positions,
    cell_season_key,
    cells_and_months,
    find,
)
from fishgrounds.forecast.state import State, dataclass_from_array, dataclass_to_array


@dataclass(frozen=True)
class BaselineSettings:
    climatology_months: int
    neighbours: int
    """A cell that was never fished takes the mean of this many nearest cells that were."""
    distance_power: float
    """Each of them weighs 1 / distance ** power (Shepard's inverse distance weighting)."""


BASELINE_SETTINGS = BaselineSettings(climatology_months=180, neighbours=4, distance_power=2.0)
CONSTANT_MONTHS = 60


class _Baseline:
    """It learns nothing, so its state is only its settings."""

    def __init__(self, seed: int = 0) -> None:
        self.settings = BASELINE_SETTINGS

    def fit(self, history: History) -> None:
        pass

    def state(self) -> State:
        return {"settings": dataclass_to_array(self.settings)}

    def restore(self, state: State) -> None:
        self.settings = dataclass_from_array(BaselineSettings, state["settings"])

    def _own_or_nearby(
        self, history: History, targets: pl.DataFrame, cells: Integers, cpue: Floats
    ) -> Floats:
        """For each target, the `cpue` of its cell, or that of its neighbours among `cells`."""
        target_cells = targets["cell"].to_numpy()
        own_index = find(target_cells, cells)
        predicted = cpue[own_index]
        is_unfished = own_index < 0
        if is_unfished.any():
            tree = KDTree(cell_positions(cells, history.grid))
            ranks = range(1, min(self.settings.neighbours, len(cells)) + 1)
            unfished = cell_positions(target_cells[is_unfished], history.grid)
            distances, nearest = tree.query(unfished, ranks)
            weights = distances**-self.settings.distance_power
            predicted[is_unfished] = np.average(cpue[nearest], axis=1, weights=weights)
        return predicted


class Climatology(_Baseline):
    """The cell's catch over its effort in that calendar month, over the last 15 years of fishing.

    A cell never fished in that month takes its rate over all months, and one never fished takes
    its neighbours'.
    """

    def predict(self, history: History, targets: pl.DataFrame) -> Floats:
        window_months = self.settings.climatology_months
        rows = history.until_last_fishing().recent(window_months)
        cells, cpue = _pooled_cpue(rows, rows["cell"].to_numpy())
        for_any_month = self._own_or_nearby(history, targets, cells, cpue)
        for_that_month = usual_for_month(history, targets, window_months)
        return np.where(np.isnan(for_that_month), for_any_month, for_that_month)


class LastValue(_Baseline):
    """The CPUE of the last month in which the cell was fished, or its neighbours' if none."""

    def predict(self, history: History, targets: pl.DataFrame) -> Floats:
        latest = history.catch.unique("cell", keep="last", maintain_order=True)
        cells = latest["cell"].to_numpy()
        return self._own_or_nearby(history, targets, cells, latest["cpue"].to_numpy())


class Constant:
    """One number for every cell and month: the mean CPUE of the last five years' cell-months."""

    def __init__(self, seed: int = 0) -> None:
        self.window_months = CONSTANT_MONTHS

    def fit(self, history: History) -> None:
        pass

    def predict(self, history: History, targets: pl.DataFrame) -> Floats:
        rows = history.until_last_fishing().recent(self.window_months)
        return np.full(len(targets), rows["cpue"].mean())

    def state(self) -> State:
        return {"window_months": np.array(self.window_months)}

    def restore(self, state: State) -> None:
        self.window_months = state["window_months"].item()


def usual_for_month(history: History, targets: pl.DataFrame, window_months: int) -> Floats:
    """Climatology where the cell has been fished in that calendar month, and NaN elsewhere."""
    rows = history.until_last_fishing().recent(window_months)
    seasons, cpue = _pooled_cpue(rows, cell_season_key(*cells_and_months(rows)))
    index = find(cell_season_key(*cells_and_months(targets)), seasons)
    return np.where(index >= 0, cpue[index], np.nan)


def _pooled_cpue(rows: pl.DataFrame, keys: Integers) -> tuple[Integers, Floats]:
    """The distinct keys, and the summed catch over the summed effort of each one's rows."""
    distinct, group = np.unique(keys, return_inverse=True)
    effort = rows["effort"].to_numpy()
    catch = rows["cpue"].to_numpy() * effort
    return distinct, np.bincount(group, catch) / np.bincount(group, effort)
