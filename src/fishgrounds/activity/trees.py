"""Shallow boosted trees: grown by XGBoost, and evaluated here on many pings at once, which is several times faster."""

import json
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fishgrounds.activity.features import Matrix
from fishgrounds.compiled import kernel

LEAF = -1
_TREES = 100
_GROWTH = {
    "objective": "binary:logistic",
    "base_score": 0.5,
    "max_depth": 4,
    "eta": 0.12,
    "subsample": 0.7,
    "colsample_bynode": 0.25,
    "min_child_weight": 1,
    "lambda": 10,
    "max_bin": 64,
    "nthread": 1,  # the data is small, and one thread gives the same trees on every machine
}
_BLOCK = 256


@dataclass(frozen=True)
class Trees:
    """Nodes of all trees, end to end. A node's children are `left` and `left + 1`, counted from its tree's start."""

    starts: NDArray[np.int64]
    feature: NDArray[np.int64]
    left: NDArray[np.int64]
    value: NDArray[np.float32]
    """A split's threshold or a leaf's log odds."""
    gain: NDArray[np.float32]

    @classmethod
    def grow(cls, features: Matrix, fishing: NDArray[np.bool_], seed: int) -> Self:
        import xgboost

        data = xgboost.DMatrix(features.T, fishing, nthread=1)
        return cls.from_booster(xgboost.train(_GROWTH | {"seed": seed}, data, _TREES))

    @classmethod
    def from_booster(cls, booster: Any) -> Self:
        trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"][
            "trees"
        ]
        fields = ("split_indices", "left_children", "split_conditions", "loss_changes")
        starts = np.cumsum([0] + [len(tree["left_children"]) for tree in trees])
        return cls.from_lists(
            starts, *(np.concatenate([tree[field] for tree in trees]) for field in fields)
        )

    @classmethod
    def from_lists(cls, starts: Any, feature: Any, left: Any, value: Any, gain: Any) -> Self:
        starts, feature, left = (np.array(numbers, np.int64) for numbers in (starts, feature, left))
        return cls(starts, feature, left, np.array(value, np.float32), np.array(gain, np.float32))

    def is_sound(self, features: int) -> bool:
        """The kernel checks no index, so trees from a file are checked here."""
        sizes = np.diff(self.starts)
        if not (len(sizes) and self.starts[0] == 0 and 0 < sizes.min() <= sizes.max() < 1024):
            return False
        if {array.shape for array in (self.feature, self.left, self.value)} != {(self.starts[-1],)}:
            return False
        place = np.arange(self.starts[-1]) - np.repeat(self.starts[:-1], sizes)
        children_fit = (self.left == LEAF) | (
            (self.left > place) & (self.left + 1 < np.repeat(sizes, sizes))
        )
        return bool(
            (
                children_fit
                & (self.feature >= 0)
                & (self.feature < features)
                & np.isfinite(self.value)
            ).all()
        )

    def log_odds(self, features: Matrix) -> NDArray[np.float32]:
        return _sum_trees(
            np.ascontiguousarray(features), self.starts, self.feature, self.left, self.value
        )


@kernel
def _sum_trees(
    features: Matrix,
    starts: NDArray[np.int64],
    feature: NDArray[np.int64],
    left: NDArray[np.int64],
    value: NDArray[np.float32],
) -> NDArray[np.float32]:
    """Work out every node for a block of pings, from the leaves up. With no branch, the loops vectorise."""
    total = np.zeros(features.shape[1], np.float32)
    outputs = np.empty((np.diff(starts).max(), _BLOCK), np.float32)
    for first in range(0, len(total), _BLOCK):
        block = total[first : first + _BLOCK]
        for tree in range(len(starts) - 1):
            for node in range(starts[tree + 1] - 1, starts[tree] - 1, -1):
                output, threshold = outputs[node - starts[tree]], value[node]
                if left[node] == LEAF:
                    for ping in range(_BLOCK):
                        output[ping] = threshold
                else:
                    seen, below, above = (
                        features[feature[node], first:],
                        outputs[left[node]],
                        outputs[left[node] + 1],
                    )
                    for ping in range(len(block)):
                        low, high = below[ping], above[ping]
                        output[ping] = low if seen[ping] < threshold else high
            for ping in range(len(block)):
                block[ping] += outputs[0, ping]
    return total
