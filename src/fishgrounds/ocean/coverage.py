"""What a match lacks, and which of its means rest on little."""

import numpy as np
import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.ocean.means import Cells
from fishgrounds.ocean.months import name_months
from fishgrounds.ocean.read import Ocean, month_numbers
from fishgrounds.ocean.variables import Gridded, Indexed

MOSTLY = 0.75
"""A mean is flagged if the data spans less than this share of its cell or of its month."""


def describe_coverage(
    ocean: Ocean, matched: pl.DataFrame, size: float
) -> tuple[pl.DataFrame, list[str]]:
    """A row for each variable, and notes on months. A variable that was read and gave nothing at all is an error."""
    months = month_numbers(matched["month"])
    cells = Cells.at(matched["lon"].to_numpy(), matched["lat"].to_numpy(), size)
    rows = []
    findings: dict[str, list[str]] = {}
    for name, variable in ocean.variables.items():
        has_value, extent = matched[name].is_not_null().to_numpy(), variable.extent(cells)
        if not has_value.any() and isinstance(variable, Gridded | Indexed):
            its = (
                "is a climatology"
                if variable.is_climatology
                else f"has {name_months(variable.month_shares)}"
            )
            raise InputError(
                f"{variable.source}: gives no {name} for any row. It {its}, and the catch is from "
                f"{name_months(months)}. Give data for those months and waters, or choose others with --variable."
            )
        counts = {
            "missing": ~has_value,
            "outside": extent == 0,
            "partial": has_value & (extent < MOSTLY),
        }
        about = {
            "variable": name,
            "units": variable.units,
            "timing": variable.timing.words,
            "source": variable.source,
        }
        rows.append(about | {key: int(applies.sum()) for key, applies in counts.items()})
        if len(empty := np.setdiff1d(months[extent > 0], months[has_value])):
            # Months with no fishing join the ranges that they interrupt, if the variable lacks them too.
            unfished = np.setdiff1d(
                np.arange(empty[0], empty[-1]), np.union1d(months, [*variable.month_shares])
            )
            lacking = empty if variable.is_climatology else np.union1d(empty, unfished)
            findings.setdefault(f"missing in {name_months(lacking)}", []).append(name)
        if short := [
            month
            for month in np.unique(months[has_value])
            if variable.month_shares.get(month, 1) < MOSTLY
        ]:
            findings.setdefault(
                f"under {MOSTLY:.0%} of the days in {name_months(short)}", []
            ).append(name)
    return pl.DataFrame(rows), [
        f"{', '.join(names)}: {finding}." for finding, names in findings.items()
    ]
