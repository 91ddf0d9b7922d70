"""From the tables that were read to a `History`: each source is screened, and gets its own cut."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import polars as pl

from fishgrounds.catch import CatchTable
from fishgrounds.forecast.breaks import (
    BreakSettings,
    break_notes,
    find_breaks,
    for_whole_years,
    mended,
)
from fishgrounds.forecast.history import History, OtherFleets
from fishgrounds.forecast.keys import with_keys
from fishgrounds.forecast.known_ocean import OceanRecord, OceanSettings
from fishgrounds.forecast.screening import ScreenSettings, without_mistakes
from fishgrounds.months import month_number, month_start
from fishgrounds.notes import Note
from fishgrounds.progress import Progress

if TYPE_CHECKING:
    from fishgrounds.ocean import Ocean

_CELL_MONTH = ("month", "lon", "lat")


@dataclass(frozen=True)
class Screening:
    reports: ScreenSettings
    breaks: BreakSettings


@dataclass(frozen=True, eq=False)
class Sources:
    """Everything that was read, before it is cut at an origin."""

    catch: CatchTable
    """The catch whose CPUE is forecast: of all fleets, of one flag, or of a logbook."""
    ocean: "Ocean | None" = None
    public: CatchTable | None = None
    """Where `catch` is one fleet's, the tables of all fleets."""
    is_logbook: bool = False
    """Otherwise `catch` is a part of the public tables, and is as old as they are."""

    @property
    def fleet_in_words(self) -> str:
        """Whose CPUE is forecast."""
        if self.is_logbook:
            return "a logbook"
        names = self.catch.by_fleet["fleet"].unique()
        return f"the fleet {names[0]}" if len(names) == 1 and names[0] else "all fleets"

    def public_lag(self, origin: int) -> int:
        """By how many months the public tables end before a logbook's origin."""
        if self.public is None or not self.is_logbook:
            return 0
        return max(origin - month_number(self.public.rows["month"][-1]), 0)

    def ocean_months_ahead(self, origin: int, last_known_month: int) -> int:
        """How far past the origin the ocean runs. A variable that is published late counts so."""
        variables = self.ocean.variables.values() if self.ocean else ()
        ends = [month_number(max(each.months)) + each.delay for each in variables if each.months]
        newest = min(max(ends, default=origin), last_known_month)
        return max(newest - origin, 0)

    def history(
        self, origin: int, public_lag: int, screening: Screening | None, *, with_hindsight: bool
    ) -> tuple[History, list[Note]]:
        """The catch that a model may see at an origin, with notes on what was kept from it.

        Without hindsight, each month is screened as it could have been at the time.
        """
        table = self.catch
        public_origin = origin - public_lag
        public_rows = (self.public or table).by_fleet
        public_rows = public_rows.filter(pl.col("month") <= month_start(public_origin))
        notes = []
        if screening:
            breaks = find_breaks(public_rows, screening.breaks)
            if with_hindsight:
                breaks = for_whole_years(breaks, public_rows)
            notes += break_notes(breaks, origin)
            public_rows = mended(public_rows, breaks)
            if not self.is_logbook and not breaks.is_empty():
                table = replace(table, rows=_pooled(mended(table.by_fleet, breaks)))

        history = History.from_table(table).until(origin)
        if screening:
            history, mistake_notes = without_mistakes(history, screening.reports)
            notes += mistake_notes

        if not self.is_logbook:
            own_names = table.by_fleet["fleet"].unique().to_list()
            public_rows = public_rows.filter(~pl.col("fleet").is_in(own_names))
        if public_rows.is_empty():
            return history, notes
        pooled = replace(History.of(_pooled(public_rows), table.grid), origin=public_origin)
        if screening:
            pooled, mistake_notes = without_mistakes(pooled, screening.reports)
            notes += mistake_notes
        return replace(history, other_fleets=_other_fleets(pooled, public_rows)), notes

    def add_ocean(
        self,
        history: History,
        cells: pl.DataFrame,
        first_target_month: int,
        settings: OceanSettings,
        progress: Progress,
    ) -> History:
        """The history with the ocean over `cells` (`lon, lat`), as far as a model may look."""
        if self.ocean is None:
            return history
        first = settings.first_month_needed(history.first_month, first_target_month)
        last = history.origin + history.ocean_cut.months_ahead
        record = OceanRecord(self.ocean, cells, history.grid, first, last, progress, settings)
        return history.with_ocean(record)


def _pooled(by_fleet: pl.DataFrame) -> pl.DataFrame:
    totals = by_fleet.group_by(_CELL_MONTH, maintain_order=True).agg(pl.sum("catch", "effort"))
    return totals.with_columns(cpue=pl.col("catch") / pl.col("effort"))


def _other_fleets(pooled: History, by_fleet: pl.DataFrame) -> OtherFleets:
    """`by_fleet` loses the cell-months that were screened out of `pooled`."""
    rows = by_fleet.join(pooled.catch, on=_CELL_MONTH, how="semi")
    rows = with_keys(rows, pooled.grid).sort("month_number", "cell", "fleet")
    rows = rows.with_columns(cpue=pl.col("catch") / pl.col("effort"))
    return OtherFleets(pooled, replace(pooled, catch=rows))
