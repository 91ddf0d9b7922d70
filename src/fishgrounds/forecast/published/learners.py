"""Regressions from scaled inputs to a scaled CPUE. Each keeps what it learnt as plain arrays."""

from collections.abc import Callable
from typing import Protocol

import jax
import numpy as np

from fishgrounds.forecast.keys import Floats
from fishgrounds.forecast.model import State
from fishgrounds.forecast.published.networks import Network
from fishgrounds.forecast.published.training import Batching, Inputs, Samples, apply, train


class Learner(Protocol):
    def fit(self, samples: Samples, seed: int, validation: Samples | None = None) -> None:
        """`validation` may be watched, and never changes what is learnt."""

    def predict(self, inputs: Inputs) -> Floats: ...

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


class Linear:
    def fit(self, samples: Samples, seed: int, validation: Samples | None = None) -> None:
        # Inputs have single precision, so a weaker direction is rounding error: one input that repeats others.
        self.coefficients = np.linalg.lstsq(
            _with_constant(samples.inputs), samples.answers, rcond=1e-6
        )[0]

    def predict(self, inputs: Inputs) -> Floats:
        return _with_constant(inputs) @ self.coefficients

    def state(self) -> State:
        return {"coefficients": self.coefficients}

    def restore(self, state: State) -> None:
        self.coefficients = state["coefficients"]


class Forest:
    """scikit-learn's random forest. It can be saved only as a pickle, so its nodes are copied into arrays."""

    TREES, DEPTH = 100, 10

    def fit(self, samples: Samples, seed: int, validation: Samples | None = None) -> None:
        from sklearn.ensemble import RandomForestRegressor

        forest = RandomForestRegressor(
            self.TREES, max_depth=self.DEPTH, random_state=seed, n_jobs=-1
        )
        trees = [one.tree_ for one in forest.fit(samples.inputs[0], samples.answers).estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        children = np.vstack(
            [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
        )
        is_leaf, itself = children < 0, np.arange(len(children))[:, None]
        self.nodes: State = {
            "roots": roots,
            "children": np.where(is_leaf, itself, children + roots.repeat(sizes)[:, None]),
            "column": np.concatenate([tree.feature for tree in trees]).clip(0),
            "threshold": np.concatenate([tree.threshold for tree in trees]),
            "value": np.concatenate([tree.value.ravel() for tree in trees]),
        }

    def predict(self, inputs: Inputs) -> Floats:
        nodes, (values,) = self.nodes, inputs
        at = np.tile(nodes["roots"], (len(values), 1))
        for _ in range(self.DEPTH):
            goes_right = (
                np.take_along_axis(values, nodes["column"][at], axis=1) > nodes["threshold"][at]
            )
            at = nodes["children"][at, goes_right.astype(int)]
        return nodes["value"][at].mean(axis=1)

    def state(self) -> State:
        return self.nodes

    def restore(self, state: State) -> None:
        self.nodes = {
            name: state[name] for name in ("roots", "children", "column", "threshold", "value")
        }


class Neural:
    def __init__(self, build: Callable[..., Network], batching: Batching) -> None:
        self.build, self.batching = build, batching

    def fit(self, samples: Samples, seed: int, validation: Samples | None = None) -> None:
        weights, order = np.random.default_rng(seed).spawn(2)
        self.channels = np.array([block.shape[-1] for block in samples.inputs])
        untrained = self.build(weights, *self.channels.tolist()).starting_from(
            samples.answers.mean()
        )
        self.network, self.losses = train(untrained, samples, self.batching, order, validation)

    def predict(self, inputs: Inputs) -> Floats:
        return apply(self.network, inputs)

    def state(self) -> State:
        weights = np.concatenate(
            [np.ravel(leaf) for leaf in jax.device_get(jax.tree.leaves(self.network))]
        )
        return {"channels": self.channels, "weights": weights}

    def restore(self, state: State) -> None:
        self.channels = state["channels"]
        leaves, structure = jax.tree.flatten(
            self.build(np.random.default_rng(0), *self.channels.tolist())
        )
        parts = np.split(state["weights"], np.cumsum([leaf.size for leaf in leaves])[:-1])
        shaped = [part.reshape(leaf.shape) for part, leaf in zip(parts, leaves, strict=True)]
        self.network = jax.device_put(jax.tree.unflatten(structure, shaped))


def _with_constant(inputs: Inputs) -> Floats:
    return np.column_stack([np.ones(len(inputs[0])), inputs[0]])
