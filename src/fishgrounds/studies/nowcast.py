"""What the two CPUE studies share: a split of a stock's rows, the baselines on it, and the scores."""

from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Self

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.forecast.baselines import Climatology
from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import Floats
from fishgrounds.forecast.model import MODELS
from fishgrounds.forecast.published.inputs import Design, Order
from fishgrounds.forecast.published.model import PublishedModel
from fishgrounds.studies.parts import TEST, TRAIN, VALIDATION
from fishgrounds.studies.stock import KEY, Stock


@dataclass(frozen=True, eq=False)
class Split:
    stock: Stock
    rows: pl.DataFrame
    """The history's catch, with each row's `part`, and a `lead` of one month for the models that read past CPUE."""

    @classmethod
    def by(cls, stock: Stock, part: pl.Expr) -> Self:
        split = cls(stock, stock.history.catch.with_columns(part=part, lead=1))
        if split.part(TRAIN)["cpue"].n_unique() < 2:
            raise InputError(
                f"{stock.table.source}: every training row has the same CPUE for {stock.table.species}, so there is "
                "nothing to learn. Choose another --species, --region or --years."
            )
        return split

    def part(self, name: str) -> pl.DataFrame:
        return self.rows.filter(part=name)

    @property
    def training_history(self) -> History:
        """The history as if only the training rows had been fished."""
        history, trains = self.stock.history, self.rows["part"] == TRAIN
        others = history.others.filter(trains) if history.others.width else history.others
        return replace(history, catch=history.catch.filter(trains), others=others)

    def fitted(self, name: str, seed: int, order: Order = "lon-first") -> PublishedModel:
        recipe = resolve_name(MODELS[name])
        model = replace(recipe, design=replace(recipe.design, order=order))(seed)
        validation = self.part(VALIDATION)
        model.learn(self.stock.history, self.part(TRAIN), validation if len(validation) else None)
        return model

    def nowcasts(self, name: str, model: PublishedModel) -> pl.DataFrame:
        return labelled(name, self.rows, model.nowcast(self.stock.history, self.rows))

    def climatology(self) -> pl.DataFrame:
        return labelled(
            "climatology", self.rows, Climatology().predict(self.training_history, self.rows)
        )

    def table(self, design: Design) -> pl.DataFrame:
        """For a researcher's own model: each row's part, its CPUE, and its ocean before any gap is filled."""
        rows = self.rows.select(*KEY, "part", "effort", "catch", "cpue")
        return rows.hstack(self.stock.ocean_means(design.variables).cast(pl.Float64))


@dataclass(frozen=True, eq=False)
class Nowcasts:
    """A CPUE study's results."""

    scores: pl.DataFrame
    """`model, rmse, mae, mse, r, bias, n` on the test rows."""
    predictions: pl.DataFrame
    """`model, month, lon, lat, part, observed, predicted`."""
    split: pl.DataFrame
    """`month, lon, lat, part, effort, catch, cpue` and the ocean's cell means."""
    inputs: pl.DataFrame
    """See `Stock.inputs`."""
    stock: Stock


def labelled(model: str, rows: pl.DataFrame, predicted: Floats) -> pl.DataFrame:
    values = pl.Series("predicted", predicted, pl.Float64)
    return rows.select(
        pl.lit(model).alias("model"), *KEY, "part", pl.col("cpue").alias("observed"), values
    )


def score(predictions: pl.DataFrame, *keys: str) -> pl.DataFrame:
    error = pl.col("predicted") - pl.col("observed")
    return (
        predictions.filter(part=TEST)
        .group_by(keys, maintain_order=True)
        .agg(
            rmse=(error**2).mean().sqrt(),
            mae=error.abs().mean(),
            mse=(error**2).mean(),
            r=pl.corr("predicted", "observed").fill_nan(None),
            bias=error.mean(),
            n=pl.len(),
        )
    )
