from datetime import date

import pytest
from stocks import month, tiny_history

from fishgrounds.errors import InputError
from fishgrounds.forecast.periods import backtest_months, forecast_months, parse_leads

HISTORY = tiny_history(
    ("2015-03", 2.5, 2.5, 1, 1), ("2015-08", 2.5, 2.5, 1, 1), ("2018-10", 2.5, 2.5, 1, 1)
)


@pytest.mark.parametrize(
    ("today", "start", "end", "expected"),
    [
        ("2018-11-20", None, None, ("2018-10", "2018-11", "2019-10")),
        ("2020-06-20", None, None, ("2018-10", "2018-11", "2020-12")),
        ("2027-01-02", None, None, ("2018-10", "2018-11", "2021-10")),
        ("2018-11-20", "2019-03", "2019-04", ("2018-10", "2019-03", "2019-04")),
        ("2018-11-20", "2019-3", "2019/4", ("2018-10", "2019-03", "2019-04")),
        ("2018-11-20", 2019, 2020, ("2018-10", "2019-01", "2020-12")),
        ("2018-11-20", date(2019, 3, 9), None, ("2018-10", "2019-03", "2020-02")),
        ("2027-01-02", "2017-01", None, ("2016-12", "2017-01", "2017-12")),
    ],
)
def test_origin_first_and_last_month(today, start, end, expected):
    origin, months = forecast_months(HISTORY, start, end, date.fromisoformat(today))
    assert (origin, months[0], months[-1]) == tuple(map(month, expected))


@pytest.mark.parametrize(
    ("start", "end", "message"),
    [
        (None, "2021-11", "37 months after .* limit is 36"),
        ("2022-01", None, "limit is 36"),
        ("2015-03", None, "nothing to learn from"),
        ("2019-05", "2019-04", "is after"),
        (None, "2018-10", "before the first month"),
        ("2019-13", None, "start='2019-13' is not a year, a month"),
    ],
)
def test_months_that_cannot_be_forecast(start, end, message):
    with pytest.raises(InputError, match=message):
        forecast_months(HISTORY, start, end, date(2020, 1, 1))


def test_catch_dated_in_the_future_is_refused():
    with pytest.raises(InputError, match="runs to 2018-10, which has not yet come"):
        forecast_months(HISTORY, None, None, date(2018, 9, 30))


def test_by_default_the_last_three_years_are_tested():
    assert backtest_months(HISTORY, None, [1]) == range(month("2015-11"), month("2018-11"))


def test_test_years_end_with_the_data():
    assert backtest_months(HISTORY, (2018, 2030), [36]) == range(month("2018-01"), month("2018-11"))


@pytest.mark.parametrize(
    ("years", "message"),
    [("2017", "has no fishing"), (2015, "shorter `leads`"), ("2018-2016", "rising range")],
)
def test_years_that_cannot_be_tested(years, message):
    with pytest.raises(InputError, match=message):
        backtest_months(HISTORY, years, [1, 6])


@pytest.mark.parametrize("leads", ["0", "37", "1,,3", "1.5", "", [], -1])
def test_leads_outside_1_to_36(leads):
    with pytest.raises(InputError, match="from 1 to 36"):
        parse_leads(leads)
