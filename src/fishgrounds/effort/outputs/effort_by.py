"""effort_by.csv: each cell's effort split by gear, metier, family or a vessel's column."""

from collections.abc import Iterator
from math import prod

import polars as pl

from fishgrounds.arguments import Argument
from fishgrounds.effort.batch import JudgedBatch
from fishgrounds.effort.cell_totals import EFFORT_SUMS, effort_rows, sum_effort
from fishgrounds.effort.output import Output, Run
from fishgrounds.errors import InputError
from fishgrounds.tables import header_key
from fishgrounds.tracks.fleet import Fleet
from fishgrounds.tracks.gear_table import FAMILY_NAMES
from fishgrounds.tracks.prepare import Tracks

_TAKEN = {
    *("month", "lon", "lat", "group", *EFFORT_SUMS),
    *("fishing_hours", "kw_hours", "hours_without_power"),
}
_MAX_GROUPS = 2**62


class _Factor:
    """One thing to split by: a column of the ledger, the logbook or the vessel file."""

    def __init__(self, name: str, fleet: Fleet) -> None:
        if name in _TAKEN:
            raise InputError(
                f"{Argument('by', name)} would clash with a column of the results. "
                "Rename it in the vessel file."
            )
        self.name = name
        key = header_key(name)
        logged_metiers = fleet.logbook.spells["metier"] if fleet.logbook else pl.Series()
        if key in ("gear", "family"):
            column = key
        elif key == "metier" and logged_metiers.count():
            column = "spell"
        else:
            column = fleet.register.column_called(name)
        self._by_vessel: pl.DataFrame | None = None
        if column == "gear":
            values = fleet.gear_names.names.replace("", None)
        elif column == "family":
            values = pl.Series(FAMILY_NAMES)
        elif column == "spell":
            values = logged_metiers.unique().extend_constant(None, 1)
        else:
            values = fleet.register.rows[column].cast(pl.String)
            self._by_vessel = pl.DataFrame(
                {"vessel": fleet.register.rows["vessel"], "value": values}
            )
        self._column = column
        self._values = values
        self.levels = values.unique().sort(nulls_last=True)
        self._enum = pl.Enum(self.levels.drop_nulls())

    def level_of(self, ledger: pl.DataFrame, tracks: Tracks) -> pl.Series:
        """Each row's place in `levels`."""
        if self._column == "spell":
            values = tracks.logged("metier", ledger["spell"])
        elif self._by_vessel is None:
            values = self._values.gather(ledger[self._column])
        else:
            own = tracks.names.to_frame().join(self._by_vessel, on="vessel", maintain_order="left")
            values = own["value"].gather(ledger["vessel"])
        places = values.cast(self._enum).to_physical().cast(pl.Int64)
        return places.fill_null(len(self.levels) - 1)

    def values_at(self, levels: pl.Series) -> pl.Series:
        return self.levels.cast(self._enum).gather(levels).rename(self.name)


class EffortByGroup(Output[pl.DataFrame]):
    """A group's number has one digit for each factor, in a base that is its number of levels."""

    names = ("effort_by",)

    @staticmethod
    def is_wanted(run: Run) -> bool:
        return bool(run.job.settings.by)

    def __init__(self, run: Run) -> None:
        settings = run.job.settings
        self._factors = [_Factor(name, run.fleet) for name in dict.fromkeys(settings.by)]
        if prod(len(factor.levels) for factor in self._factors) > _MAX_GROUPS:
            raise InputError(f"{Argument('by')} names too many columns. Give fewer.")
        self._totals = run.cell_totals(EFFORT_SUMS)

    def measure(self, batch: JudgedBatch) -> pl.DataFrame:
        fishing = batch.mapped_fishing
        group = pl.zeros(len(fishing), pl.Int64, eager=True)
        for factor in self._factors:
            group = group * len(factor.levels) + factor.level_of(fishing, batch.tracks)
        return sum_effort(fishing.with_columns(group=group))

    def add(self, part: pl.DataFrame) -> None:
        self._totals.add(part)

    def chunks(self, name: str) -> Iterator[pl.DataFrame]:
        for totals in self._totals.chunks():
            group = totals["group"]
            columns: list[pl.Series] = []
            for factor in reversed(self._factors):
                columns.insert(0, factor.values_at(group % len(factor.levels)))
                group = group // len(factor.levels)
            yield effort_rows(totals.with_columns(columns))
