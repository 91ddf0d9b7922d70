"""Local days and months, and the period that a run covers."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.tracks.steps import Ints


@dataclass(frozen=True)
class Calendar:
    days: pl.Series
    edges: Ints
    """When each day starts, and then when the last ends, in milliseconds since 1970."""
    first: int
    stop: int
    """The period: the place of its first day, and of the one after its last."""

    @classmethod
    def covering(
        cls, first_ms: int, last_ms: int, timezone: str, start: date | None, end: date | None
    ) -> Self:
        zone = ZoneInfo(timezone)
        first, last = (datetime.fromtimestamp(ms / 1000, zone).date() for ms in (first_ms, last_ms))
        if (start or first) > last or (end or last) < first:
            raise InputError(f"The positions run from {first} to {last}, outside --from and --to.")
        days = [first + timedelta(offset) for offset in range((last - first).days + 2)]
        edges = np.array(
            [round(datetime.combine(day, time(), zone).timestamp() * 1000) for day in days]
        )
        return cls(
            pl.Series(days[:-1]),
            edges,
            (max(start or first, first) - first).days,
            (min(end or last, last) - first).days + 1,
        )

    @property
    def period_ms(self) -> tuple[int, int]:
        return int(self.edges[self.first]), int(self.edges[self.stop])

    def day_of(self, milliseconds: Ints) -> Ints:
        return np.searchsorted(self.edges, milliseconds, "right") - 1

    def overlaps(self, start: pl.Expr, end: pl.Expr) -> pl.Expr:
        return (end.dt.epoch("ms") >= self.period_ms[0]) & (
            start.dt.epoch("ms") < self.period_ms[1]
        )


def parse_period(
    start: str | date | None, end: str | date | None
) -> tuple[date | None, date | None]:
    """The first and last day. A month stands for all its days.

    >>> parse_period("2021-01", "2021-02")
    (datetime.date(2021, 1, 1), datetime.date(2021, 2, 28))
    """
    first, last = _day(start, "--from", is_end=False), _day(end, "--to", is_end=True)
    if first and last and first > last:
        raise InputError(f"--from {first} is after --to {last}.")
    return first, last


def _day(text: str | date | None, option: str, is_end: bool) -> date | None:
    if text is None or isinstance(text, date):
        return text and date(text.year, text.month, text.day)
    try:
        year, month, *day = map(int, text.replace("/", "-").split("-"))
        if year < 1900 or len(day) > 1:
            raise ValueError(text)
        first = date(year, month, day[0] if day else 1)
    except ValueError:
        raise InputError(
            f"{option} {text} is neither a day, as in 2021-09-01, nor a month, as in 2021-09."
        ) from None
    return (first + timedelta(31)).replace(day=1) - timedelta(1) if is_end and not day else first
