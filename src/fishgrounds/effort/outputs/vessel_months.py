"""vessel_months.csv, each vessel's monthly return; and zones.csv, its sum by zone."""

from collections.abc import Iterator

import polars as pl

from fishgrounds.effort.batch import JudgedBatch
from fishgrounds.effort.ledger import IS_FISHING, hours_when
from fishgrounds.effort.output import RowsOutput, Run
from fishgrounds.effort.states import SEEN_AT_SEA, UNJUDGED


class VesselMonths(RowsOutput):
    names = ("vessel_months",)

    @staticmethod
    def is_wanted(run: Run) -> bool:
        return run.extras.zones is None

    def measure(self, batch: JudgedBatch) -> pl.DataFrame:
        return _monthly_returns(batch.ledger_in_period, batch)


class VesselMonthsByZone(RowsOutput):
    names = ("vessel_months", "zones")

    @staticmethod
    def is_wanted(run: Run) -> bool:
        return run.extras.zones is not None

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        assert run.extras.zones is not None
        self._zone_names = run.extras.zones.names.extend_constant(None, 1)  # last, no zone

    def measure(self, batch: JudgedBatch) -> pl.DataFrame:
        ledgers = batch.zone_ledgers_in_period()
        returns = pl.concat([_monthly_returns(ledger, batch, "zone") for ledger in ledgers])
        return returns.with_columns(zone=self._zone_names.gather(returns["zone"]))

    def chunks(self, name: str) -> Iterator[pl.DataFrame]:
        yield sum_zones(self.rows, "zone", "month") if name == "zones" else self.rows


def _monthly_returns(ledger: pl.DataFrame, batch: JudgedBatch, *keys: str) -> pl.DataFrame:
    """A day at sea is a local day with a ping at sea. Unjudged effort is empty, not zero."""
    is_unjudged = pl.col("state") == UNJUDGED
    was_judged = ~is_unjudged.any() | IS_FISHING.any()
    has_power = pl.col("power_kw").count() > 0
    at_sea = ledger.filter(pl.col("state").is_in(SEEN_AT_SEA))
    returns = at_sea.group_by("vessel", "month", *keys).agg(
        days_at_sea=pl.col("day").n_unique(),
        fishing_hours=pl.when(was_judged).then(hours_when(IS_FISHING)),
        kw_hours=pl.when(was_judged & has_power).then(hours_when(IS_FISHING * pl.col("power_kw"))),
        unjudged_hours=hours_when(is_unjudged),
    )
    return batch.with_names(returns)


def sum_zones(returns: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """Where no fishing was found but some time was not judged, the effort is empty, not zero."""
    hours = pl.col("fishing_hours")
    kwh = pl.col("kw_hours")
    fished = hours > 0
    some_power_is_known = (fished & kwh.is_not_null()).any()
    nobody_fished = ~fished.any() & (pl.sum("unjudged_hours") == 0)
    is_known = fished.any() | nobody_fished
    in_zones = returns.drop_nulls("zone")
    totals = in_zones.group_by(keys).agg(
        fishing_hours=pl.when(is_known).then(hours.sum()),
        kw_hours=pl.when(some_power_is_known | nobody_fished).then(kwh.sum()),
        vessels=pl.when(is_known).then(pl.col("vessel").filter(fished).n_unique()),
        hours_without_power=hours.filter(kwh.is_null()).sum(),
        unjudged_hours=pl.sum("unjudged_hours"),
    )
    return totals.sort(keys)
