"""What the results of `reproduce` share."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from fishgrounds.results.base import Result
from fishgrounds.tables import write_csv

_SIGNIFICANT_DIGITS = 9


@dataclass(kw_only=True, repr=False, eq=False)
class Study(Result):
    """A published study's tables. `save` writes each as a CSV file of its name, and the report."""

    command = "reproduce"

    scores: pl.DataFrame
    predictions: pl.DataFrame
    split: pl.DataFrame

    def write_files(self, folder: Path) -> None:
        for name, value in vars(self).items():
            if isinstance(value, pl.DataFrame):
                rounded = value.with_columns(pl.col(pl.Float64).round_sig_figs(_SIGNIFICANT_DIGITS))
                write_csv(rounded, folder / f"{name}.csv")
        self.write_report(folder / "report.html")

    def write_report(self, path: Path) -> None:
        raise NotImplementedError
