"""The result of `estimate_index`. Drawing is imported only when it is used."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl
from markupsafe import Markup

from fishgrounds.index.outcome import IndexOutcome
from fishgrounds.results.base import Result
from fishgrounds.tables import write_csv

_DIGITS = 6


@dataclass(kw_only=True, repr=False, eq=False)
class AbundanceIndex(IndexOutcome, Result):
    """The index in `table`, and what it rests on.

    That is in `steps`, `influence`, `effects`, `distribution` and `density`. Read `summary` before
    you use the numbers. `save` writes the files and the report.
    """

    command = "index"

    def write_files(self, folder: Path) -> None:
        from fishgrounds.report.index import write_index_report

        tables = {
            "index.csv": self.table,
            "steps.csv": self.steps,
            "influence.csv": self.influence,
            "effects.csv": self.effects,
            "distribution.csv": self.distribution,
            "density.csv": self.density,
        }
        amounts = pl.selectors.float() - pl.selectors.matches("^(lon|lat)$")
        for name, table in tables.items():
            if not table.is_empty():
                write_csv(table.with_columns(amounts.round_sig_figs(_DIGITS)), folder / name)
        write_index_report(self, folder / "report.html")

    def picture(self) -> Markup:
        from fishgrounds.report.index_figures import index_figure

        return index_figure(self)
