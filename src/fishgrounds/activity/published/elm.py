"""The extreme learning machine of Huang, Zhu and Siew (2006)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.steps import Flags

_RIDGE = 1e-6
_LEAST_SPAN = 1e-9


@dataclass(frozen=True)
class Elm:
    """One hidden layer of fixed random weights, and an output layer fitted by least squares."""

    low: Floats
    span: Floats
    """With `low`, scales each feature to the range from -1 to 1."""
    weights: Floats
    """The first row holds the biases."""
    output: Floats

    @classmethod
    def fit(cls, features: Floats, fishing: Flags, units: int, seed: int) -> Self:
        known = np.nan_to_num(features)
        unfitted = cls(
            low=known.min(axis=0),
            span=np.ptp(known, axis=0).astype(float) + _LEAST_SPAN,
            weights=np.random.default_rng(seed).uniform(-1, 1, (features.shape[1] + 1, units)),
            output=np.empty(0),
        )
        hidden = unfitted.hidden(features)
        output = np.linalg.solve(hidden.T @ hidden + _RIDGE * np.eye(units), hidden.T @ fishing)
        return replace(unfitted, output=output.astype(float))

    def hidden(self, features: Floats) -> Floats:
        scaled = np.nan_to_num(2 * (features - self.low) / self.span - 1, nan=-1)
        activation = scaled @ self.weights[1:] + self.weights[0]
        return 0.5 + 0.5 * np.tanh(activation / 2)  # the sigmoid, without overflow

    def inplace_predict(self, features: Floats) -> Floats:
        """Named as in XGBoost, so that either can be a model's learner."""
        return self.hidden(features) @ self.output
