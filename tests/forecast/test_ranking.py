"""Flags, verdicts, and who may rank a month."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from stocks import steady_catch

from fishgrounds.api.forecast import forecast_cpue
from fishgrounds.forecast import MODELS

CATCH = steady_catch()


class Backwards:
    """Right at lead 1. At longer leads it prefers the poorest cells."""

    def __init__(self, seed):
        pass

    def fit(self, history):
        pass

    def predict(self, history, targets):
        true_cpue = 6 + 0.6 * (targets["lon"].to_numpy() + 177.5)
        return np.where(targets["lead"] == 1, true_cpue, 21 - true_cpue)


@pytest.fixture
def backwards(monkeypatch):
    monkeypatch.setitem(MODELS, "backwards", f"{__name__}:Backwards")


def test_a_month_is_ranked_by_the_baseline_that_beat_the_model_at_its_lead(backwards):
    result = forecast_cpue(CATCH, "ALB", model="backwards", end="2021-02")
    best = result.table.filter(rank=1)
    assert best.select("verdict", "ranked_by", "lon").rows() == [
        ("better", "backwards", -162.5),
        ("worse", "climatology", -162.5),
    ]
    assert "ranked by climatology, which did better than the model: 2021-02" in " ".join(
        result.summary
    )


def test_no_month_is_ranked_where_a_constant_wins(backwards):
    alike = CATCH.with_columns(pl.col("fish") / (6 + 0.6 * (pl.col("lon") + 177.5)))
    result = forecast_cpue(alike, "ALB", model="backwards", end="2021-01")
    assert result.skill.filter(model="backwards", lead=1)["baseline"].item() == "constant"
    assert result.table["rank"].count() == 0
    assert "one number for all cells did better" in " ".join(result.summary)


def test_a_cell_without_fishing_in_the_last_year_is_flagged_and_not_ranked():
    is_best = (pl.col("lon") == -162.5) & (pl.col("lat") == -22.5)
    rows = CATCH.filter(~is_best | (pl.col("month") <= date(2019, 12, 1)))
    table = forecast_cpue(rows, "ALB", end="2021-01").table
    cell = table.filter(is_best).select("flag", "rank", "months_since_fished")
    assert cell.rows() == [("not fished lately", None, 12)]
    assert table["flag"].count() == 1


def test_three_months_of_data_make_no_season():
    rising = steady_catch(months=3).with_columns(pl.col("fish") * (pl.col("month").dt.month() - 9))
    table = forecast_cpue(rising, "ALB", end="2022-12").table
    by_month = table.group_by("month", maintain_order=True).agg(pl.mean("predicted"))["predicted"]
    assert (by_month.diff().drop_nulls() < 0.002 * by_month.mean()).all()
