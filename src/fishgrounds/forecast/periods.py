"""The months and leads that a user asks for, checked against the data."""

from collections.abc import Iterable
from datetime import date

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.forecast.history import MAX_LEAD, History
from fishgrounds.language import fill
from fishgrounds.months import month_name, month_number, months_of
from fishgrounds.periods import When, Years, parse_months, parse_years

Leads = str | int | Iterable[int]

_DEFAULT_FORECAST_MONTHS = 12
_DEFAULT_MONTHS_PAST_TODAY = 6
_DEFAULT_TEST_MONTHS = 36


def forecast_months(
    history: History, start: When | None, end: When | None, today: date
) -> tuple[int, range]:
    """The origin, and the months to forecast.

    A start within the data moves the origin back to the month before it.
    """
    first, last = parse_months(start, end)
    if first is None:
        first = history.origin + 1
    origin = min(first - 1, history.origin)
    if origin < history.first_month:
        raise InputError(
            f"{Argument('start', month_name(first))} leaves nothing to learn from: the catch data "
            f"starts in {month_name(history.first_month)}. Choose a later month."
        )
    if origin > month_number(today):
        raise InputError(
            f"The catch data runs to {month_name(origin)}, which has not yet come. Correct its "
            f"dates, or {Argument('date_order')}."
        )

    if last is None:
        last = _default_last_month(history, origin, first, today)
    if last > origin + MAX_LEAD:
        raise InputError(
            f"{month_name(last)} is {last - origin} months after the newest catch, of "
            f"{month_name(origin)}, and the limit is {MAX_LEAD}. Choose months up to "
            f"{month_name(origin + MAX_LEAD)}, or add newer data."
        )
    if last < first:
        raise InputError(
            f"{Argument('end', month_name(last))} is before the first month to forecast, "
            f"{month_name(first)}. Choose a later {Argument('end')} or an earlier "
            f"{Argument('start')}."
        )
    return origin, range(first, last + 1)


def backtest_months(history: History, years: Years | None, leads: list[int]) -> range:
    """The months of those years that the data covers, or else its last three years."""
    after_data = history.origin + 1
    if years is None:
        asked = range(after_data - _DEFAULT_TEST_MONTHS, after_data)
        period = "the test years"
    else:
        asked = months_of(parse_years(years, "test_years"))
        period = str(Argument("test_years", years))
    extent = (
        f"the catch data runs from {month_name(history.first_month)} to "
        f"{month_name(history.origin)}"
    )
    if not _has_fishing(history, asked):
        raise InputError(f"{period} has no fishing: {extent}. Choose years within it.")

    months = range(max(asked.start, history.first_month), min(asked.stop, after_data))
    within_reach = range(history.first_month + max(leads), months.stop)
    if not _has_fishing(history, within_reach):
        longest_lead = fill("{count} months", count=max(leads))
        raise InputError(
            f"No month of {period} has data from {longest_lead} before it: {extent}. "
            f"Choose shorter {Argument('leads')} or later years."
        )
    return months


def parse_leads(leads: Leads) -> list[int]:
    """The leads in months, in rising order and each once.

    >>> parse_leads("12, 1,3")
    [1, 3, 12]
    """
    if isinstance(leads, str):
        texts = leads.split(",")
    elif isinstance(leads, Iterable):
        texts = [str(lead) for lead in leads]
    else:
        texts = [str(leads)]
    if not texts or not all(map(_is_lead, texts)):
        raise InputError(
            f"{Argument('leads', leads)} is not a list of whole months from 1 to {MAX_LEAD}, as "
            "in 1,3,12."
        )
    return sorted({int(text) for text in texts})


def leads_from_catch(leads: list[int], catch_lag: int) -> list[int]:
    """How old the catch is at each lead, when it is that much older than the ocean."""
    if max(leads) + catch_lag > MAX_LEAD:
        raise InputError(
            f"With {Argument('catch_lag', catch_lag)}, the catch is {max(leads) + catch_lag} "
            f"months old at lead {max(leads)}, and the limit is {MAX_LEAD}. Leads count from the "
            f"newest ocean month: choose shorter {Argument('leads')}, or a shorter lag."
        )
    return [lead + catch_lag for lead in leads]


def _default_last_month(history: History, origin: int, first: int, today: date) -> int:
    last = first + _DEFAULT_FORECAST_MONTHS - 1
    uses_newest_catch = origin == history.origin
    if uses_newest_catch:  # public tables are years old, and their users want the months to come
        last = max(last, month_number(today) + _DEFAULT_MONTHS_PAST_TODAY)
    last = min(last, origin + MAX_LEAD)
    return max(last, first)


def _has_fishing(history: History, months: range) -> bool:
    return history.rows_before(months.start) < history.rows_before(months.stop)


def _is_lead(text: str) -> bool:
    return text.strip().isdecimal() and 1 <= int(text) <= MAX_LEAD
