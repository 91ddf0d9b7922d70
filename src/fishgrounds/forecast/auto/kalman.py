"""An exact space-time Gaussian process, taken a month at a time by a Kalman filter.

Its cost is linear in months and cubic in cells; `field.py` keeps the cells few.
"""

import numpy as np
from scipy.linalg import blas, lapack

from fishgrounds.forecast.auto.kernels import Kernel
from fishgrounds.forecast.keys import Floats, Integers


class KalmanFilter:
    """Follows several channels that are observed together. They share one covariance, so extra ones cost little.

    `mean` is by state, place and channel. `explained` is the prior covariance less the posterior, by state and place
    twice over: it only fades between observations, so no process noise need be added.
    """

    def __init__(self, kernel: Kernel, places: Floats, channels: int, month: int) -> None:
        self.kernel, self.places, self.month = kernel, places, month
        self.prior = kernel.covariance(places, places).astype(np.float32)
        shape = self.prior.shape[:2]
        self.mean = np.zeros((*shape, channels), np.float32)
        self.explained = np.zeros(shape * 2, np.float32)

    def observe(self, month: int, seen: Integers, values: Floats, noise: Floats) -> None:
        """Take in a later month's `values`, by row and channel, at the places numbered `seen`."""
        left = self.kernel.persistence(month - self.month).astype(np.float32)
        loadings = self.kernel.loadings(month).astype(np.float32)
        states, places, _ = self.mean.shape
        self.month = month
        self.mean *= left[:, None, None]
        self.explained.reshape(states, places, -1)[...] *= np.outer(left, left.repeat(places))[
            :, None
        ]

        with_state = (loadings[:, None, None] * self.prior[:, seen]).transpose(1, 0, 2)
        with_state = with_state - np.tensordot(loadings, self.explained[:, seen], 1)
        among_seen = loadings @ with_state[:, :, seen] + np.diag(noise).astype(np.float32)
        whiten, _ = lapack.strtri(np.linalg.cholesky(among_seen), lower=True)
        gain = whiten @ with_state.reshape(len(seen), -1)
        surprise = values.astype(np.float32) - np.tensordot(loadings, self.mean[:, seen], 1)
        self.mean += (gain.T @ (whiten @ surprise)).reshape(self.mean.shape)
        square = self.explained.reshape(states * places, -1)
        blas.sgemm(
            1, gain.T, gain.T, beta=1, c=square.T, trans_b=True, overwrite_c=True
        )  # += gain.T @ gain, in place

    def at_own(self, numbers: Integers) -> tuple[Floats, Floats]:
        """By place: the mean (state, channel) and the explained covariance (state, state)."""
        return self.mean[:, numbers].transpose(1, 0, 2), self.explained[:, numbers, :, numbers]

    def at_new(self, places: Floats) -> tuple[Floats, Floats]:
        """The same for places that the filter does not follow."""
        weights = self._kriging_weights(places)
        explained = np.einsum("snto,tno->nst", self._spread(weights, self.explained), weights)
        return self._spread(weights, self.mean).transpose(1, 0, 2), explained

    def follow(self, places: Floats) -> None:
        """Add places. Having never been observed, they are known exactly as well as their neighbours tell."""
        states, followed, _ = self.mean.shape
        kept = np.broadcast_to(np.eye(followed, dtype=np.float32), (states, followed, followed))
        weights = np.concatenate([kept, self._kriging_weights(places)], axis=1)
        self.mean = self._spread(weights, self.mean)
        self.explained = self._spread(
            weights, self._spread(weights, self.explained).transpose(2, 3, 0, 1)
        )
        self.places = np.r_[self.places, places]
        self.prior = self.kernel.covariance(self.places, self.places).astype(np.float32)

    def _kriging_weights(self, places: Floats) -> Floats:
        """By state, new place and followed place."""
        weights = np.linalg.solve(
            self.prior.astype(float), self.kernel.covariance(self.places, places)
        )
        return weights.transpose(0, 2, 1).astype(np.float32)

    @staticmethod
    def _spread(weights: Floats, values: Floats) -> Floats:
        return (weights @ values.reshape(*values.shape[:2], -1)).reshape(
            *weights.shape[:2], *values.shape[2:]
        )
