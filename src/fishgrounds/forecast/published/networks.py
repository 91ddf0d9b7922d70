"""The studies' networks. Each takes a batch of scaled inputs and gives each row a scaled CPUE."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.nn import relu, sigmoid
from numpy.random import Generator

from fishgrounds.forecast.published.layers import Attention, Convolution, Dense, Gru, max_pool
from fishgrounds.forecast.state import State


@dataclass(frozen=True)
class Architecture:
    """A network's kind and sizes. Those of the layers that it lacks are left out."""

    kind: Literal["backpropagation", "feature-cnn", "gru", "cnn-gru", "cnn-gru-over-months"]
    hidden_units_per_input: float = 0.0
    filters: tuple[int, ...] = ()
    """Of each convolution."""
    pool_width: int = 0
    gru_units: int = 0
    has_attention: bool = False

    def build(self, random: Generator, *channels: int) -> "Network":
        """An untrained network, given the number of channels in each of its inputs."""
        return _NETWORKS[self.kind](self, random, *channels)


BACKPROPAGATION = Architecture("backpropagation", hidden_units_per_input=0.75)
"""23-17-1 on the study's inputs."""
FEATURE_CNN = Architecture("feature-cnn", filters=(64, 32, 32))
GRU = Architecture("gru", gru_units=6)
CNN_GRU = Architecture("cnn-gru", filters=(64, 32), pool_width=4, gru_units=6)
CNN_GRU_ATTENTION = replace(CNN_GRU, has_attention=True)
CNN_GRU_OVER_MONTHS = replace(CNN_GRU_ATTENTION, kind="cnn-gru-over-months")


class Network(eqx.Module):
    def __call__(self, inputs: tuple[Array, ...], dropout: Array | float = 1.0) -> Array:
        """In training, `dropout` holds a factor for each row and each of the `dropout_units`."""
        raise NotImplementedError

    @property
    def dropout_units(self) -> int:
        return 0

    def starting_from(self, mean_cpue: float) -> Self:
        """The network to begin training with, given the mean scaled CPUE."""
        return self

    def named_weights(self) -> State:
        """Each array by its path through the layers, such as `head.output.bias`."""
        leaves = jax.tree.leaves_with_path(self)
        return {_weight_name(path): np.asarray(leaf) for path, leaf in leaves}

    def with_weights(self, weights: State) -> Self:
        """The reverse of `named_weights`. The names and shapes must be this network's own."""
        if _shapes(weights) != _shapes(self.named_weights()):
            raise ValueError("the weights do not fit the architecture")
        network = jax.tree.map_with_path(lambda path, _: weights[_weight_name(path)], self)
        return jax.device_put(network)


class Backpropagation(Network):
    """One hidden layer of tanh units."""

    hidden: Dense
    output: Dense

    def __init__(self, architecture: Architecture, random: Generator, channels: int) -> None:
        width = math.floor(architecture.hidden_units_per_input * channels + 0.5)
        self.hidden = Dense(channels, width, random)
        self.output = Dense(width, 1, random)

    def __call__(self, inputs: tuple[Array, ...], dropout: Array | float = 1.0) -> Array:
        (values,) = inputs
        hidden = jnp.tanh(self.hidden(values))
        return self.output(hidden)[:, 0]

    def starting_from(self, mean_cpue: float) -> Self:
        """Nothing bounds the output, and a short record has too few batches to bring a random
        start back. So it starts as the constant mean."""
        constant_output = {
            "output.weights": np.zeros_like(self.output.weights),
            "output.bias": np.full(1, mean_cpue, np.float32),
        }
        return self.with_weights({**self.named_weights(), **constant_output})


class FeatureCnn(Network):
    """The front of CNN-XGBoost.

    The variables are the channels, so each 1x1 convolution is a dense layer over them.
    """

    layers: tuple[Dense, ...]
    output: Dense

    def __init__(self, architecture: Architecture, random: Generator, channels: int) -> None:
        widths = (channels, *architecture.filters)
        self.layers = tuple(Dense(before, after, random) for before, after in pairwise(widths))
        self.output = Dense(widths[-1], 1, random)

    @property
    def dropout_units(self) -> int:
        return len(self.output.weights)

    def features(self, inputs: tuple[Array, ...]) -> Array:
        (values,) = inputs
        for layer in self.layers:
            values = relu(layer(values))
        return values

    def __call__(self, inputs: tuple[Array, ...], dropout: Array | float = 1.0) -> Array:
        return self.output(self.features(inputs) * dropout)[:, 0]


class PatchEncoder(eqx.Module):
    """From a cell's 25 squares (row, square, channel) to 6 steps (step, row, unit)."""

    first: Convolution
    second: Convolution
    dense: Dense
    pool_width: int = eqx.field(static=True)

    def __init__(self, architecture: Architecture, random: Generator, channels: int) -> None:
        first_filters, second_filters = architecture.filters
        self.first = Convolution(channels, first_filters, random)
        self.second = Convolution(first_filters, second_filters, random)
        self.dense = Dense(second_filters, architecture.gru_units, random)
        self.pool_width = architecture.pool_width

    def __call__(self, patches: Array) -> Array:
        convolved = self.first(patches.swapaxes(0, 1))
        # The same result as with ReLU before the pooling, from fewer values
        pooled = relu(max_pool(convolved, self.pool_width))
        return self.dense(relu(self.second(pooled)))


class Head(eqx.Module):
    """A GRU, its last state or attention over all of them, a dense layer, dropout and a sigmoid."""

    gru: Gru
    attention: Attention | None
    dense: Dense
    output: Dense

    def __init__(self, architecture: Architecture, random: Generator, channels: int) -> None:
        units = architecture.gru_units
        self.gru = Gru(channels, units, random)
        self.dense = Dense(units, units, random)
        self.output = Dense(units, 1, random)
        # Drawn last, so that the other layers start alike with and without it
        self.attention = Attention(units, random) if architecture.has_attention else None

    def __call__(self, sequence: Array, dropout: Array | float) -> Array:
        states = self.gru(sequence)
        summary = states[-1] if self.attention is None else self.attention(states)
        hidden = self.dense(summary) * dropout
        return sigmoid(self.output(hidden))[:, 0]


class _Recurrent(Network):
    """A network that ends in a `Head`."""

    head: eqx.AbstractVar[Head]

    @property
    def dropout_units(self) -> int:
        return len(self.head.output.weights)


class PlainGru(_Recurrent):
    """A cell's means as a sequence of one step."""

    head: Head

    def __init__(self, architecture: Architecture, random: Generator, channels: int) -> None:
        self.head = Head(architecture, random, channels)

    def __call__(self, inputs: tuple[Array, ...], dropout: Array | float = 1.0) -> Array:
        (means,) = inputs
        return self.head(means[None], dropout)


class CnnGru(_Recurrent):
    """The GRU runs over the cell's squares, not over time."""

    encoder: PatchEncoder
    head: Head

    def __init__(self, architecture: Architecture, random: Generator, channels: int) -> None:
        self.encoder = PatchEncoder(architecture, random, channels)
        self.head = Head(architecture, random, architecture.gru_units)

    def __call__(self, inputs: tuple[Array, ...], dropout: Array | float = 1.0) -> Array:
        (patches,) = inputs
        return self.head(self.encoder(patches), dropout)


class CnnGruOverMonths(_Recurrent):
    """Our variant. The GRU runs over the cell's past months, with the encoded patch at each one."""

    encoder: PatchEncoder
    head: Head

    def __init__(
        self, architecture: Architecture, random: Generator, channels: int, past_channels: int
    ) -> None:
        self.encoder = PatchEncoder(architecture, random, channels)
        self.head = Head(architecture, random, architecture.gru_units + past_channels)

    def __call__(self, inputs: tuple[Array, ...], dropout: Array | float = 1.0) -> Array:
        patches, past = inputs
        encoded = self.encoder(patches).mean(axis=0)
        month_count = past.shape[1]
        at_each_month = jnp.broadcast_to(encoded, (month_count, *encoded.shape))
        sequence = jnp.concatenate([at_each_month, past.swapaxes(0, 1)], axis=-1)
        return self.head(sequence, dropout)


_NETWORKS = {
    "backpropagation": Backpropagation,
    "feature-cnn": FeatureCnn,
    "gru": PlainGru,
    "cnn-gru": CnnGru,
    "cnn-gru-over-months": CnnGruOverMonths,
}


def _weight_name(path: jax.tree_util.KeyPath) -> str:
    return jax.tree_util.keystr(path, simple=True, separator=".")


def _shapes(weights: State) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in weights.items()}
