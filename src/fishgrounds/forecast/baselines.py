"""The two forecasts that need no model. Any other must beat them to be worth using."""

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import Floats, Integers, cell_places, find
from fishgrounds.forecast.model import State

CLIMATOLOGY_MONTHS = 180
_NEIGHBOURS = 4


class _NothingToFit:
    def __init__(self, seed: int = 0) -> None:
        pass

    def fit(self, history: History) -> None:
        pass

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        pass


class Climatology(_NothingToFit):
    """The cell's catch over its effort in that calendar month, over the last 15 years of fishing.

    A cell never fished in that month takes its rate over all months, and one never fished takes its neighbours'.
    """

    def predict(self, history: History, targets: pl.DataFrame) -> Floats:
        rows, usual = (
            history.until_last_fishing().recent(CLIMATOLOGY_MONTHS),
            usual_for_month(history, targets),
        )
        return np.where(
            np.isnan(usual),
            _own_or_nearby(history, targets, *_pooled(rows, rows["cell"].to_numpy())),
            usual,
        )


class LastValue(_NothingToFit):
    """The CPUE of the last month in which the cell was fished, or its neighbours' if it never was."""

    def predict(self, history: History, targets: pl.DataFrame) -> Floats:
        latest = history.catch.unique("cell", keep="last", maintain_order=True)
        return _own_or_nearby(
            history, targets, latest["cell"].to_numpy(), latest["cpue"].to_numpy()
        )


def usual_for_month(history: History, targets: pl.DataFrame) -> Floats:
    """Climatology where the cell has been fished in that calendar month, and NaN elsewhere."""
    rows = history.until_last_fishing().recent(CLIMATOLOGY_MONTHS)
    seasons, cpue = _pooled(rows, _cell_season(rows))
    season = find(_cell_season(targets), seasons)
    return np.where(season >= 0, cpue[season], np.nan)


def _cell_season(rows: pl.DataFrame) -> Integers:
    return rows["cell"].to_numpy() * 12 + rows["month_number"].to_numpy() % 12


def _pooled(rows: pl.DataFrame, keys: Integers) -> tuple[Integers, Floats]:
    groups, group = np.unique(keys, return_inverse=True)
    effort = rows["effort"].to_numpy()
    return groups, np.bincount(group, rows["cpue"].to_numpy() * effort) / np.bincount(group, effort)


def _own_or_nearby(
    history: History, targets: pl.DataFrame, cells: Integers, values: Floats
) -> Floats:
    wanted = targets["cell"].to_numpy()
    own = find(wanted, cells)
    found = values[own]
    if (unfished := own < 0).any():
        ranks = range(1, min(_NEIGHBOURS, len(cells)) + 1)
        tree = KDTree(cell_places(cells, history.grid))
        distance, nearest = tree.query(cell_places(wanted[unfished], history.grid), ranks)
        found[unfished] = np.average(values[nearest], axis=1, weights=distance**-2)
    return found
