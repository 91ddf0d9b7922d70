"""Layers that work on whole batches, with axes of step, row and channel.

Each is a few matrix products, which XLA runs on a CPU several times faster than its own small
convolutions. First weights are drawn as Keras draws them, but by NumPy, so they need no compiling
and are the same on any device. Model files know each weight by the names of these fields.
"""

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
        self.weights = _glorot_uniform(inputs, outputs, random)
        self.bias = _on_device(np.zeros(outputs))

    def __call__(self, values: Array) -> Array:
        rows = values.reshape(-1, values.shape[-1])
        outputs = rows @ self.weights + self.bias
        return outputs.reshape(*values.shape[:-1], -1)


class Convolution(eqx.Module):
    """Three steps wide, with zeros beyond both ends, so that the sequence keeps its length."""

    window: Dense

    def __init__(self, channels: int, filters: int, random: Generator) -> None:
        self.window = Dense(3 * channels, filters, random)

    def __call__(self, sequence: Array) -> Array:
        padded = jnp.pad(sequence, ((1, 1), (0, 0), (0, 0)))
        step_before = padded[:-2]
        step_after = padded[2:]
        return self.window(jnp.concatenate([step_before, sequence, step_after], axis=-1))


def max_pool(sequence: Array, width: int) -> Array:
    """The largest of each `width` steps. Steps left over are dropped, unless they are all."""
    width = min(width, len(sequence))
    pooled_steps = len(sequence) // width * width
    windows = sequence[:pooled_steps].reshape(-1, width, *sequence.shape[1:])
    largest, *others = jnp.unstack(windows, axis=1)
    for other in others:
        largest = jnp.where(largest >= other, largest, other)
    return largest


class Gru(eqx.Module):
    """A gated recurrent unit (Cho and others, 2014), whose reset gate acts before the weights.

    From the input x and the state h:

        z = sigmoid(x Wz + bz + h Uz)            the update gate
        r = sigmoid(x Wr + br + h Ur)            the reset gate
        c = tanh(x Wc + bc + (r * h) Uc)         the candidate
        h = (1 - z) * h + z * c
    """

    from_input: Dense
    """Wz, Wr and Wc side by side, with their biases."""
    state_to_gates: Array
    """Uz and Ur side by side."""
    state_to_candidate: Array

    def __init__(self, channels: int, units: int, random: Generator) -> None:
        self.from_input = Dense(channels, 3 * units, random)
        orthogonal, _ = np.linalg.qr(random.standard_normal((3 * units, units)))
        to_gates, to_candidate = np.hsplit(orthogonal.T, [2 * units])
        self.state_to_gates = _on_device(to_gates)
        self.state_to_candidate = _on_device(to_candidate)

    def __call__(self, sequence: Array) -> Array:
        """The state after each step."""
        units = len(self.state_to_candidate)

        def step(state: Array, from_input: Array) -> tuple[Array, Array]:
            gates = jax.nn.sigmoid(from_input[:, : 2 * units] + state @ self.state_to_gates)
            update, reset = jnp.split(gates, 2, axis=1)
            input_to_candidate = from_input[:, 2 * units :]
            candidate = jnp.tanh(input_to_candidate + (reset * state) @ self.state_to_candidate)
            state = (1 - update) * state + update * candidate
            return state, state

        first_state = jnp.zeros((sequence.shape[1], units))
        _, states = jax.lax.scan(step, first_state, self.from_input(sequence))
        return states


class Attention(eqx.Module):
    """A mean of the steps h, weighed by softmax(tanh(h W + b) context)."""

    key: Dense
    context: Array

    def __init__(self, units: int, random: Generator) -> None:
        self.key = Dense(units, units, random)
        self.context = _glorot_uniform(units, 1, random)

    def __call__(self, states: Array) -> Array:
        scores = jnp.tanh(self.key(states)) @ self.context
        weights = jax.nn.softmax(scores, axis=0)
        return (weights * states).sum(axis=0)


def _glorot_uniform(inputs: int, outputs: int, random: Generator) -> Array:
    """First weights after Glorot and Bengio (2010)."""
    limit = np.sqrt(6 / (inputs + outputs))
    return _on_device(random.uniform(-1, 1, (inputs, outputs)) * limit)


def _on_device(values: np.ndarray) -> Array:
    return jax.device_put(values.astype(np.float32))
