from functools import partial

import equinox as eqx
import jax
import numpy as np
import pytest

from fishgrounds.forecast.published.layers import Attention, Convolution, Gru, max_pool
from fishgrounds.forecast.published.networks import (
    BACKPROPAGATION,
    CNN_GRU,
    CNN_GRU_ATTENTION,
    CNN_GRU_OVER_MONTHS,
    FEATURE_CNN,
    GRU,
)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def with_weights(layer, *arrays):
    return jax.tree.structure(layer).unflatten([np.array(array, np.float32) for array in arrays])


def steps(*values):
    """One row."""
    return np.array(values, np.float32).reshape(len(values), 1, -1)


def run(layer, sequence):
    return np.asarray(eqx.filter_jit(layer)(sequence))


def test_two_gru_steps_by_hand(random):
    gru = with_weights(Gru(1, 1, random), [[1, -1, 2]], [0, 0.5, 0], [[0.5, 1]], [[-1]])
    # x = 1:    z = s(1) = 0.731059, c = tanh(2) = 0.964028, h = z c = 0.704761
    # x = -0.5: z = s(-0.5 + 0.352380) = 0.463162, r = s(0.5 + 0.5 + 0.704761) = 0.846155,
    #           c = tanh(-1 - r h) = tanh(-1.596337) = -0.921115,
    #           h = (1 - z) 0.704761 + z c = -0.048283
    assert run(gru, steps(1, -0.5)).ravel() == pytest.approx([0.704761, -0.048283], abs=2e-6)


def test_the_gru_resets_its_state_before_weighing_it(random):
    """With several units this differs from the form in cuDNN and PyTorch."""
    gru, sequence = Gru(2, 3, random), random.normal(size=(4, 1, 2)).astype(np.float32)
    (w_z, w_r, w_c), (u_z, u_r) = (
        np.hsplit(np.array(gru.from_input.weights), 3),
        np.hsplit(gru.state_to_gates, 2),
    )
    state = np.zeros(3)
    for (x,) in sequence:
        z, r = (1 / (1 + np.exp(-x @ w - state @ np.array(u))) for w, u in [(w_z, u_z), (w_r, u_r)])
        state = (1 - z) * state + z * np.tanh(
            x @ w_c + (r * state) @ np.array(gru.state_to_candidate)
        )
    assert run(gru, sequence)[-1, 0] == pytest.approx(state, abs=1e-5)


def test_attention_by_hand(random):
    attention = with_weights(Attention(2, random), [[1, 0], [0, 0.5]], [0, 0], [[2], [-1]])
    # Scores are 2 tanh(1) = 1.523188 and -tanh(1) = -0.761594,
    # so the weights are 0.907609 and 0.092391.
    assert run(attention, steps([1, 0], [0, 2])).ravel() == pytest.approx(
        [0.907609, 0.184782], abs=2e-6
    )


def test_a_convolution_by_hand(random):
    convolution = with_weights(Convolution(1, 1, random), [[1], [10], [100]], [0.5])
    assert run(convolution, steps(1, 2, 3)).ravel().tolist() == [210.5, 321.5, 32.5]


@pytest.mark.parametrize(
    ("values", "pooled"), [((1, 5, 2, 0, -3, -1, -2, -4, 9), [5, -1]), ((1, 2), [2])]
)
def test_pooling_drops_steps_left_over_unless_there_are_no_others(values, pooled):
    assert run(partial(max_pool, width=4), steps(*values)).ravel().tolist() == pooled


def shape_of(layer, *shape):
    return eqx.filter_eval_shape(layer, np.zeros(shape, np.float32)).shape


@pytest.mark.parametrize(("squares", "left"), [(25, 6), (5, 1), (1, 1)])
def test_the_shapes_of_cnn_gru_attention(random, squares, left):
    network = CNN_GRU_ATTENTION.build(random, 6)
    assert shape_of(network.encoder.first, squares, 192, 6) == (squares, 192, 64)
    assert shape_of(network.encoder.second, left, 192, 64) == (left, 192, 32)
    assert (
        shape_of(network.encoder, 192, squares, 6)
        == shape_of(network.head.gru, left, 192, 6)
        == (left, 192, 6)
    )
    assert shape_of(network.head.attention, left, 192, 6) == (192, 6)
    assert shape_of(lambda patches: network((patches,)), 192, squares, 6) == (192,)


def test_each_network_has_the_weights_that_its_layers_imply(random):
    def count(network):
        return sum(leaf.size for leaf in jax.tree.leaves(network))

    encoder, gru, top, attention = 19 * 64 + 193 * 32 + 33 * 6, 3 * 13 * 6, 7 * 6 + 7, 7 * 6 + 6
    assert count(BACKPROPAGATION.build(random, 23)) == 24 * 17 + 18
    assert count(FEATURE_CNN.build(random, 23)) == 24 * 64 + 65 * 32 + 33 * 32 + 33
    assert count(GRU.build(random, 6)) == gru + top
    assert count(CNN_GRU.build(random, 6)) == encoder + gru + top
    assert count(CNN_GRU_ATTENTION.build(random, 6)) == encoder + gru + top + attention
    assert (
        count(CNN_GRU_OVER_MONTHS.build(random, 6, 4))
        == encoder + gru + 3 * 4 * 6 + top + attention
    )


def test_weights_are_restored_by_name_whatever_their_order(random):
    stored = GRU.build(random, 3).named_weights()
    restored = GRU.build(random, 3).with_weights(dict(reversed(stored.items())))
    np.testing.assert_array_equal(restored.head.dense.weights, stored["head.dense.weights"])
    np.testing.assert_equal(restored.named_weights(), stored)


def test_weights_of_another_architecture_are_refused(random):
    stored = CNN_GRU_ATTENTION.build(random, 3).named_weights()
    for network in (CNN_GRU.build(random, 3), CNN_GRU_ATTENTION.build(random, 4)):
        with pytest.raises(ValueError, match="do not fit the architecture"):
            network.with_weights(stored)
