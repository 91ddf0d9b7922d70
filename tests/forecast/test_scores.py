from datetime import date

import numpy as np
import polars as pl
import pytest

from fishgrounds.forecast.scores import score


def test_scores_by_hand():
    observed, error = np.array([1.0, 2, 3, 4, 5, 9]), np.array([9.0, 0, 0, 0, -1, -2])
    rows = pl.DataFrame({"observed": observed, "effort": [5.0, 1, 1, 1, 1, 1]})
    rows = rows.with_columns(lead=1, month=date(2020, 1, 1), lower=2.0, upper=5.0)
    both = [("own", error), ("climatology", 4 * error)]
    scores = score(
        pl.concat(
            rows.with_columns(model=pl.lit(name), predicted=observed + by) for name, by in both
        )
    )
    assert scores.drop("model").row(0, named=True) == pytest.approx(
        {
            "lead": 1,
            "n": 6,
            "rmse": (86 / 6) ** 0.5,
            "mae": 2,
            "bias": 1,
            "r": np.corrcoef(observed, observed + error)[0, 1],
            "weighted_rmse": 41**0.5,
            "coverage": 4 / 6,
            "top5_cpue": (1 + 9 + 4 + 5 + 3) / 5,
            "mean_cpue": 4,
            "skill": 0.75,
            "baseline": "climatology",
            "gain": 0.75,
            "verdict": "no clear gain",
        }
    )


@pytest.mark.parametrize(
    ("errors", "verdict"),
    [([1.0, 1.2, 0.9], "better"), ([0.0, 0.0, 3.3], "no clear gain"), ([2.0, 2.0, 2.1], "worse")],
)
def test_a_verdict_is_against_the_best_baseline_and_allows_for_chance(errors, verdict):
    rows = pl.DataFrame({"month": [date(year, 1, 1) for year in (2018, 2019, 2020)]})
    rows = rows.with_columns(lead=1, observed=0.0, effort=1.0)
    by_model = {"own": errors, "climatology": [5.0] * 3, "constant": [2.0] * 3}
    predictions = pl.concat(
        rows.with_columns(model=pl.lit(name), predicted=pl.Series(predicted))
        for name, predicted in by_model.items()
    )
    own = score(predictions).row(0, named=True)
    assert (own["baseline"], own["verdict"]) == ("constant", verdict)
    assert own["gain"] == pytest.approx(1 - np.sqrt(np.mean(np.square(errors))) / 2)
