"""Whether a forecast's ocean is unlike any that its model learnt from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from fishgrounds.forecast.history import History
from fishgrounds.forecast.model import BASELINES

RANGE_MONTHS = 120
"""Every model learns from at least these."""

_ROUNDING = 1e-5


@dataclass(frozen=True)
class OceanRange:
    bounds: dict[str, tuple[float, float]]
    """Each variable's lowest and highest cell mean, where and when there was fishing."""

    @classmethod
    def of(cls, model: str, history: History) -> Self:
        """From the history that the model is fitted to."""
        if (ocean := history.ocean) is None or model in BASELINES:
            return cls({})
        rows = history.until_last_fishing().recent(RANGE_MONTHS)
        values = ocean.observed(rows["cell"].to_numpy(), rows["month_number"].to_numpy())
        seen = {
            name: column[~np.isnan(column)]
            for name, column in zip(ocean.names, values.T, strict=True)
        }
        return cls(
            {
                name: (float(column.min()), float(column.max()))
                for name, column in seen.items()
                if len(column)
            }
        )

    def exceeded(self, history: History, targets: pl.DataFrame) -> pl.Series:
        """`ocean_out_of_range`: for each target, the variables whose expected value lies outside, or null."""
        if (ocean := history.ocean) is None or not self.bounds:
            return pl.Series("ocean_out_of_range", [None] * len(targets), pl.String)
        expected = ocean.expected(targets["cell"].to_numpy(), targets["month_number"].to_numpy())
        values, names = pl.DataFrame(expected, ocean.names, orient="row").fill_nan(None), []
        for name, (lowest, highest) in self.bounds.items():
            slack = _ROUNDING * max(abs(lowest), abs(highest))
            names.append(
                pl.when(
                    ~pl.nth(ocean.names.index(name)).is_between(lowest - slack, highest + slack)
                ).then(pl.lit(name))
            )
        listed = pl.concat_str(names, separator=" ", ignore_nulls=True).replace("", None)
        return values.select(ocean_out_of_range=listed).to_series()
