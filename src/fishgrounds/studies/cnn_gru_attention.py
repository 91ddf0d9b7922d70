"""Yuan and Chen's protocol: networks trained on ten years, watched on the next and tested on the last."""

from dataclasses import dataclass
from datetime import date
from typing import get_args

import polars as pl
from joblib import Parallel, delayed

from fishgrounds.errors import InputError
from fishgrounds.forecast.model import fit_model, predict_cpue
from fishgrounds.forecast.published.inputs import Order
from fishgrounds.forecast.published.learners import Neural
from fishgrounds.forecast.published.recipes import SET_A
from fishgrounds.months import month_number
from fishgrounds.progress import Progress, silent
from fishgrounds.studies.nowcast import Nowcasts, Split, labelled, score
from fishgrounds.studies.parts import TEST, TRAIN, VALIDATION
from fishgrounds.studies.stock import Stock

YEARS = range(2000, 2012)
ORDERS: tuple[Order, ...] = get_args(Order)
COMPARED = ("bp-surface", "gru", "cnn-gru", "cnn-gru-attention")
VARIANTS = ("cnn-gru-attention-5x6", "cnn-gru-attention-years", "cnn-gru-attention-months")

PUBLISHED = pl.DataFrame(
    [
        ("bp-surface", "lon-first", 0.352, 0.047, None),
        ("gru", "lon-first", 0.047, 0.012, None),
        ("cnn-gru", "lon-first", 0.067, 0.007, 166),
        ("cnn-gru-attention", "lon-first", 0.0, 0.0, 282),
        ("bp-surface", "lat-first", 0.270, 0.041, None),
        ("gru", "lat-first", 0.055, 0.014, None),
        ("cnn-gru", "lat-first", 0.070, 0.008, 184),
        ("cnn-gru-attention", "lat-first", 0.0, 0.0, 309),
    ],
    ["model", "order", "rmse", "mae", "epochs"],
    orient="row",
)
"""The paper's. Its text gives only differences, so errors are counted from the full model's. Their unit is unclear."""


@dataclass(frozen=True, eq=False)
class CnnGruAttention(Nowcasts):
    """Scores and predictions also have the row `order`, which is null for a baseline. Scores have `epochs`."""

    losses: pl.DataFrame
    """`model, order, epoch, train, validation`: the mean squared error of scaled CPUE."""


def run(stock: Stock, seed: int = 0, progress: Progress = silent) -> CnnGruAttention:
    split = _by_year(stock)
    inputs = stock.inputs(SET_A.variables)
    if ocean := stock.history.ocean:  # matched now, or each thread would do it
        ocean.anomaly(split.rows["cell"].to_numpy()[:1], patches=True)

    runs = [(name, order) for order in ORDERS for name in COMPARED] + [
        (name, ORDERS[0]) for name in VARIANTS
    ]
    threads = Parallel(n_jobs=-1, prefer="threads", return_as="generator")
    nowcasts, curves = [], []
    progress("Training networks", 0, len(runs))
    for nowcast, curve in threads(
        delayed(_train)(split, name, order, seed) for name, order in runs
    ):
        nowcasts.append(nowcast)
        curves.append(curve)
        progress("Training networks", len(curves), len(runs))

    keys, losses = ["model", "order"], pl.concat(curves)
    predictions = pl.concat([*nowcasts, *_auto(split, seed), split.climatology()], how="diagonal")
    epochs = losses.group_by(keys).agg(epochs=pl.len().cast(pl.Int64))
    scores = score(predictions, *keys).join(epochs, keys, "left", maintain_order="left")
    return CnnGruAttention(scores, predictions, split.table(SET_A), inputs, stock, losses)


def _by_year(stock: Stock) -> Split:
    year, last = pl.col("month").dt.year(), stock.years[-1]
    part = year.replace_strict({last: TEST, last - 1: VALIDATION}, default=TRAIN)
    if missing := {TRAIN, VALIDATION, TEST} - set(stock.history.catch.select(part).to_series()):
        raise InputError(
            f"{stock.table.source}: {stock.years[0]}-{last} leaves no {min(missing)} rows. The last year tests, the "
            "one before it validates and the rest train. Choose --years with fishing in all three parts."
        )
    return Split.by(stock, part)


def _train(split: Split, name: str, order: Order, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    model = split.fitted(name, seed, order)
    assert isinstance(model.learner, Neural)
    nowcasts = split.nowcasts(name, model).insert_column(1, pl.lit(order).alias("order"))
    losses = pl.DataFrame(model.learner.losses, [TRAIN, VALIDATION], orient="row").with_row_index(
        "epoch", offset=1
    )
    return nowcasts, losses.select(
        pl.lit(name).alias("model"), pl.lit(order).alias("order"), pl.all()
    )


def _auto(split: Split, seed: int) -> list[pl.DataFrame]:
    """Fitted to the training years. It forecasts once from their end, and once with last month's catch in hand."""
    history, tested = split.stock.history, split.part(TEST)
    trained = history.until(month_number(date(split.stock.years[-2], 1, 1)) - 1)
    model = fit_model("auto", trained, seed)
    results = [labelled("auto", tested, predict_cpue(model, trained, trained.targets(tested)))]
    for rows in tested.partition_by("month_number"):
        past = history.until(rows["month_number"][0] - 1)
        results.append(labelled("auto-lead-1", rows, predict_cpue(model, past, past.targets(rows))))
    return results
