"""Time the annealing search against a loop over `xgboost.cv`, with the same settings and folds.

usage: python benchmarks/annealing.py

The rows are simulated, and shaped like the study's. Neither side trains a CNN. Times are processor
seconds, and the loop gets one thread, since idle ones would spin and count against it.
"""

import time

import numpy as np
import xgboost

from fishgrounds.forecast.published.annealing import anneal
from fishgrounds.forecast.published.boosting import FOLDS, GRID, ROUNDS, STEPS, Fold, cross_validate

ROWS = 6287
FEATURES = 32
HIDDEN_FACTORS = 6


def simulate_rows(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Correlated features of zero or more, like a CNN's, and a noisy CPUE scaled to at most 1."""
    factors = random.normal(size=(ROWS, HIDDEN_FACTORS))
    loadings = random.normal(size=(HIDDEN_FACTORS, FEATURES))
    features = np.maximum(factors @ loadings, 0).astype(np.float32)
    cpue = (0.1 + features[:, :4].sum(axis=1)) * random.gamma(5, size=ROWS)
    return features, (cpue / cpue.max()).astype(np.float32)


def main() -> None:
    random = np.random.default_rng(0)
    features, answers = simulate_rows(random)
    fold_of_row = random.permutation(ROWS) % FOLDS
    held_out_masks = [fold_of_row == number for number in range(FOLDS)]

    start = time.process_time()
    folds = [Fold.of(features, answers, held_out) for held_out in held_out_masks]
    path = anneal(GRID, lambda setting: cross_validate(folds, setting, 0), steps=STEPS)
    our_seconds = time.process_time() - start

    rows = xgboost.DMatrix(features, answers)
    splits = [(np.flatnonzero(~held_out), np.flatnonzero(held_out)) for held_out in held_out_masks]
    loop_seconds = np.zeros(len(path))
    loop_scores = np.zeros(len(path))
    for place, step in enumerate(path):
        setting = {**step.setting, "nthread": 1}
        start = time.process_time()
        scores_by_round = xgboost.cv(setting, rows, ROUNDS, folds=splits, as_pandas=False)
        loop_seconds[place] = time.process_time() - start
        loop_scores[place] = scores_by_round["test-rmse-mean"][-1]

    is_new = np.array([step.is_new for step in path])
    our_scores = np.array([step.score for step in path])
    difference = np.abs(loop_scores / our_scores - 1).max()
    ratio = loop_seconds.sum() / our_seconds
    ratio_without_repeats = loop_seconds[is_new].sum() / our_seconds
    print(f"{len(path)} steps, {is_new.sum()} settings.")
    print(f"Scores differ by at most {difference:.1%}, through row sampling.")
    print(f"fishgrounds: {our_seconds:.1f} s. The loop: {loop_seconds.sum():.1f} s, {ratio:.1f}x.")
    print(f"If the loop too skipped the settings that it had scored: {ratio_without_repeats:.1f}x.")


if __name__ == "__main__":
    main()
