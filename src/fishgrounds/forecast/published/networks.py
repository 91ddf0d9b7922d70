"""The studies' networks. Each takes a batch of scaled inputs and gives a scaled CPUE for each row."""

import math
from typing import ClassVar, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.nn import relu, sigmoid
from numpy.random import Generator

from fishgrounds.forecast.published.layers import Attention, Convolution, Dense, Gru, max_pool

UNITS = 6


class Network(eqx.Module):
    """Built from a generator and the number of channels in each of its inputs."""

    dropout_units: ClassVar[int] = 0

    def __call__(self, inputs: tuple[Array, ...], dropout: Array | float = 1.0) -> Array:
        """In training, `dropout` holds a factor for each row and each of the `dropout_units`."""
        raise NotImplementedError

    def starting_from(self, mean: float) -> Self:
        """The network to begin training with, given the mean answer."""
        return self


class Backpropagation(Network):
    """One tanh layer, three quarters as wide as the input: 23-17-1 on the study's inputs."""

    hidden: Dense
    output: Dense

    def __init__(self, random: Generator, channels: int) -> None:
        width = math.floor(0.75 * channels + 0.5)
        self.hidden, self.output = Dense(channels, width, random), Dense(width, 1, random)

    def __call__(self, inputs: tuple[Array, ...], dropout: Array | float = 1.0) -> Array:
        return self.output(jnp.tanh(self.hidden(inputs[0])))[:, 0]

    def starting_from(self, mean: float) -> Self:
        """Nothing bounds the output, and a short record has too few batches to bring a random one back."""
        flat = np.zeros_like(self.output.weights), np.full(1, mean, np.float32)
        return eqx.tree_at(
            lambda network: (network.output.weights, network.output.bias),
            self,
            jax.device_put(flat),
        )


class FeatureCnn(Network):
    """The front of CNN-XGBoost. The variables are the channels, so a 1x1 convolution is a dense layer over them."""

    dropout_units: ClassVar[int] = 32
    layers: tuple[Dense, ...]
    output: Dense

    def __init__(self, random: Generator, channels: int) -> None:
        self.layers = Dense(channels, 64, random), Dense(64, 32, random), Dense(32, 32, random)
        self.output = Dense(32, 1, random)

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

    def __init__(self, channels: int, random: Generator) -> None:
        self.first, self.second = Convolution(channels, 64, random), Convolution(64, 32, random)
        self.dense = Dense(32, UNITS, random)

    def __call__(self, patches: Array) -> Array:
        pooled = relu(
            max_pool(self.first(patches.swapaxes(0, 1)), 4)
        )  # as with ReLU first, on a quarter of the values
        return self.dense(relu(self.second(pooled)))


class Head(eqx.Module):
    """A GRU, its last state or attention over all of them, a dense layer, dropout and a sigmoid."""

    gru: Gru
    attention: Attention | None
    dense: Dense
    output: Dense

    def __init__(self, channels: int, random: Generator, attends: bool) -> None:
        self.gru = Gru(channels, UNITS, random)
        self.dense, self.output = Dense(UNITS, UNITS, random), Dense(UNITS, 1, random)
        self.attention = (
            Attention(UNITS, random) if attends else None
        )  # drawn last, so that the rest starts alike

    def __call__(self, sequence: Array, dropout: Array | float) -> Array:
        states = self.gru(sequence)
        summary = states[-1] if self.attention is None else self.attention(states)
        return sigmoid(self.output(self.dense(summary) * dropout))[:, 0]


class PlainGru(Network):
    """A cell's means as a sequence of one step."""

    dropout_units: ClassVar[int] = UNITS
    head: Head

    def __init__(self, random: Generator, channels: int) -> None:
        self.head = Head(channels, random, attends=False)

    def __call__(self, inputs: tuple[Array, ...], dropout: Array | float = 1.0) -> Array:
        return self.head(inputs[0][None], dropout)


class CnnGru(Network):
    """The GRU runs over the cell's squares, not over time."""

    dropout_units: ClassVar[int] = UNITS
    encoder: PatchEncoder
    head: Head

    def __init__(self, random: Generator, channels: int, *, attends: bool) -> None:
        self.encoder, self.head = PatchEncoder(channels, random), Head(UNITS, random, attends)

    def __call__(self, inputs: tuple[Array, ...], dropout: Array | float = 1.0) -> Array:
        return self.head(self.encoder(inputs[0]), dropout)


class CnnGruOverMonths(Network):
    """Our variant. The GRU runs over the cell's past months, and is shown the encoded patch at each one."""

    dropout_units: ClassVar[int] = UNITS
    encoder: PatchEncoder
    head: Head

    def __init__(self, random: Generator, channels: int, past_channels: int) -> None:
        self.encoder, self.head = (
            PatchEncoder(channels, random),
            Head(UNITS + past_channels, random, attends=True),
        )

    def __call__(self, inputs: tuple[Array, ...], dropout: Array | float = 1.0) -> Array:
        patches, past = inputs
        patch = jnp.broadcast_to(
            self.encoder(patches).mean(axis=0), (past.shape[1], len(past), UNITS)
        )
        return self.head(jnp.concatenate([patch, past.swapaxes(0, 1)], axis=-1), dropout)
