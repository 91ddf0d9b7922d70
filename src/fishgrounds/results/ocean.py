"""What `match_ocean` and `fetch_ocean` return."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from fishgrounds.catch import CatchTable
from fishgrounds.notes import Note, finding, summarise, warning
from fishgrounds.results.base import Result
from fishgrounds.tables import write_csv

_SIGNIFICANT_FIGURES = 7  # ocean grids are stored in single precision


@dataclass(kw_only=True, repr=False, eq=False)
class OceanMatch(Result):
    """Catch, effort and CPUE by cell and month, beside the mean ocean conditions."""

    command = "ocean match"

    table: pl.DataFrame
    """`month, lon, lat, effort, catch, cpue`, and a column for each variable."""
    variables: pl.DataFrame
    """`variable, units, timing, source`, and three counts of rows.

    `missing` rows have no value, and `outside` rows lie beyond the grid. `partial` rows have the
    mean of a cell that the grid covers less than three quarters of.
    """
    catch: CatchTable

    def write_table(self, path: Path) -> None:
        ocean_columns = pl.col(self.variables["variable"].to_list())
        write_csv(self.table.with_columns(ocean_columns.round_sig_figs(_SIGNIFICANT_FIGURES)), path)

    def write_files(self, folder: Path) -> None:
        self.write_table(folder / "matched.csv")
        write_csv(self.variables, folder / "variables.csv")


class OceanFetch(pl.DataFrame):
    """A data frame with a row for each product, which can also say what it holds in words.

    Its columns are `variable, source, kept, due, fetched, bytes, unavailable`.
    """

    @property
    def notes(self) -> tuple[Note, ...]:
        notes = []
        for row in self.iter_rows(named=True):
            notes.append(
                finding(
                    "{variable}: {fetched} months fetched, {kept} already here.",
                    variable=row["variable"],
                    fetched=row["fetched"],
                    kept=row["kept"],
                )
            )
            if row["unavailable"]:
                notes.append(
                    warning(
                        "{variable}: not available, or not whole, from the service: {months}. "
                        "A later run asks again.",
                        variable=row["variable"],
                        months=row["unavailable"],
                    )
                )
        return tuple(notes)

    @property
    def summary(self) -> tuple[str, ...]:
        """The notes in words, as the command prints them."""
        return summarise(self.notes)
