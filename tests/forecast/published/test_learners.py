import math

import jax
import numpy as np
import pytest
import xgboost
from sklearn.ensemble import RandomForestRegressor

from fishgrounds.forecast.published import boosting, training
from fishgrounds.forecast.published.learners import Forest, Linear, Neural
from fishgrounds.forecast.published.networks import BACKPROPAGATION
from fishgrounds.forecast.published.scaling import Scaler
from fishgrounds.forecast.published.training import Samples, apply, month_by_month, shuffled, train
from fishgrounds.studies.cnn_sa_xgboost import PUBLISHED_SETTING


def samples(count=300, seed=0):
    values = np.random.default_rng(seed).random((count, 5), np.float32)
    return Samples((values,), 0.2 + 0.5 * values[:, 0] - 0.1 * values[:, 1], np.arange(count) // 50)


def test_scaling_uses_the_training_range_and_fills_gaps_with_the_training_mean():
    scaler = Scaler.fit(
        np.array([[10, 7, np.nan], [30, 7, np.nan], [np.nan, 7, np.nan]]), floor=0.1
    )
    scaled = scaler.scale(np.array([[10, 7, 1], [np.nan, 99, np.nan], [50, 0, 2]]))
    np.testing.assert_allclose(
        scaled, [[0.1, 0.1, 0.1], [0.55, 0.1, 0.1], [1.9, 0.1, 0.1]], rtol=1e-6
    )
    assert scaler.unscale(scaled)[:, 0] == pytest.approx([10, 20, 50])


def test_linear_regression_recovers_a_plane():
    linear = Linear()
    linear.fit(samples(), 0)
    assert linear.coefficients == pytest.approx([0.2, 0.5, -0.1, 0, 0, 0], abs=1e-6)


def test_the_forest_s_arrays_give_scikit_learn_s_answers():
    forest, known, new = Forest(), samples(), samples(seed=1)
    forest.fit(known, 3)
    oracle = RandomForestRegressor(100, max_depth=10, random_state=3).fit(
        known.inputs[0], known.cpue
    )
    np.testing.assert_allclose(
        forest.predict(new.inputs), oracle.predict(new.inputs[0]), rtol=1e-12
    )


def test_a_stored_forest_that_runs_in_a_circle_is_refused():
    forest = Forest()
    forest.fit(samples(20), 0)
    state = dict(forest.state())
    state["children"][1] = 0
    with pytest.raises(ValueError, match="earlier node"):
        forest.restore(state)


def test_batches_hold_every_row_once():
    rows, random = samples(7), np.random.default_rng(0)
    by_month = month_by_month(
        Samples(rows.inputs, rows.cpue, np.array([3, 3, 3, 4, 9, 9, 9])), random
    )
    assert [batch[batch >= 0].tolist() for batch in by_month] == [[0, 1, 2], [3], [4, 5, 6]]
    mixed = shuffled(samples(150), random)
    assert sorted(mixed[mixed >= 0]) == list(range(150)) != mixed[mixed >= 0].tolist()


def test_an_epoch_is_plain_adam_on_each_month_and_padding_counts_for_nothing():
    rows, random = samples(120), np.random.default_rng(0)
    network = BACKPROPAGATION.build(random, 5)
    trained, losses = train(network, rows, month_by_month, random, epochs=1)

    gradient = jax.jit(
        jax.value_and_grad(lambda net, inputs, cpue: ((net(inputs) - cpue) ** 2).mean())
    )
    weights, structure = jax.tree.flatten(jax.device_get(network))
    first, second, total = [0] * 4, [0] * 4, 0
    for step in (1, 2, 3):
        month = rows[rows.months == step - 1]
        loss, slopes = jax.device_get(
            gradient(structure.unflatten(weights), month.inputs, month.cpue)
        )
        total += loss * len(month)
        for i, slope in enumerate(jax.tree.leaves(slopes)):
            first[i], second[i] = 0.9 * first[i] + 0.1 * slope, 0.999 * second[i] + 0.001 * slope**2
            change = first[i] / (1 - 0.9**step) / (np.sqrt(second[i] / (1 - 0.999**step)) + 1e-7)
            weights[i] = weights[i] - 0.001 * change
    assert losses[0, 0] == pytest.approx(total / 120, rel=1e-5)
    for ours, plain in zip(jax.tree.leaves(trained), weights, strict=True):
        np.testing.assert_allclose(ours, plain, atol=1e-6)


def test_a_network_learns_and_validation_rows_are_only_watched():
    def trained(validation):
        random = np.random.default_rng(0)
        return train(
            BACKPROPAGATION.build(random, 5),
            samples(3000),
            shuffled,
            random,
            validation,
            epochs=100,
        )

    new = samples(seed=1)
    (network, losses), (unwatched, _) = trained(new), trained(None)
    error = np.mean((apply(network, new.inputs) - new.cpue) ** 2)
    assert losses[-1, 1] == pytest.approx(error) and error < 0.05 * new.cpue.var()
    np.testing.assert_array_equal(apply(network, new.inputs), apply(unwatched, new.inputs))


def test_training_stops_after_thirty_epochs_without_a_new_low():
    assert not training.has_stalled([3, 1] + [1] * 29)
    assert training.has_stalled([3, 1] + [1] * 30)
    assert not training.has_stalled([3, 1] + [1] * 29 + [0.9])


def test_the_grid_has_648_settings_and_holds_the_paper_s_best():
    assert math.prod(map(len, boosting.GRID.values())) == 648
    assert all(PUBLISHED_SETTING[name] in values for name, values in boosting.GRID.items())


def test_fold_scores_are_those_of_plain_xgboost():
    rows, setting = samples(), {"max_depth": 3, "eta": 0.2}
    (values,), fold = rows.inputs, np.arange(300) % 3
    errors = []
    for held in (fold == number for number in range(3)):
        trees = xgboost.XGBRegressor(n_estimators=50, n_jobs=1, **setting).fit(
            values[~held], rows.cpue[~held]
        )
        errors.append(np.sqrt(np.mean((trees.predict(values[held]) - rows.cpue[held]) ** 2)))
    folds = [boosting.Fold.of(values, rows.cpue, fold == number) for number in range(3)]
    assert boosting.cross_validate(folds, setting, 0) == pytest.approx(np.mean(errors), rel=1e-5)


def test_no_fold_s_cnn_sees_the_rows_that_it_is_scored_on(monkeypatch):
    seen, fit = [], Neural.fit
    monkeypatch.setattr(
        Neural,
        "fit",
        lambda self, rows, seed: seen.append(set(rows.cpue)) or fit(self, rows, seed),
    )
    monkeypatch.setattr(training, "MOST_EPOCHS", 1)
    rows = samples(50)
    held_out = [set(fold.held_out_cpue) for fold in boosting.cnn_folds(rows, 0)]
    assert len(held_out) == 5 and set.union(*held_out) == set(rows.cpue)
    assert [set(rows.cpue) - cpue for cpue in held_out] == seen
