"""An exact space-time Gaussian process, taken a month at a time by a Kalman filter.

A kernel that is exponential in time is a state-space model (Sarkka, Solin and Hartikainen, 2013,
"Spatiotemporal learning via infinite-dimensional Bayesian filtering and smoothing"). The filter's
cost is linear in months and cubic in cells; `field.py` keeps the cells few.

With m the mean of all states in all cells, K their prior covariance and P their posterior one, the
filter keeps the explained covariance, E = K - P. That only fades between observations, so no
process noise need be added. With A the states' persistence, H their loadings in the observed cells,
y the observations and R their noise:

    predict:  m = A m                    E = A E A'
    update:   C = H (K - E)              L L' = C H' + R              G = inverse(L) C
              m = m + G' inverse(L) (y - H m)                         E = E + G' G
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack

from fishgrounds.forecast.auto.kernels import Kernel
from fishgrounds.forecast.keys import Floats, Integers


@dataclass(frozen=True, eq=False)
class CellStates:
    """What a filter knows of some cells in its latest month."""

    mean: Floats
    """By cell, state and channel."""
    explained: Floats
    """The covariance within each cell: by cell, state and state."""


class KalmanFilter:
    """Follows several channels that are observed together.

    They share one covariance, so extra ones cost little. `mean` is by state, cell and channel.
    `explained` is by state, cell, state and cell. States are independent in the prior, so `prior`
    is by state, cell and cell.
    """

    def __init__(self, kernel: Kernel, positions: Floats, channel_count: int, month: int) -> None:
        self.kernel = kernel
        self.positions = positions
        self.month = month
        self.prior = kernel.covariance(positions, positions).astype(np.float32)
        states, cells, _ = self.prior.shape
        self.mean = np.zeros((states, cells, channel_count), np.float32)
        self.explained = np.zeros((states, cells, states, cells), np.float32)

    def observe(self, month: int, observed: Integers, values: Floats, noise: Floats) -> None:
        """Take in a later month's `values`, by row and channel, in the cells indexed `observed`."""
        self._predict(month)
        self._update(observed, values.astype(np.float32), noise)

    def states_at(self, indices: Integers) -> CellStates:
        """For cells that the filter follows."""
        mean = self.mean[:, indices].transpose(1, 0, 2)
        return CellStates(mean, self.explained[:, indices, :, indices])

    def kriged_states(self, positions: Floats) -> CellStates:
        """For cells that it does not follow. With W the kriging weights: W m, and W E W'."""
        weights = self._kriging_weights(positions)
        mean = _weighted_sums(weights, self.mean).transpose(1, 0, 2)
        with_followed = _weighted_sums(weights, self.explained)
        # s and t are states, n is a new cell and f a followed one
        explained = np.einsum("sntf,tnf->nst", with_followed, weights)
        return CellStates(mean, explained)

    def add_cells(self, positions: Floats) -> None:
        """Follow more cells. They were never observed, so kriging tells all that is known."""
        states, cells, _ = self.mean.shape
        identity = np.broadcast_to(np.eye(cells, dtype=np.float32), (states, cells, cells))
        weights = np.concatenate([identity, self._kriging_weights(positions)], axis=1)
        self.mean = _weighted_sums(weights, self.mean)
        transposed = _weighted_sums(weights, self.explained).transpose(2, 3, 0, 1)
        self.explained = _weighted_sums(weights, transposed)
        self.positions = np.concatenate([self.positions, positions])
        self.prior = self.kernel.covariance(self.positions, self.positions).astype(np.float32)

    def _predict(self, month: int) -> None:
        states, cells, _ = self.mean.shape
        persistence = self.kernel.persistence(month - self.month).astype(np.float32)
        self.mean *= persistence[:, None, None]
        # One long last axis makes this, the filter's largest product, faster.
        explained_view = self.explained.reshape(states, cells, states * cells)
        explained_view *= np.outer(persistence, persistence.repeat(cells))[:, None]
        self.month = month

    def _update(self, observed: Integers, values: Floats, noise: Floats) -> None:
        states, cells, _ = self.mean.shape
        loadings = self.kernel.loadings(self.month).astype(np.float32)

        # C, by observation, state and cell
        prior_part = (loadings[:, None, None] * self.prior[:, observed]).transpose(1, 0, 2)
        explained_part = np.tensordot(loadings, self.explained[:, observed], axes=1)
        cross_covariance = prior_part - explained_part

        signal_covariance = loadings @ cross_covariance[:, :, observed]
        innovation_covariance = signal_covariance + np.diag(noise).astype(np.float32)
        cholesky_factor = np.linalg.cholesky(innovation_covariance)
        inverse_factor, _ = lapack.strtri(cholesky_factor, lower=True)
        gain = inverse_factor @ cross_covariance.reshape(len(observed), -1)

        innovation = values - np.tensordot(loadings, self.mean[:, observed], axes=1)
        correction = gain.T @ (inverse_factor @ innovation)
        self.mean += correction.reshape(self.mean.shape)

        # E += G' G, in place. BLAS wants column order, which the transposed views have.
        explained_view = self.explained.reshape(states * cells, -1)
        blas.sgemm(1, gain.T, gain.T, beta=1, c=explained_view.T, trans_b=True, overwrite_c=True)

    def _kriging_weights(self, positions: Floats) -> Floats:
        """Simple kriging, W = K(new, followed) inverse(K): by state, new cell and followed cell."""
        cross_covariance = self.kernel.covariance(self.positions, positions)
        weights = np.linalg.solve(self.prior.astype(float), cross_covariance)
        return weights.transpose(0, 2, 1).astype(np.float32)


def _weighted_sums(weights: Floats, values: Floats) -> Floats:
    """Apply each state's kriging weights along the cell axis of `values`, which is the second."""
    states, new_cells, followed_cells = weights.shape
    sums = weights @ values.reshape(states, followed_cells, -1)
    return sums.reshape(states, new_cells, *values.shape[2:])
