"""Time the annealing search against a loop over `xgboost.cv` on the same path of settings and the same folds.

    python benchmarks/annealing.py

The rows are simulated, and shaped like the study's: 6,287 rows of 32 features. Neither side trains a CNN.
Times are processor seconds, and the loop gets one thread, since idle ones would spin and count against it.
"""

import time

import numpy as np
import xgboost

from fishgrounds.forecast.published.annealing import anneal
from fishgrounds.forecast.published.boosting import FOLDS, GRID, ROUNDS, STEPS, Fold, cross_validate

ROWS, FEATURES = 6287, 32


def main() -> None:
    random = np.random.default_rng(0)
    features = np.maximum(
        random.normal(size=(ROWS, 6)) @ random.normal(size=(6, FEATURES)), 0
    ).astype(np.float32)
    answers = (0.1 + features[:, :4].sum(axis=1)) * random.gamma(5, size=ROWS)
    answers = (answers / answers.max()).astype(np.float32)
    fold = random.permutation(ROWS) % FOLDS

    start = time.process_time()
    folds = [Fold.of(features, answers, fold == number) for number in range(FOLDS)]
    path = anneal(GRID, lambda setting: cross_validate(folds, setting, 0), steps=STEPS)
    ours = time.process_time() - start

    rows = xgboost.DMatrix(features, answers)
    splits = [
        (np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in range(FOLDS)
    ]
    seconds, scores = [], []
    for step in path:
        start = time.process_time()
        scores.append(
            xgboost.cv({**step.setting, "nthread": 1}, rows, ROUNDS, folds=splits, as_pandas=False)[
                "test-rmse-mean"
            ][-1]
        )
        seconds.append(time.process_time() - start)

    is_new = np.array([step.is_new for step in path])
    difference = np.abs(np.array(scores) / [step.score for step in path] - 1).max()
    print(
        f"{len(path)} steps, {is_new.sum()} settings. Scores differ by at most {difference:.1%}, through row sampling."
    )
    print(
        f"fishgrounds takes {ours:.1f} s and the loop {sum(seconds):.1f} s: {sum(seconds) / ours:.1f}x"
    )
    print(
        f"If the loop too skipped the settings that it had scored: {np.dot(seconds, is_new) / ours:.1f}x"
    )


if __name__ == "__main__":
    main()
