"""Shallow boosted trees. XGBoost grows them, and we evaluate them several times faster."""

import json
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fishgrounds.compiled import kernel
from fishgrounds.tracks.steps import Flags, Ints

Matrix = NDArray[np.float32]
"""A row for each feature and a column for each ping."""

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
_BLOCK_PINGS = 256
_MAX_NODES = 1023


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees, end to end."""

    starts: Ints
    """Each tree's first node, and then the number of nodes."""
    feature: Ints
    left: Ints
    """A node's children are `left` and `left + 1`, counted from its tree's start."""
    value: NDArray[np.float32]
    """A split's threshold or a leaf's log odds."""
    gain: NDArray[np.float32]

    @classmethod
    def grow(cls, features: Matrix, fishing: Flags, seed: int) -> Self:
        import xgboost

        examples = xgboost.DMatrix(features.T, fishing, nthread=1)
        return cls.from_booster(xgboost.train(_GROWTH | {"seed": seed}, examples, _TREES))

    @classmethod
    def from_booster(cls, booster: Any) -> Self:
        learner = json.loads(booster.save_raw("json"))["learner"]
        trees = learner["gradient_booster"]["model"]["trees"]

        def joined(field: str) -> np.ndarray:
            return np.concatenate([tree[field] for tree in trees])

        return cls.from_lists(
            starts=np.cumsum([0] + [len(tree["left_children"]) for tree in trees]),
            feature=joined("split_indices"),
            left=joined("left_children"),
            value=joined("split_conditions"),
            gain=joined("loss_changes"),
        )

    @classmethod
    def from_lists(
        cls,
        starts: ArrayLike,
        feature: ArrayLike,
        left: ArrayLike,
        value: ArrayLike,
        gain: ArrayLike,
    ) -> Self:
        return cls(
            starts=np.array(starts, np.int64),
            feature=np.array(feature, np.int64),
            left=np.array(left, np.int64),
            value=np.array(value, np.float32),
            gain=np.array(gain, np.float32),
        )

    def is_sound(self, features: int) -> bool:
        """The kernel checks no index, so trees from a file are checked here."""
        sizes = np.diff(self.starts)
        if not (
            len(sizes) and self.starts[0] == 0 and 0 < sizes.min() <= sizes.max() <= _MAX_NODES
        ):
            return False
        if {array.shape for array in (self.feature, self.left, self.value)} != {(self.starts[-1],)}:
            return False
        place_in_tree = np.arange(self.starts[-1]) - np.repeat(self.starts[:-1], sizes)
        children_follow = (self.left > place_in_tree) & (self.left + 1 < np.repeat(sizes, sizes))
        feature_exists = (self.feature >= 0) & (self.feature < features)
        is_sound = ((self.left == LEAF) | children_follow) & feature_exists
        return bool((is_sound & np.isfinite(self.value)).all())

    def log_odds(self, features: Matrix) -> NDArray[np.float32]:
        features = np.ascontiguousarray(features)
        return _sum_trees(features, self.starts, self.feature, self.left, self.value)


@kernel
def _sum_trees(
    features: Matrix, starts: Ints, feature: Ints, left: Ints, value: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Work out every node for a block of pings, from the leaves up, in loops that vectorise."""
    total = np.zeros(features.shape[1], np.float32)
    outputs = np.empty((np.diff(starts).max(), _BLOCK_PINGS), np.float32)
    for first in range(0, len(total), _BLOCK_PINGS):
        block = total[first : first + _BLOCK_PINGS]
        for tree in range(len(starts) - 1):
            for node in range(starts[tree + 1] - 1, starts[tree] - 1, -1):
                output = outputs[node - starts[tree]]
                threshold = value[node]
                if left[node] == LEAF:
                    for ping in range(_BLOCK_PINGS):
                        output[ping] = threshold
                    continue
                seen = features[feature[node], first:]
                below = outputs[left[node]]
                above = outputs[left[node] + 1]
                for ping in range(len(block)):
                    low = below[ping]  # both are loaded first, so that there is no branch
                    high = above[ping]
                    output[ping] = low if seen[ping] < threshold else high
            for ping in range(len(block)):
                block[ping] += outputs[0, ping]
    return total
