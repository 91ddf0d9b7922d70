"""Which calendar months the steps of a time axis describe.

Months are counted from January 1970, as NumPy counts them. An instant is its month plus the part of that month gone
by, which makes every calendar look alike.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Any

import cftime
import numpy as np
import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.months import month_name

ABOUT_A_MONTH = (0.85, 1.3)
MONTH_COUNTS = [[first + month for month in range(12)] for first in (0, 0.5, 1)]
ARGO_NAME = re.compile(r"BOA_Argo_(\d{4})_(0[1-9]|1[0-2])", re.IGNORECASE)
_STEPS = pl.Schema({"step": pl.Int64, "stamp": pl.Float64, "month": pl.Int64, "share": pl.Float64})


class Timing(IntEnum):
    """How a variable changes with time, the most informative first."""

    DATED = 0
    MONTHLY_CLIMATOLOGY = 1
    CONSTANT_CLIMATOLOGY = 2

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True, eq=False)
class Steps:
    timing: Timing
    table: pl.DataFrame
    """`step, stamp, month, share`: a row for each month that a step touches, with the share of that month that it
    covers where the file says so. A climatology's months are 0 to 11."""


def name_months(months: Iterable[int], most: int = 6) -> str:
    """Write months as ranges.

    >>> name_months([0, 1, 2, 5])
    '1970-01 to 1970-03, 1970-06'
    """
    ordered = np.unique(list(months))
    runs = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1)
    names = [" to ".join(dict.fromkeys(map(month_name, run[[0, -1]]))) for run in runs]
    return ", ".join(names[:most]) + (
        f" and {sum(map(len, runs[most:]))} more" if len(runs) > most else ""
    )


def steps_of_axis(
    values: np.ndarray, attributes: Mapping[str, Any], bounds: np.ndarray | None, source: str
) -> Steps:
    """Read a time axis that has not been decoded."""
    units = str(attributes.get("units", "")).strip()
    if units.lower() in ("", "month", "months") and values.tolist() in MONTH_COUNTS:
        return _climatology([(month, month + 1) for month in range(12)])
    try:
        calendar = str(attributes.get("calendar", "standard")).lower()
        stamps = _instants(values, units, calendar)
        spans = None if bounds is None else np.sort(_instants(bounds, units, calendar), axis=1)
    except (ValueError, OverflowError, TypeError) as error:
        raise InputError(
            f"{source}: the time axis cannot be read from its units {units!r} ({error}). "
            "Give it units such as 'days since 1970-01-01'."
        ) from error
    if (
        "climatology" in attributes and spans is not None and len(spans) < 12
    ):  # seasons, or the whole year
        return _climatology(spans.tolist())
    if (
        "climatology" in attributes or stamps.max() < (2 - 1970) * 12
    ):  # years 0 and 1 stand for no year at all
        return _climatology([(month, month + 1) for month in np.floor(stamps)])
    return _dated(stamps, spans, source)


def steps_without_axis(attributes: Mapping[str, Any], source: str) -> Steps:
    """Date a single field by the period that its file declares, as NASA's do. With none, it holds for all time."""
    period = [attributes.get(f"time_coverage_{end}") for end in ("start", "end")]
    if None in period:
        return _climatology([(0, 12)])
    try:
        dates = [datetime.fromisoformat(str(text)) for text in period]
    except ValueError as error:
        raise InputError(
            f"{source}: its time coverage {period} is not two ISO dates. Give it a time axis."
        ) from error
    start, end = (_instant(cftime.datetime(*date.timetuple()[:6])) for date in dates)
    if end - start > 11:
        return _climatology([(start, end)])
    return _dated(np.array([(start + end) / 2]), np.array([[start, end]]), source, whole_steps=True)


def steps_in_name(file_name: str) -> Steps | None:
    """BOA-Argo's time axis cannot be decoded, so its month is taken from the file's name."""
    if (found := ARGO_NAME.search(file_name)) is None:
        return None
    month = (int(found[1]) - 1970) * 12 + int(found[2]) - 1
    return _steps(Timing.DATED, [(0, month + 0.5, month, 1.0)])


def _instants(values: np.ndarray, units: str, calendar: str) -> np.ndarray:
    if not np.isfinite(values).all():
        raise ValueError("some times are missing")
    if (
        origin := re.match(r"months? since (\d+)-(\d+)(?:-(\d+))?", units, re.IGNORECASE)
    ) is not None:
        return (
            (int(origin[1]) - 1970) * 12
            + int(origin[2])
            - 1
            + (int(origin[3] or 1) - 1) / 31
            + values
        )
    if re.search(r"since 0+-", units) and calendar in ("standard", "gregorian"):
        calendar = "proleptic_gregorian"  # the standard calendar has no year 0
    return np.vectorize(_instant, otypes=[float])(cftime.num2date(values, units, calendar))


def _instant(date: Any) -> float:
    days = date.day - 1 + (date.hour + date.minute / 60) / 24
    return (date.year - 1970) * 12 + date.month - 1 + days / date.daysinmonth


def _dated(
    stamps: np.ndarray, spans: np.ndarray | None, source: str, *, whole_steps: bool = False
) -> Steps:
    rows: list[tuple[int, float, int, float | None]] = []
    for step, stamp in enumerate(stamps):
        start, end = (stamp, stamp) if spans is None else spans[step]
        middle = (start + end) / 2
        if end - start > ABOUT_A_MONTH[1]:
            raise InputError(
                f"{source}: step {step + 1} is a mean over {end - start:.0f} months, from {month_name(start // 1)}. "
                "Give monthly, weekly or daily data."
            )
        if end - start >= ABOUT_A_MONTH[0]:
            rows.append((step, middle, int(middle // 1), 1.0))
        elif whole_steps or start == end:
            rows.append((step, middle, int(middle // 1), (end - start) or None))
        else:  # a week may lie in two months
            months = range(int(start // 1), int(np.ceil(end)))
            rows += [
                (step, middle, month, min(end, month + 1) - max(start, month)) for month in months
            ]
    return _steps(Timing.DATED, rows)


def _climatology(spans: list[tuple[float, float]]) -> Steps:
    """Spans run from the start of the season in its first year to its end in the last, as CF has it."""
    rows = []
    for step, (start, end) in enumerate(spans):
        length = (round(end) - round(start) - 1) % 12 + 1
        months = [(round(start) + later) % 12 for later in range(length)]
        rows += [(step, float(month), month, 1.0) for month in months]
    if len(spans) > 12:  # a daily climatology has many steps to a month
        rows = [
            (step, stamp + step / len(spans), month, share) for step, stamp, month, share in rows
        ]
    constant = len(spans) == 1 and len(rows) == 12
    return _steps(Timing.CONSTANT_CLIMATOLOGY if constant else Timing.MONTHLY_CLIMATOLOGY, rows)


def _steps(timing: Timing, rows: Iterable[tuple[int, float, int, float | None]]) -> Steps:
    return Steps(timing, pl.DataFrame(list(rows), schema=_STEPS, orient="row"))
