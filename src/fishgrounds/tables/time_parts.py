"""A time that is spread over columns, such as year, month, day, hour and minute."""

from collections.abc import Mapping

import polars as pl

from fishgrounds.tables.matching import Role
from fishgrounds.tables.times import join_date_and_clock
from fishgrounds.tables.values import tidy

_DAY_ALONE = r"^[^:]*( 00:00:00)?$"  # a workbook gives a bare date the clock 00:00:00


def join_time_parts(cells: pl.Series, parts: Mapping[Role, pl.Series]) -> pl.Series:
    """One text for each row. `cells` hold a whole time, a clock, a date or a day of the month.

    >>> parts = {Role.HOUR: pl.Series([9]), Role.MINUTES: pl.Series([5])}
    >>> join_time_parts(pl.Series(["2021-09-18"]), parts).item()
    '2021-09-18 09:05:00'
    """
    if Role.YEAR in parts and Role.MONTH in parts:
        cells = _digits(parts[Role.YEAR]) + "-" + _digits(parts[Role.MONTH]) + "-" + _digits(cells)
    elif Role.DATE in parts:
        cells = join_date_and_clock(parts[Role.DATE], cells)
    if Role.HOUR in parts and _are_days(cells):
        cells = join_date_and_clock(cells, _clock(parts))
    if Role.HALF_OF_DAY in parts and cells.dtype == pl.String:
        half = tidy(parts[Role.HALF_OF_DAY]).str.replace_all(".", "", literal=True)
        is_in_doubt = cells.str.contains(r"[ T](0?[1-9]|1[012]):[\d:]+$") & half.is_not_null()
        cells = (cells + " " + half).zip_with(is_in_doubt.fill_null(False), cells)
    return cells


def _are_days(cells: pl.Series) -> bool:
    text = cells.cast(pl.String).str.strip_suffix(".000000")
    is_whole_time = text.str.contains(r"\d{9}|^\d{5}\.\d")  # as one number
    return (text.str.contains(_DAY_ALONE) & ~is_whole_time).all()


def _clock(parts: Mapping[Role, pl.Series]) -> pl.Series:
    clock = _digits(parts[Role.HOUR])
    if Role.MINUTES not in parts and (clock.str.len_bytes() > 2).any():  # as in 09:30 or 0930
        return clock
    for role in (Role.MINUTES, Role.SECONDS):
        clock = clock + ":" + (_digits(parts[role]) if role in parts else "00")
    return clock


def _digits(cells: pl.Series) -> pl.Series:
    return tidy(cells).str.strip_suffix(".0").str.zfill(2)
