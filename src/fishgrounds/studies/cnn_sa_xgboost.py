"""Yuan, Gao and Zhang's protocol: six models on a random split of cell-months, each given the same month's ocean."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fishgrounds.forecast.backtest import replay
from fishgrounds.forecast.model import predict_cpue
from fishgrounds.forecast.published.annealing import Step
from fishgrounds.forecast.published.boosting import AnnealedCnnBoosted
from fishgrounds.forecast.published.model import PublishedModel
from fishgrounds.forecast.published.recipes import ALL_23
from fishgrounds.progress import Progress, silent
from fishgrounds.studies.nowcast import Nowcasts, Split, labelled, score
from fishgrounds.studies.parts import TEST, TRAIN
from fishgrounds.studies.stock import KEY, Stock

YEARS = range(2005, 2016)
TEST_SHARE = 0.25

PUBLISHED_RMSE = {
    "linear": 0.679,
    "random-forest": 0.570,
    "bp": 0.551,
    "xgboost": 0.555,
    "cnn-xgboost": 0.537,
    "cnn-sa-xgboost": 0.486,
}
"""The paper's, in a unit that it leaves unclear. Those of the two untuned XGBoosts follow from its percentages."""
PUBLISHED_R = 0.6696
PUBLISHED_SETTING = {
    "max_depth": 15,
    "subsample": 0.9,
    "colsample_bytree": 0.7,
    "eta": 0.2,
    "gamma": 0.05,
    "scale_pos_weight": 1,
    "min_child_weight": 6,
}


@dataclass(frozen=True, eq=False)
class CnnSaXgboost(Nowcasts):
    annealing: pl.DataFrame
    """`step`, the setting, `score` (the folds' mean RMSE of scaled CPUE), `temperature, is_accepted, is_new`."""


def run(stock: Stock, seed: int = 0, progress: Progress = silent) -> CnnSaXgboost:
    count = len(stock.history.catch)
    is_test = np.random.default_rng(seed).permutation(count) < round(TEST_SHARE * count)
    split = Split.by(stock, pl.when(pl.Series(is_test)).then(pl.lit(TEST)).otherwise(pl.lit(TRAIN)))

    models: dict[str, PublishedModel] = {}
    for name in PUBLISHED_RMSE:
        progress("Fitting the study's models", len(models), len(PUBLISHED_RMSE))
        models[name] = split.fitted(name, seed)
    progress("Fitting the study's models", len(models), len(models))
    annealed = models["cnn-sa-xgboost"].learner
    assert isinstance(annealed, AnnealedCnnBoosted)

    nowcasts = [split.nowcasts(name, model) for name, model in models.items()]
    climatology = split.climatology()
    predictions = pl.concat([*nowcasts, _auto(split, climatology, seed, progress), climatology])
    return CnnSaXgboost(
        score(predictions, "model"),
        predictions,
        split.table(ALL_23),
        stock.inputs(ALL_23.variables),
        stock,
        _as_table(annealed.path),
    )


def _auto(split: Split, climatology: pl.DataFrame, seed: int, progress: Progress) -> pl.DataFrame:
    """Each test row, forecast from the training rows of earlier months. The first month keeps climatology."""
    history, tested = split.training_history, split.part(TEST)
    results = climatology.filter(part=TEST).with_columns(model=pl.lit("auto"))
    for step in replay(
        history,
        "auto",
        range(history.first_month, history.origin + 1),
        [1],
        seed=seed,
        progress=progress,
    ):
        if len(rows := tested.filter(month_number=step.past.origin + 1)):
            results = results.update(
                labelled(
                    "auto", rows, predict_cpue(step.model, step.past, step.past.targets(rows))
                ),
                KEY,
            )
    return results


def _as_table(path: list[Step]) -> pl.DataFrame:
    steps = [{**step.setting, **vars(step)} for step in path]
    return pl.DataFrame(steps).drop("setting").with_row_index("step", offset=1)
