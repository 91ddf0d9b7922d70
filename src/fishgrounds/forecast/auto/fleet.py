"""One fleet's CPUE, from the other fleets' maps and its own recent reports.

With z the root of the fleet's relative CPUE, and x that of each map in the same cell and month:

    z = mean + sum(b x) + a Gaussian process + noise,      b >= 0

The weights b say which fleets this one resembles. The process holds its catchability, the drift in
that, and what it has met lately. This is universal kriging, with a Gaussian prior on b.

For each of the fleet's reports, x is what the maps could have forecast for it: from public catch
that was as old then as it is now, and at least a month old. So b allows for the maps' age, and a
set that is also inside the public table never explains itself.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from fishgrounds.forecast.auto.channels import CHANNEL_SETTINGS, Channels
from fishgrounds.forecast.auto.fleet_maps import FleetMaps, MapSetup
from fishgrounds.forecast.auto.kernels import ONE_FLEET, Kernel, suited_to
from fishgrounds.forecast.history import TRAINING_MONTHS, History, OtherFleets
from fishgrounds.forecast.keys import Floats, cell_positions, cells_and_months
from fishgrounds.forecast.state import dataclass_from_array

_TARGETS_AT_ONCE = 2000


@dataclass(frozen=True)
class FleetSettings:
    window_months: int
    most_reports: int
    """The process is solved exactly, so it takes only the newest reports."""
    prior_total_weight: float
    prior_share_of_first_map: float
    """Of that total, what the map of the fish has before the rest is shared among all maps."""
    prior_precision: float
    least_deviation: float
    largest_share: float
    """Of the final forecast. It is less by the root of the share of reports that were left out."""
    own_model_months: int
    """How far back the reports count in that share."""


FLEET_SETTINGS = FleetSettings(
    window_months=36,
    most_reports=1000,
    prior_total_weight=1.1,
    prior_share_of_first_map=0.3,
    prior_precision=20.0,
    least_deviation=1e-3,
    largest_share=0.8,
    own_model_months=TRAINING_MONTHS,
)


@dataclass(frozen=True)
class FleetSetup:
    settings: FleetSettings
    kernel: Kernel
    channels: Channels
    """Of the fleet's own reports."""
    maps: MapSetup


class FleetModel:
    def __init__(self, setup: FleetSetup) -> None:
        self.setup = setup
        self._follower: _MapFollower | None = None

    @classmethod
    def fit(cls, history: History) -> Self | None:
        """None if no other fleet's catch is known."""
        fleets = history.other_fleets
        if fleets is None or fleets.pooled.catch.is_empty():
            return None
        kernel = suited_to(ONE_FLEET, history)
        channels = Channels.fit(history.until_last_fishing(), CHANNEL_SETTINGS)
        return cls(FleetSetup(FLEET_SETTINGS, kernel, channels, MapSetup.fit(fleets)))

    @classmethod
    def from_array(cls, array: np.ndarray) -> Self:
        return cls(dataclass_from_array(FleetSetup, array))

    def blend(self, own_forecast: Floats, history: History, targets: pl.DataFrame) -> Floats:
        """Average this model's forecast with one from the fleet's own reports alone."""
        fleets = history.other_fleets
        if fleets is None:
            return own_forecast
        settings = self.setup.settings
        fished = history.until_last_fishing()
        reports = fished.recent(settings.window_months).tail(settings.most_reports)
        if self._follower is None or not self._follower.can_update_to(history, fleets, reports):
            self._follower = _MapFollower(self.setup.maps, history)
        maps_at_reports = self._follower.update_to(history, fleets, reports)

        own = History(reports, pl.DataFrame(), history.grid, fished.origin)
        kriging = _Kriging(self.setup, own, maps_at_reports)
        forecast = np.concatenate(
            [
                kriging.cpue(part, self._follower.maps.relative_cpue(*cells_and_months(part)))
                for part in targets.iter_slices(_TARGETS_AT_ONCE)
            ]
        )
        share_of_reports = len(reports) / len(fished.recent(settings.own_model_months))
        share = settings.largest_share * np.sqrt(share_of_reports)
        return share * forecast + (1 - share) * own_forecast


class _MapFollower:
    """Moves the maps on as origins advance, and keeps what they forecast for the fleet's cells."""

    def __init__(self, setup: MapSetup, history: History) -> None:
        self.maps = FleetMaps(setup, history.grid)
        self._at_reports: dict[tuple[int, int], Floats] = {}
        self._fleets: OtherFleets | None = None
        self._origin = history.origin

    def can_update_to(self, history: History, fleets: OtherFleets, reports: pl.DataFrame) -> bool:
        """Whether the history only adds later months, with the same lag between its sources."""
        if self._fleets is None:
            return True
        months_on = history.origin - self._origin
        if months_on < 0 or fleets.pooled.origin - self._fleets.pooled.origin != months_on:
            return False
        earlier_reports = reports.filter(pl.col("month_number") <= self._origin)
        has_every_report = all(key in self._at_reports for key in _keys(earlier_reports))
        earlier_catch = fleets.earlier_by(months_on).by_fleet.catch
        return has_every_report and earlier_catch.equals(self._fleets.by_fleet.catch)

    def update_to(self, history: History, fleets: OtherFleets, reports: pl.DataFrame) -> Floats:
        """Gives the maps' relative CPUE, by report and map."""
        lag_months = max(history.origin - fleets.pooled.origin, 1)
        for same_month in reports.partition_by("month_number"):
            keys = _keys(same_month)
            if keys[0] not in self._at_reports:
                self.maps.update_to(fleets.by_fleet, same_month["month_number"][0] - lag_months)
                values = self.maps.relative_cpue(*cells_and_months(same_month))
                self._at_reports.update(zip(keys, values, strict=True))
        self.maps.update_to(fleets.by_fleet, fleets.pooled.origin)
        self._fleets = fleets
        self._origin = history.origin
        return np.array([self._at_reports[key] for key in _keys(reports)])


class _Kriging:
    """The equation at the top of this file, solved for some reports.

    With L L' the covariance of the reports, multiplying by inverse(L) makes them independent, so
    that b follows from non-negative least squares.
    """

    def __init__(self, setup: FleetSetup, own: History, maps: Floats) -> None:
        self.setup = setup
        self.own = own
        self.channels = setup.channels
        effort = own.catch["effort"].to_numpy()
        weights = np.minimum(effort, self.channels.median_effort)

        self.map_means = np.average(maps, axis=0, weights=weights)
        self.root_map_means = np.average(self._root(maps / self.map_means), axis=0, weights=weights)
        root = self._root(self.channels.relative_cpue(own.catch["cpue"].to_numpy()))
        self.mean = np.average(root, weights=weights)
        variance = np.average((root - self.mean) ** 2, weights=weights)
        self.deviation = np.sqrt(variance) + setup.settings.least_deviation

        noise = setup.kernel.report_variance(effort / self.channels.median_effort)
        self.factor = np.linalg.cholesky(self._covariance(own.catch) + np.diag(noise))
        terms = self._whitened(self._terms(maps) / self.deviation)
        outcomes = self._whitened((root - self.mean) / self.deviation)
        self.map_weights = _fit_map_weights(terms, outcomes, setup.settings)
        self.residuals = outcomes - terms @ self.map_weights

    def cpue(self, targets: pl.DataFrame, maps: Floats) -> Floats:
        """E[root ** 2] = E[root] ** 2 + Var[root], for a report of the median effort."""
        kernel = self.setup.kernel
        with_reports = self._whitened(self._covariance(targets))
        from_maps = self._terms(maps) @ self.map_weights
        root = self.mean + from_maps + self.deviation * (self.residuals @ with_reports)

        unexplained = kernel.variance - (with_reports**2).sum(axis=0)
        scale = self.deviation**2 * np.mean(self.residuals**2)
        variance = scale * (unexplained + kernel.report_variance(np.ones(1)))
        settings = self.channels.settings
        relative_cpue = np.maximum(root, 0) ** 2 + variance - settings.cpue_offset
        return self.channels.mean_cpue * np.maximum(relative_cpue, settings.least_forecast)

    def _root(self, relative_cpue: Floats) -> Floats:
        return np.sqrt(relative_cpue + self.channels.settings.cpue_offset)

    def _terms(self, maps: Floats) -> Floats:
        return self._root(maps / self.map_means) - self.root_map_means

    def _covariance(self, rows: pl.DataFrame) -> Floats:
        """By report and row."""
        own_cells, own_months = cells_and_months(self.own.catch)
        cells, months = cells_and_months(rows)
        own_positions = cell_positions(own_cells, self.own.grid)
        positions = cell_positions(cells, self.own.grid)
        return self.setup.kernel.between_reports(own_positions, own_months, positions, months)

    def _whitened(self, values: Floats) -> Floats:
        return solve_triangular(self.factor, values, lower=True)


def _fit_map_weights(terms: Floats, outcomes: Floats, settings: FleetSettings) -> Floats:
    """The b >= 0 that minimise |terms b - outcomes| ** 2 + precision * |b - prior| ** 2."""
    map_count = terms.shape[1]
    prior_shares = np.full(map_count, (1 - settings.prior_share_of_first_map) / map_count)
    prior_shares[0] += settings.prior_share_of_first_map
    root_precision = np.sqrt(settings.prior_precision)
    weights, _ = nnls(
        np.vstack([terms, root_precision * np.eye(map_count)]),
        np.concatenate([outcomes, root_precision * settings.prior_total_weight * prior_shares]),
    )
    return weights


def _keys(rows: pl.DataFrame) -> list[tuple[int, int]]:
    return rows.select("cell", "month_number").rows()
