"""How a model that was stored in format 2 uses the maps. Newer ones use `resemblance.py`.

With z the root of the fleet's relative CPUE, and x that of each map in the same cell and month:

    z = mean + sum(b x) + a Gaussian process + noise,      b >= 0

This is universal kriging, with a Gaussian prior on b.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from fishgrounds.forecast.auto.channels import Channels
from fishgrounds.forecast.auto.kernels import Kernel
from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import Floats


@dataclass(frozen=True)
class RegressionSettings:
    prior_total_weight: float
    prior_share_of_first_map: float
    """Of that total, what the map of the fish has before the rest is shared among all maps."""
    prior_precision: float
    least_deviation: float


class MapRegression:
    """The equation at the top of this file, solved for some reports.

    With L L' the covariance of the reports, multiplying by inverse(L) makes them independent, so
    that b follows from non-negative least squares.
    """

    def __init__(
        self,
        settings: RegressionSettings,
        kernel: Kernel,
        channels: Channels,
        own: History,
        maps: Floats,
    ) -> None:
        self.kernel = kernel
        self.own = own
        self.channels = channels
        effort = own.catch["effort"].to_numpy()
        weights = np.minimum(effort, self.channels.median_effort)

        self.map_means = np.average(maps, axis=0, weights=weights)
        self.root_map_means = np.average(self._root(maps / self.map_means), axis=0, weights=weights)
        root = self._root(self.channels.relative_cpue(own.catch["cpue"].to_numpy()))
        self.mean = np.average(root, weights=weights)
        variance = np.average((root - self.mean) ** 2, weights=weights)
        self.deviation = np.sqrt(variance) + settings.least_deviation

        noise = kernel.report_variance(effort / self.channels.median_effort)
        self.factor = np.linalg.cholesky(
            kernel.between_rows(own.catch, own.catch, own.grid) + np.diag(noise)
        )
        terms = self._whitened(self._terms(maps) / self.deviation)
        outcomes = self._whitened((root - self.mean) / self.deviation)
        self.map_weights = _fit_map_weights(terms, outcomes, settings)
        self.residuals = outcomes - terms @ self.map_weights

    def cpue(self, targets: pl.DataFrame, maps: Floats) -> Floats:
        """E[root ** 2] = E[root] ** 2 + Var[root], for a report of the median effort."""
        kernel = self.kernel
        with_reports = self._whitened(kernel.between_rows(self.own.catch, targets, self.own.grid))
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

    def _whitened(self, values: Floats) -> Floats:
        return solve_triangular(self.factor, values, lower=True)


def _fit_map_weights(terms: Floats, outcomes: Floats, settings: RegressionSettings) -> Floats:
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
