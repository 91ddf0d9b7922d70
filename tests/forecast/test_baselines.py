import pytest
from stocks import asked, tiny_history

from fishgrounds.forecast.baselines import Climatology, LastValue

HISTORY = tiny_history(
    ("2018-03", 177.5, 2.5, 10, 1),
    ("2019-03", 177.5, 2.5, 10, 9),
    ("2019-04", 177.5, 2.5, 80, 10),
    ("2019-01", -167.5, 2.5, 10, 1),
)


def test_climatology_pools_the_month_then_the_cell():
    targets = asked(HISTORY, ("2020-03", 177.5, 2.5), ("2020-07", 177.5, 2.5))
    assert Climatology().predict(HISTORY, targets).tolist() == pytest.approx([20 / 10, 100 / 20])


def test_last_value_is_the_newest_report():
    targets = asked(HISTORY, ("2020-03", 177.5, 2.5), ("2020-03", -167.5, 2.5))
    assert LastValue().predict(HISTORY, targets).tolist() == [8, 10]


def test_an_unfished_cell_takes_its_neighbours_across_180_by_inverse_square_distance():
    predicted = LastValue().predict(HISTORY, asked(HISTORY, ("2020-03", -177.5, 2.5)))
    assert predicted.item() == pytest.approx((8 + 10 / 4) / (1 + 1 / 4), rel=1e-3)
