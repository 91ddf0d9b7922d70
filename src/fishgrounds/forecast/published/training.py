"""Training a network with Adam, a whole epoch in one compiled call, on a GPU if JAX finds one.

Arrays are padded to a few standard sizes, so the many fits of a backtest share one compilation.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self, TypeVar

import jax
import numpy as np
import optax
from jax import Array
from numpy.random import Generator

from fishgrounds.forecast.keys import Floats, Integers
from fishgrounds.forecast.published.networks import Network

MOST_EPOCHS = 400
PATIENCE = 30
DROPOUT = 0.2
SHUFFLED_BATCH = 64

_OPTIMISER = optax.flatten(optax.adam(1e-3, eps=1e-7))  # Keras's defaults
_LEAST_ROWS, _LEAST_BATCHES, _ROWS_AT_ONCE = 16_384, 256, 256
_NO_ROW = -1

Inputs = tuple[Floats, ...]
AnyNetwork = TypeVar("AnyNetwork", bound=Network)


@dataclass(frozen=True, eq=False)
class Samples:
    """Scaled inputs and answers, row for row, oldest month first."""

    inputs: Inputs
    answers: Floats
    months: Integers

    def __len__(self) -> int:
        return len(self.answers)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(
            tuple(block[rows] for block in self.inputs), self.answers[rows], self.months[rows]
        )


Batching = Callable[[Samples, Generator], Integers]
"""Gives an epoch's row numbers by batch. Short batches are filled out with -1."""


def shuffled(samples: Samples, random: Generator) -> Integers:
    rows = _padded(
        random.permutation(len(samples)), _round_up(len(samples), SHUFFLED_BATCH), _NO_ROW
    )
    return rows.reshape(-1, SHUFFLED_BATCH)


def month_by_month(samples: Samples, random: Generator) -> Integers:
    _, first, count = np.unique(samples.months, return_index=True, return_counts=True)
    place = np.arange(_round_up(count.max(), 16))
    return np.where(place < count[:, None], first[:, None] + place, _NO_ROW)


def train(
    network: AnyNetwork,
    samples: Samples,
    batching: Batching,
    random: Generator,
    validation: Samples | None = None,
    epochs: int | None = None,
) -> tuple[AnyNetwork, Floats]:
    """Train until `PATIENCE` epochs bring no new low in the training loss, or for `epochs` (`MOST_EPOCHS`).

    Returns the last network, and each epoch's mean squared error in training and on `validation`, which is only
    watched.
    """
    rows = _capacity(len(samples), _LEAST_ROWS)
    data = jax.device_put(
        jax.tree.map(lambda block: _padded(block, rows), (samples.inputs, samples.answers))
    )
    memory, losses = _start(network), []
    for _ in range(epochs or MOST_EPOCHS):
        batches = batching(samples, random).astype(np.int32)
        kept = random.random((*batches.shape, network.dropout_units), np.float32) >= DROPOUT
        room = _capacity(len(batches), _LEAST_BATCHES)
        network, memory, error = _epoch(
            network, memory, data, _padded(batches, room), _padded(kept, room), len(batches)
        )
        watched = (
            np.mean((apply(network, validation.inputs) - validation.answers) ** 2)
            if validation
            else np.nan
        )
        losses.append((float(error) / len(samples), watched))
        if has_stalled([loss for loss, _ in losses]):
            break
    return network, np.array(losses)


def has_stalled(losses: Sequence[float]) -> bool:
    return len(losses) - 1 - int(np.argmin(losses)) >= PATIENCE


def apply(network: Network, inputs: Inputs, method: str = "__call__") -> Floats:
    """The network's output, or that of another of its methods, for any number of rows."""
    count = len(inputs[0])
    parts = [
        _apply(
            network,
            tuple(_padded(block[at : at + _ROWS_AT_ONCE], _ROWS_AT_ONCE) for block in inputs),
            method,
        )
        for at in range(0, max(count, 1), _ROWS_AT_ONCE)
    ]
    return np.concatenate(parts)[:count]


_start = jax.jit(_OPTIMISER.init)


@partial(jax.jit, static_argnames="method")
def _apply(network: Network, inputs: tuple[Array, ...], method: str) -> Array:
    return getattr(network, method)(inputs)


@jax.jit
def _epoch(
    network: Network, memory: optax.OptState, data: tuple, batches: Array, kept: Array, count: int
) -> tuple[Network, optax.OptState, Array]:
    """The first `count` batches in turn. Also returns their summed squared error."""

    def step(number: int, carried: tuple) -> tuple:
        network, memory, total = carried
        is_row = batches[number] != _NO_ROW
        inputs, answers = jax.tree.map(lambda block: block[batches[number]], data)

        def loss(network: Network) -> Array:
            return (
                (network(inputs, kept[number] / (1 - DROPOUT)) - answers) ** 2 * is_row
            ).sum() / is_row.sum()

        error, gradients = jax.value_and_grad(loss)(network)
        updates, memory = _OPTIMISER.update(gradients, memory)
        return optax.apply_updates(network, updates), memory, total + error * is_row.sum()

    return jax.lax.fori_loop(0, count, step, (network, memory, np.float32(0)))


def _padded(values: np.ndarray, rows: int, filler: int = 0) -> np.ndarray:
    return np.concatenate(
        [values, np.full((rows - len(values), *values.shape[1:]), filler, values.dtype)]
    )


def _round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def _capacity(count: int, least: int) -> int:
    return max(least, 1 << (count - 1).bit_length())
