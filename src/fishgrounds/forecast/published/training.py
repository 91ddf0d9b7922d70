"""Training a network with Adam, a whole epoch in one compiled call, on a GPU if JAX finds one.

Arrays are padded to a few standard sizes, so the many fits of a backtest share one compilation.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import jax
import numpy as np
import optax
from jax import Array
from numpy.random import Generator

from fishgrounds.forecast.keys import Floats, Integers
from fishgrounds.forecast.published.networks import Network

MOST_EPOCHS = 400
PATIENCE_EPOCHS = 30
DROPOUT_RATE = 0.2
SHUFFLED_BATCH_ROWS = 64

# Kingma and Ba (2015), with Keras's defaults
_OPTIMISER = optax.flatten(optax.adam(learning_rate=1e-3, eps=1e-7))

_LEAST_PADDED_ROWS = 16_384
_LEAST_PADDED_BATCHES = 256
_MONTH_BATCH_MULTIPLE = 16
_ROWS_APPLIED_AT_ONCE = 256
_NO_ROW = -1

Inputs = tuple[Floats, ...]
"""One or two blocks of a network's inputs. The first axis of each is the row."""


@dataclass(frozen=True, eq=False)
class Samples:
    """Scaled inputs and scaled CPUE, row for row, oldest month first."""

    inputs: Inputs
    cpue: Floats
    months: Integers

    def __len__(self) -> int:
        return len(self.cpue)

    def __getitem__(self, rows: np.ndarray) -> Self:
        inputs = tuple(block[rows] for block in self.inputs)
        return type(self)(inputs, self.cpue[rows], self.months[rows])


Batching = Callable[[Samples, Generator], Integers]
"""Gives an epoch's row numbers by batch. Short batches are filled out with -1."""


def shuffled(samples: Samples, random: Generator) -> Integers:
    rows = random.permutation(len(samples))
    whole_batches = _padded(rows, _round_up(len(rows), SHUFFLED_BATCH_ROWS), _NO_ROW)
    return whole_batches.reshape(-1, SHUFFLED_BATCH_ROWS)


def month_by_month(samples: Samples, random: Generator) -> Integers:
    _, first_rows, row_counts = np.unique(samples.months, return_index=True, return_counts=True)
    slots = np.arange(_round_up(row_counts.max(), _MONTH_BATCH_MULTIPLE))
    is_used = slots < row_counts[:, None]
    return np.where(is_used, first_rows[:, None] + slots, _NO_ROW)


def train(
    network: Network,
    samples: Samples,
    batching: Batching,
    random: Generator,
    validation: Samples | None = None,
    epochs: int | None = None,
) -> tuple[Network, Floats]:
    """Train for `epochs` (`MOST_EPOCHS`), or until the training loss has stalled.

    Returns the last network, and by epoch the mean squared error in training and on `validation`,
    which never changes what is learnt.
    """
    padded_rows = _padded_size(len(samples), _LEAST_PADDED_ROWS)
    inputs = jax.device_put(tuple(_padded(block, padded_rows) for block in samples.inputs))
    cpue = jax.device_put(_padded(samples.cpue, padded_rows))
    optimiser_state = _start_optimiser(network)

    training_losses = []
    validation_losses = []
    for _ in range(epochs or MOST_EPOCHS):
        batches = _draw_batches(samples, batching, network.dropout_units, random)
        network, optimiser_state, squared_error = _run_epoch(
            network, optimiser_state, inputs, cpue, batches
        )
        training_losses.append(float(squared_error) / len(samples))
        validation_losses.append(_mean_squared_error(network, validation) if validation else np.nan)
        if has_stalled(training_losses):
            break
    return network, np.column_stack([training_losses, validation_losses])


def has_stalled(losses: Sequence[float]) -> bool:
    epochs_since_lowest = len(losses) - 1 - int(np.argmin(losses))
    return epochs_since_lowest >= PATIENCE_EPOCHS


def apply(network: Network, inputs: Inputs, method: str = "__call__") -> Floats:
    """The network's output, or that of another of its methods, for any number of rows."""
    row_count = len(inputs[0])
    outputs = []
    for start in range(0, max(row_count, 1), _ROWS_APPLIED_AT_ONCE):
        rows = slice(start, start + _ROWS_APPLIED_AT_ONCE)
        batch = tuple(_padded(block[rows], _ROWS_APPLIED_AT_ONCE) for block in inputs)
        outputs.append(_apply_to_batch(network, batch, method))
    return np.concatenate(outputs)[:row_count]


class _Batches(NamedTuple):
    """An epoch's batches, padded. JAX passes a named tuple into compiled code."""

    rows: Integers
    """By batch and slot."""
    is_unit_kept: np.ndarray
    """After dropout: by batch, slot and unit."""
    real_count: int
    """How many of the batches are not padding."""


def _draw_batches(
    samples: Samples, batching: Batching, dropout_units: int, random: Generator
) -> _Batches:
    rows = batching(samples, random).astype(np.int32)
    is_unit_kept = random.random((*rows.shape, dropout_units), np.float32) >= DROPOUT_RATE
    padded_count = _padded_size(len(rows), _LEAST_PADDED_BATCHES)
    return _Batches(_padded(rows, padded_count), _padded(is_unit_kept, padded_count), len(rows))


def _mean_squared_error(network: Network, samples: Samples) -> float:
    return float(np.mean((apply(network, samples.inputs) - samples.cpue) ** 2))


_start_optimiser = jax.jit(_OPTIMISER.init)


@partial(jax.jit, static_argnames="method")
def _apply_to_batch(network: Network, inputs: tuple[Array, ...], method: str) -> Array:
    return getattr(network, method)(inputs)


@jax.jit
def _run_epoch(
    network: Network,
    optimiser_state: optax.OptState,
    inputs: tuple[Array, ...],
    cpue: Array,
    batches: _Batches,
) -> tuple[Network, optax.OptState, Array]:
    """One step of Adam for each batch. Also returns the summed squared error."""

    def run_batch(batch: int, carried: tuple) -> tuple:
        network, optimiser_state, squared_error = carried
        rows = batches.rows[batch]
        is_real = rows != _NO_ROW
        batch_inputs = tuple(block[rows] for block in inputs)
        # The units that are kept count for more, so that nothing is rescaled after training.
        dropout = batches.is_unit_kept[batch] / (1 - DROPOUT_RATE)

        def mean_squared_error(network: Network) -> Array:
            errors = network(batch_inputs, dropout) - cpue[rows]
            return (errors**2 * is_real).sum() / is_real.sum()

        loss, gradients = jax.value_and_grad(mean_squared_error)(network)
        updates, optimiser_state = _OPTIMISER.update(gradients, optimiser_state)
        network = optax.apply_updates(network, updates)
        return network, optimiser_state, squared_error + loss * is_real.sum()

    start = (network, optimiser_state, np.float32(0))
    return jax.lax.fori_loop(0, batches.real_count, run_batch, start)


def _padded(values: np.ndarray, rows: int, filler: int = 0) -> np.ndarray:
    padding = np.full((rows - len(values), *values.shape[1:]), filler, values.dtype)
    return np.concatenate([values, padding])


def _round_up(count: int, multiple: int) -> int:
    return math.ceil(count / multiple) * multiple


def _padded_size(count: int, least: int) -> int:
    """The next power of two, or `least`."""
    return max(least, 2 ** (count - 1).bit_length())
