"""Each vessel's time by month, family of gear and state, for the report's table of vessels."""

import polars as pl

from fishgrounds.effort.batch import JudgedBatch
from fishgrounds.effort.output import RowsOutput
from fishgrounds.tracks.gears import family_names


class VesselStates(RowsOutput):
    """Its rows have `vessel, month, family, state, ms`."""

    def measure(self, batch: JudgedBatch) -> pl.DataFrame:
        keys = ("vessel", "month", "family", "state")
        totals = batch.with_names(batch.ledger_in_period.group_by(keys).agg(pl.sum("ms")))
        return totals.with_columns(family_names(totals["family"].to_numpy()))
