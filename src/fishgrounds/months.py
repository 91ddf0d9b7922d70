"""Months as whole numbers, so that a lag is a subtraction.

A month number counts from January 1970, as NumPy does. Its remainder by 12 is the month of the
year, from 0 for January.
"""

from datetime import date
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

MONTHS_PER_YEAR = 12
_FIRST_YEAR = 1970

_Whole = TypeVar("_Whole", int, NDArray[np.integer], pl.Expr)


def month_number_of(year: _Whole, month: _Whole | int = 1) -> _Whole:
    """The number of a calendar month, where `month` runs from 1 to 12.

    >>> month_number_of(2021, 9)
    620
    """
    return (year - _FIRST_YEAR) * MONTHS_PER_YEAR + month - 1


def month_number(day: date) -> int:
    """The number of the month in which a day lies."""
    return month_number_of(day.year, day.month)


def month_numbers(days: pl.Expr) -> pl.Expr:
    """`month_number` of a column of dates."""
    return month_number_of(days.dt.year().cast(pl.Int64), days.dt.month())


def year_of(number: _Whole) -> _Whole:
    """
    >>> year_of(620)
    2021
    """
    return _FIRST_YEAR + number // MONTHS_PER_YEAR


def month_of_year(number: _Whole) -> _Whole:
    """From 0 for January to 11 for December.

    >>> month_of_year(620)
    8
    """
    return number % MONTHS_PER_YEAR


def month_start(number: int) -> date:
    """
    >>> month_start(620)
    datetime.date(2021, 9, 1)
    """
    return date(year_of(int(number)), month_of_year(int(number)) + 1, 1)


def month_name(number: int) -> str:
    """
    >>> month_name(620)
    '2021-09'
    """
    return f"{year_of(int(number))}-{month_of_year(int(number)) + 1:02}"


def months_of(years: range) -> range:
    """The numbers of all months of those years."""
    return range(month_number_of(years.start), month_number_of(years.stop))
