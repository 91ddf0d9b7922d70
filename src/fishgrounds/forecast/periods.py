"""The months and leads that a user asks for, checked against the data."""

from collections.abc import Iterable
from datetime import date

from fishgrounds.errors import InputError
from fishgrounds.forecast.history import MAX_LEAD, History
from fishgrounds.months import month_name, month_number, months_of
from fishgrounds.periods import Years, parse_years

Month = str | date

_LEAST_MONTHS, _MONTHS_PAST_TODAY, _TEST_MONTHS = 12, 6, 36


def forecast_months(
    history: History, start: Month | None, end: Month | None, today: date
) -> tuple[int, range]:
    """The origin and the months to forecast. A start within the data moves the origin back to the month before it."""
    first = history.origin + 1 if start is None else _parse_month(start, "--from")
    origin = min(first - 1, history.origin)
    if origin < history.first_month:
        raise InputError(
            f"--from {month_name(first)} leaves nothing to learn from: the catch data starts in "
            f"{month_name(history.first_month)}. Choose a later month."
        )
    if origin > month_number(today):
        raise InputError(
            f"The catch data runs to {month_name(origin)}, which has not yet come. Correct its dates, or --date-order."
        )
    if end is not None:
        last = _parse_month(end, "--to")
    else:
        wanted = month_number(today) + _MONTHS_PAST_TODAY if origin == history.origin else 0
        last = max(min(max(first + _LEAST_MONTHS - 1, wanted), origin + MAX_LEAD), first)
    if last > origin + MAX_LEAD:
        raise InputError(
            f"{month_name(last)} is {last - origin} months after the newest catch, of {month_name(origin)}, and the "
            f"limit is {MAX_LEAD}. Choose months up to {month_name(origin + MAX_LEAD)}, or add newer data."
        )
    if last < first:
        raise InputError(
            f"--to {month_name(last)} is before the first month to forecast, {month_name(first)}. "
            "Choose a later --to or an earlier --from."
        )
    return origin, range(first, last + 1)


def backtest_months(history: History, years: Years | None, leads: list[int]) -> range:
    """The months of those years up to the end of the data, or else its last three years."""
    start, stop, given = history.origin + 1 - _TEST_MONTHS, history.origin + 1, "the test years"
    if years is not None:
        tested = months_of(parse_years(years, "test_years"))
        start, stop, given = tested.start, tested.stop, f"--test-years {years}"
    span = f"the catch data runs from {month_name(history.first_month)} to {month_name(history.origin)}"
    if history.rows_before(start) == history.rows_before(stop):
        raise InputError(f"{given} has no fishing: {span}. Choose years within it.")
    months = range(max(start, history.first_month), min(stop, history.origin + 1))
    if history.rows_before(history.first_month + max(leads)) >= history.rows_before(months.stop):
        raise InputError(
            f"No month of {given} has data from {max(leads)} months before it: {span}. "
            "Choose shorter --leads or later years."
        )
    return months


def parse_leads(leads: str | int | Iterable[int]) -> list[int]:
    texts = (
        leads.split(",")
        if isinstance(leads, str)
        else [leads]
        if isinstance(leads, int)
        else list(leads)
    )
    if not texts or not all(
        str(text).strip().isdecimal() and 1 <= int(text) <= MAX_LEAD for text in texts
    ):
        raise InputError(
            f"--leads {leads!r} is not a list of whole months from 1 to {MAX_LEAD}, as in 1,3,12."
        )
    return sorted({int(text) for text in texts})


def _parse_month(month: Month, option: str) -> int:
    try:
        return month_number(
            month if isinstance(month, date) else date.fromisoformat(f"{month.strip()}-01")
        )
    except ValueError:
        raise InputError(f"{option} {month!r} is not a month, as in 2021-09.") from None
