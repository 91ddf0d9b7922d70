"""From a catch table and ocean files to a history, with notes on what a reader should know about it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from fishgrounds.catch import CatchTable
from fishgrounds.forecast.history import History
from fishgrounds.forecast.known_ocean import OCEAN_SETTINGS, OceanRecord
from fishgrounds.forecast.results import Basis
from fishgrounds.months import month_name, month_start
from fishgrounds.progress import Progress

if TYPE_CHECKING:
    from fishgrounds.ocean import Ocean

_OCEAN_COLUMNS = {
    "variable": pl.String,
    "source": pl.String,
    "timing": pl.String,
    "first": pl.Date,
    "last": pl.Date,
}
_THIN_SHARE = 0.4


def assemble(
    table: CatchTable,
    history: History,
    ocean: "Ocean | None",
    cells: pl.DataFrame,
    first: int,
    progress: Progress,
) -> Basis:
    """`cells` are all that will be forecast, and `first` is the first month to be."""
    notes, variables = [*map(str, table.notes), *_catch_notes(history)], []
    if ocean is not None:
        earliest = OCEAN_SETTINGS.first_month_needed(history.first_month, first)
        history = history.with_ocean(
            OceanRecord(ocean, cells, history.grid, earliest, history.origin, progress)
        )
        for name, one in ocean.variables.items():
            months = one.months or [None]  # type: ignore[list-item]
            variables.append((name, one.source, one.timing.words, months[0], months[-1]))
            if one.months and month_start(history.origin - one.delay) not in one.months:
                notes.append(
                    f"The ocean data has no {name} for {month_name(history.origin - one.delay)}."
                )
        notes += map(str, ocean.notes)
    return Basis(
        table, history, pl.DataFrame(variables, _OCEAN_COLUMNS, orient="row"), tuple(notes)
    )


def _catch_notes(history: History) -> Iterator[str]:
    months = history.origin - history.first_month + 1
    if months < 24:
        yield f"There are only {months} months of catch data. Seasons cannot be told from trends in under two years."
    newest, year_before = (
        len(history.recent(1)),
        len(history.until(history.origin - min(months - 1, 12)).recent(1)),
    )
    if newest < _THIN_SHARE * year_before:
        yield (
            f"The newest month, {month_name(history.origin)}, has {newest:,} fished cells against {year_before:,} "
            "earlier. It may be incomplete."
        )
    fished = history.catch["month_number"].unique().sort()
    if len(fished) > 1 and fished[-1] - fished[-2] > 12:
        yield (
            f"No fishing is reported between {month_name(fished[-2])} and the newest month, {month_name(fished[-1])}. "
            "Check that its dates are right."
        )
    if not history.catch["cpue"].sum():
        yield "Every reported catch is zero."
