"""The years or quarters that an index has a number for."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fishgrounds.catch.rules import MONTHS_PER_QUARTER
from fishgrounds.geo.sphere import Floats
from fishgrounds.index.settings import Step
from fishgrounds.months import MONTHS_PER_YEAR, month_of_year, year_of

MONTHS_IN = {"year": MONTHS_PER_YEAR, "quarter": MONTHS_PER_QUARTER}


@dataclass(frozen=True)
class Periods:
    """
    >>> Periods("quarter", np.array([612, 621])).names
    ['2021Q1', '2021Q4']
    """

    step: Step
    first_months: NDArray[np.int64]
    """As month numbers, rising."""

    @property
    def months(self) -> int:
        """The length of each."""
        return MONTHS_IN[self.step]

    @property
    def years(self) -> Floats:
        """When each starts, such as 2021.75 for the last quarter of 2021."""
        return year_of(self.first_months) + month_of_year(self.first_months) / MONTHS_PER_YEAR

    @property
    def keys(self) -> pl.DataFrame:
        """`year`, and `quarter` if that is the step: the first columns of each table."""
        years = pl.DataFrame({"year": year_of(self.first_months)})
        if self.step == "year":
            return years
        return years.with_columns(quarter=month_of_year(self.first_months) // self.months + 1)

    @property
    def names(self) -> list[str]:
        return ["Q".join(map(str, key)) for key in self.keys.iter_rows()]

    def list_names(self, numbers: Iterable[int]) -> str:
        """For a message, with runs shortened.

        >>> Periods("year", 12 * np.arange(30, 36)).list_names([0, 1, 2, 4])
        '2000–2002, 2004'
        """
        chosen = np.array(sorted(numbers))
        runs = np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1)
        names = self.names
        return ", ".join("–".join(dict.fromkeys([names[run[0]], names[run[-1]]])) for run in runs)

    def __len__(self) -> int:
        return len(self.first_months)
