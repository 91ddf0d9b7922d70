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
