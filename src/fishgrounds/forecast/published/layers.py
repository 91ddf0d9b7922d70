"""Layers that work on whole batches, with axes of step, row and channel.

Each is a few matrix products, which XLA runs on a CPU several times faster than its own small convolutions. First
weights are drawn as Keras draws them, but by NumPy, so they need no compiling and are the same on any device.
"""

from functools import reduce

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.random import Generator


class Dense(eqx.Module):
    weights: Array
    bias: Array

    def __init__(self, inputs: int, outputs: int, random: Generator) -> None:
        self.weights, self.bias = _glorot(inputs, outputs, random), _on_device(np.zeros(outputs))

    def __call__(self, values: Array) -> Array:
        rows = values.reshape(-1, values.shape[-1])
        return (rows @ self.weights + self.bias).reshape(*values.shape[:-1], -1)


class Convolution(eqx.Module):
    """Three steps wide, with zeros beyond both ends, so that the sequence keeps its length."""

    window: Dense

    def __init__(self, channels: int, filters: int, random: Generator) -> None:
        self.window = Dense(3 * channels, filters, random)

    def __call__(self, sequence: Array) -> Array:
        padded = jnp.pad(sequence, ((1, 1), (0, 0), (0, 0)))
        return self.window(jnp.concatenate([padded[:-2], sequence, padded[2:]], axis=-1))


def max_pool(sequence: Array, width: int) -> Array:
    """The largest of each `width` steps. Steps left over are dropped, unless there are no others."""
    width = min(width, len(sequence))
    windows = sequence[: len(sequence) // width * width].reshape(-1, width, *sequence.shape[1:])
    return reduce(
        lambda first, second: jnp.where(first >= second, first, second),
        jnp.unstack(windows, axis=1),
    )


class Gru(eqx.Module):
    """The original form, whose reset gate acts before the state's weights."""

    from_input: Dense
    """To the update gate, the reset gate and the candidate, in that order."""
    state_to_gates: Array
    state_to_candidate: Array

    def __init__(self, channels: int, units: int, random: Generator) -> None:
        self.from_input = Dense(channels, 3 * units, random)
        orthogonal = np.linalg.qr(random.standard_normal((3 * units, units)))[0].T
        self.state_to_gates, self.state_to_candidate = map(
            _on_device, np.hsplit(orthogonal, [2 * units])
        )

    def __call__(self, sequence: Array) -> Array:
        """The state after each step."""
        units = len(self.state_to_candidate)

        def step(state: Array, driven: Array) -> tuple[Array, Array]:
            update, reset = jnp.split(
                jax.nn.sigmoid(driven[:, : 2 * units] + state @ self.state_to_gates), 2, axis=1
            )
            candidate = jnp.tanh(driven[:, 2 * units :] + (reset * state) @ self.state_to_candidate)
            state = (1 - update) * state + update * candidate
            return state, state

        return jax.lax.scan(step, jnp.zeros((sequence.shape[1], units)), self.from_input(sequence))[
            1
        ]


class Attention(eqx.Module):
    """A mean of the steps, weighed by the softmax of how well each one matches a learnt context."""

    key: Dense
    context: Array

    def __init__(self, units: int, random: Generator) -> None:
        self.key, self.context = Dense(units, units, random), _glorot(units, 1, random)

    def __call__(self, states: Array) -> Array:
        weights = jax.nn.softmax(jnp.tanh(self.key(states)) @ self.context, axis=0)
        return (weights * states).sum(axis=0)


def _glorot(inputs: int, outputs: int, random: Generator) -> Array:
    return _on_device(random.uniform(-1, 1, (inputs, outputs)) * np.sqrt(6 / (inputs + outputs)))


def _on_device(values: np.ndarray) -> Array:
    return jax.device_put(values.astype(np.float32))
