"""catch.csv, landings by month, cell and species; and unmatched_landings.csv, all the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from fishgrounds.effort.batch import JudgedBatch
from fishgrounds.effort.cell_totals import CELL, KEYS
from fishgrounds.effort.landings.share import share_landings
from fishgrounds.effort.ledger import IS_FISHING
from fishgrounds.effort.output import Output, Run
from fishgrounds.notes import Note, finding, warning
from fishgrounds.tracks.steps import in_hours

_EFFORT = -1  # among the groups, which are species, marks the rows that hold fishing time


@dataclass(frozen=True)
class _Part:
    totals: pl.DataFrame
    """KEYS and an `amount`, in kg or milliseconds."""
    unmatched: pl.DataFrame
    matched_kg: float
    daily_kg: float


class Catch(Output[_Part]):
    names = ("catch", "unmatched_landings")

    @staticmethod
    def is_wanted(run: Run) -> bool:
        return run.extras.landings is not None

    def __init__(self, run: Run) -> None:
        assert run.extras.landings is not None
        self._landings = run.extras.landings
        self._species = pl.Enum(self._landings["species"].unique().sort())
        self._totals = run.cell_totals(["amount"])
        is_tracked = pl.col("vessel").is_in(run.fleet.positions.vessels.implode())
        untracked = self._landings.filter(~is_tracked)
        self._unmatched = [untracked.with_columns(reason=pl.lit("the vessel has no positions"))]
        self._mapped_kg = self._matched_kg = self._daily_kg = 0.0

    def measure(self, batch: JudgedBatch) -> _Part:
        own = self._landings.filter(pl.col("vessel").is_in(batch.tracks.names.implode()))
        fishing = batch.ledger.filter(IS_FISHING)
        shared = share_landings(batch.tracks, fishing, own, batch.job.calendar)
        species = pl.col("species").cast(self._species).to_physical().cast(pl.Int64)
        catch = shared.catch.select("in_period", *CELL, group=species, amount="kg")
        effort = shared.effort.select(
            "in_period",
            *CELL,
            group=pl.lit(_EFFORT, pl.Int64),
            amount=pl.col("ms").cast(pl.Float64),
        )
        mapped = pl.concat([catch, effort]).filter(batch.job.settings.is_mapped())
        totals = mapped.group_by(KEYS).agg(pl.sum("amount"))
        return _Part(totals, shared.unmatched, float(shared.catch["kg"].sum()), shared.daily_kg)

    def add(self, part: _Part) -> None:
        self._totals.add(part.totals)
        self._unmatched.append(part.unmatched)
        self._mapped_kg += float(part.totals.filter(pl.col("group") != _EFFORT)["amount"].sum())
        self._matched_kg += part.matched_kg
        self._daily_kg += part.daily_kg

    def chunks(self, name: str) -> Iterator[pl.DataFrame]:
        if name == "catch":
            yield from map(self._with_zeros, self._totals.chunks())
        else:
            yield pl.concat(self._unmatched).sort(pl.all(), nulls_last=True)

    def notes(self) -> Iterator[Note]:
        yield finding(
            "Of {landed:,.0f} kg landed, {mapped:,.0f} kg are in catch.csv, {outside:,.0f} kg were "
            "caught outside the region or period, and {unmatched:,.0f} kg match no fishing (see "
            "unmatched_landings.csv).",
            landed=self._landings["kg"].sum(),
            mapped=self._mapped_kg,
            outside=max(self._matched_kg - self._mapped_kg, 0),
            unmatched=pl.concat(self._unmatched)["kg"].sum(),
        )
        if self._daily_kg:
            yield warning(
                "{kg:,.0f} kg went to one day's fishing each, because the track shows no port. "
                "That suits only day trips.",
                kg=self._daily_kg,
            )

    def _with_zeros(self, totals: pl.DataFrame) -> pl.DataFrame:
        """A row for every species wherever there is effort with a landing record."""
        cell = ["month", "lon", "lat"]
        effort = totals.filter(group=_EFFORT).select(*cell, effort=in_hours(pl.col("amount")))
        species = self._species.categories.cast(self._species).to_frame("species")
        species = species.with_columns(group=pl.int_range(pl.len()))
        every_pair = effort.join(species, how="cross", maintain_order="left_right")
        rows = every_pair.join(totals, on=[*cell, "group"], how="left", maintain_order="left")
        return rows.select(*cell, "species", pl.col("amount").fill_null(0).alias("catch"), "effort")
