"""The second stage: a ridge regression and boosted trees that learn where the first stage errs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xgboost

from fishgrounds.forecast.keys import Floats

_RIDGE_PENALTY = 1.0
_RIDGE_PRIOR_ROWS = 2000  # with far fewer examples than this, the regression changes little
_TREES = 60
_TREE_SETTINGS = {
    "objective": "reg:tweedie",
    "tweedie_variance_power": 1.2,
    "eta": 0.05,
    "max_depth": 6,
    "min_child_weight": 300,
    "subsample": 0.5,
    "colsample_bytree": 0.3,
    "max_bin": 32,
    "nthread": 1,  # sums in another order would give other trees
}
_TREE_SHARE = 0.4


@dataclass(frozen=True)
class Correction:
    """Both learners start from the first stage's forecast and scale it. The first feature is the lead."""

    centre: Floats
    spread: Floats
    coefficients: Floats
    trees: xgboost.Booster

    @classmethod
    def fit(
        cls, features: Floats, forecast: Floats, cpue: Floats, weights: Floats, seed: int
    ) -> Self:
        known = np.ma.masked_invalid(features.astype(float))
        centre, spread = known.mean(axis=0).filled(0), np.maximum(known.std(axis=0).filled(1), 1e-3)
        design = _design(features, centre, spread)
        importance = (
            weights * forecast**2
        )  # so that it is the squared error of CPUE itself that is least
        weighted = design.T * (importance / importance.sum())
        penalty = (_RIDGE_PENALTY + _RIDGE_PRIOR_ROWS / len(cpue)) * np.eye(design.shape[1])
        coefficients = np.linalg.solve(
            weighted @ design + penalty, weighted @ (cpue / forecast - 1)
        )
        examples = xgboost.DMatrix(
            features, cpue, weight=weights / weights.mean(), base_margin=np.log(forecast), nthread=1
        )
        return cls(
            centre,
            spread,
            coefficients,
            xgboost.train({**_TREE_SETTINGS, "seed": seed}, examples, _TREES),
        )

    def apply(self, features: Floats, forecast: Floats) -> Floats:
        linear = forecast * np.clip(
            1 + _design(features, self.centre, self.spread) @ self.coefficients, 0.1, 3
        )
        boosted = self.trees.inplace_predict(features, base_margin=np.log(forecast))
        return (1 - _TREE_SHARE) * linear + _TREE_SHARE * boosted


def _design(features: Floats, centre: Floats, spread: Floats) -> Floats:
    """Every effect may differ between short leads and long ones."""
    scaled = np.column_stack(
        [np.ones(len(features)), np.nan_to_num((features - centre) / spread).clip(-4, 4)]
    )
    return np.hstack([scaled, scaled * 1.5 * (1 / features[:, :1] - 0.4)])
