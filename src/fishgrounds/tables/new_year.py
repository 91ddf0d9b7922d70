"""Finding whether times that have no year run across New Year."""

import polars as pl

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.notes import Note, warning
from fishgrounds.tables.table import Table
from fishgrounds.tables.time_zones import to_local

_JANUARY = 1
_DECEMBER = 12
_MIN_WRAP_MONTHS = 10  # a step back from December to February is still a step across New Year
_MIN_SHARE_IN_ORDER = 0.9
_MAX_SHORT_SEASON_MONTHS = 6


class NewYearSurvey:
    """Watches the tables of one source, as read with every month in the assumed year."""

    def __init__(self) -> None:
        self._months: set[int] = set()
        self._crossing = ""
        """The place of a row that follows its vessel's last one across New Year."""

    def add(self, table: Table) -> None:
        for name in table.without_year:
            times = to_local(table.rows[name], table.time_zones.get(name, "UTC"))
            months = set(times.dt.month().drop_nulls().unique())
            self._months |= months
            if months and max(months) - min(months) >= _MIN_WRAP_MONTHS and not self._crossing:
                self._crossing = _find_crossing(table, times)

    def first_month(self) -> int:
        """The month in which the data starts, or 1 if it lies within one calendar year.

        September to April may be one season, or one year around a closed summer. Only the order
        of the rows tells. A few months around New Year are taken as one season in any order.
        """
        has_both_sides = {_DECEMBER, _JANUARY} <= self._months
        if not (has_both_sides or self._crossing):
            return _JANUARY
        if len(self._months) == _DECEMBER:
            if self._crossing:
                raise InputError(
                    f"{self._crossing}: the times have no year, cross New Year here, and cover "
                    f"every month. Add the years, or run each year with its own "
                    f"{Argument('assume_year')}."
                )
            return _JANUARY
        months = sorted(self._months)
        previous = dict(zip(months[1:], months, strict=False))
        start = max(previous, key=lambda month: month - previous[month])  # after the longest pause
        season_months = _DECEMBER - start + 1 + previous[start]
        return start if self._crossing or season_months <= _MAX_SHORT_SEASON_MONTHS else _JANUARY

    def notes(self, assume_year: int | None) -> list[Note]:
        if assume_year is None:
            return []
        if self.first_month() != _JANUARY:
            return [
                warning(
                    "The times have no year and cross New Year. They were taken to start in "
                    "{year} and to end in {next_year}.",
                    year=assume_year,
                    next_year=assume_year + 1,
                )
            ]
        if {_DECEMBER, _JANUARY} <= self._months:
            return [
                warning(
                    "The times have no year. Both January and December were taken to be in {year}.",
                    year=assume_year,
                )
            ]
        return []


def _find_crossing(table: Table, times: pl.Series) -> str:
    """In rows sorted oldest or newest first, a step of nearly a year against that order."""
    vessel = table.rows.get_column("vessel", default=0)
    rows = times.to_frame("time").with_columns(vessel=vessel)
    steps = rows.select(
        direction=pl.col("time").to_physical().diff().over("vessel").sign(),
        months=pl.col("time").dt.month().diff().over("vessel"),
    )
    forward = int((steps["direction"] > 0).sum())
    backward = int((steps["direction"] < 0).sum())
    if max(forward, backward) < _MIN_SHARE_IN_ORDER * (forward + backward):
        return ""
    months_against_order = -steps["months"] if forward > backward else steps["months"]
    crossings = (months_against_order >= _MIN_WRAP_MONTHS).arg_true()
    return table.place(crossings[0]) if len(crossings) else ""
