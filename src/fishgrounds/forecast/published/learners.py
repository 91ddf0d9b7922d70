"""Regressions from scaled inputs to a scaled CPUE. Each keeps what it learnt as plain arrays."""

from dataclasses import asdict, dataclass
from typing import Any, Protocol, Self

import numpy as np

from fishgrounds.forecast.keys import Floats, Integers
from fishgrounds.forecast.published.networks import Architecture
from fishgrounds.forecast.published.training import Batching, Inputs, Samples, apply, train
from fishgrounds.forecast.state import (
    State,
    dataclass_from_array,
    dataclass_to_array,
    nested,
    unnested,
)

# Inputs have single precision, so a direction that is weaker than this share of the strongest is
# rounding error: one input that repeats others.
_LEAST_SINGULAR_VALUE = 1e-6


class Learner(Protocol):
    def fit(self, samples: Samples, seed: int, validation: Samples | None = None) -> None:
        """`validation` may be scored along the way, and never changes what is learnt."""

    def predict(self, inputs: Inputs) -> Floats: ...

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


class Linear:
    """Ordinary least squares."""

    def fit(self, samples: Samples, seed: int, validation: Samples | None = None) -> None:
        terms = _with_constant(samples.inputs)
        self.coefficients, *_ = np.linalg.lstsq(terms, samples.cpue, rcond=_LEAST_SINGULAR_VALUE)

    def predict(self, inputs: Inputs) -> Floats:
        return _with_constant(inputs) @ self.coefficients

    def state(self) -> State:
        return {"coefficients": self.coefficients}

    def restore(self, state: State) -> None:
        self.coefficients = state["coefficients"]


@dataclass(frozen=True, eq=False)
class _Nodes:
    """The nodes of all of a forest's trees, in one numbering."""

    roots: Integers
    children: Integers
    """By node: the left and the right one. Children have higher numbers, and a leaf is its own."""
    column: Integers
    threshold: Floats
    value: Floats

    def __post_init__(self) -> None:
        if (self.children < np.arange(len(self.children))[:, None]).any():
            raise ValueError("a tree leads back to an earlier node")

    @classmethod
    def of(cls, trees: list[Any]) -> Self:
        """From scikit-learn's trees, where a leaf's children and column are negative."""
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        children = []
        for root, tree in zip(roots, trees, strict=True):
            within_tree = np.column_stack([tree.children_left, tree.children_right])
            itself = np.arange(tree.node_count)[:, None]
            children.append(root + np.where(within_tree < 0, itself, within_tree))
        return cls(
            roots=roots,
            children=np.vstack(children),
            column=np.concatenate([tree.feature for tree in trees]).clip(0),
            threshold=np.concatenate([tree.threshold for tree in trees]),
            value=np.concatenate([tree.value.ravel() for tree in trees]),
        )

    def leaves(self, values: Floats) -> Integers:
        """By row and tree, the leaf in which the row ends."""
        current = np.tile(self.roots, (len(values), 1))
        while True:
            tested = np.take_along_axis(values, self.column[current], axis=1)
            goes_right = tested > self.threshold[current]
            following = self.children[current, goes_right.astype(int)]
            if np.array_equal(following, current):
                return current
            current = following


class Forest:
    """scikit-learn's random forest. That can only be pickled, so its nodes are copied to arrays."""

    TREES = 100
    DEPTH = 10

    def fit(self, samples: Samples, seed: int, validation: Samples | None = None) -> None:
        from sklearn.ensemble import RandomForestRegressor

        (values,) = samples.inputs
        forest = RandomForestRegressor(
            self.TREES, max_depth=self.DEPTH, random_state=seed, n_jobs=-1
        )
        forest.fit(values, samples.cpue)
        self.nodes = _Nodes.of([estimator.tree_ for estimator in forest.estimators_])

    def predict(self, inputs: Inputs) -> Floats:
        (values,) = inputs
        return self.nodes.value[self.nodes.leaves(values)].mean(axis=1)

    def state(self) -> State:
        return asdict(self.nodes)

    def restore(self, state: State) -> None:
        self.nodes = _Nodes(**state)


class Neural:
    """A network of the given architecture. A restored one has the architecture of its file."""

    def __init__(self, architecture: Architecture, batching: Batching) -> None:
        self.architecture = architecture
        self.batching = batching

    def fit(self, samples: Samples, seed: int, validation: Samples | None = None) -> None:
        for_weights, for_batches = np.random.default_rng(seed).spawn(2)
        self.channels = [block.shape[-1] for block in samples.inputs]
        untrained = self.architecture.build(for_weights, *self.channels)
        untrained = untrained.starting_from(samples.cpue.mean())
        self.network, self.losses = train(
            untrained, samples, self.batching, for_batches, validation
        )

    def predict(self, inputs: Inputs) -> Floats:
        return apply(self.network, inputs)

    def state(self) -> State:
        return {
            "architecture": dataclass_to_array(self.architecture),
            "channels": np.array(self.channels),
            **nested("weights", self.network.named_weights()),
        }

    def restore(self, state: State) -> None:
        self.architecture = dataclass_from_array(Architecture, state["architecture"])
        self.channels = state["channels"].tolist()
        untrained = self.architecture.build(np.random.default_rng(0), *self.channels)
        self.network = untrained.with_weights(unnested("weights", state))


def _with_constant(inputs: Inputs) -> Floats:
    (values,) = inputs
    return np.column_stack([np.ones(len(values)), values])
