"""A table that a page can search and sort, and that follows the map's month and gear."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

ALL = ""
"""As a month, the whole period. As a gear, all gears."""

MOST_ROWS = 80_000
_MOST_FIXED_ROWS = 400
_SPARE_DIGITS = 3  # for a number that is too small for its column's decimals
_SIGNIFICANT_DIGITS = 6
_CHOICES = ("months", "gears")


@dataclass(frozen=True)
class TableColumn:
    name: str
    heading: str
    is_number: bool
    decimals: int | None


@dataclass(frozen=True)
class DataTable:
    """For the macro `data_table` in parts.html."""

    columns: list[TableColumn]
    json: dict[str, Any]
    """For scripts/datatable.js."""
    fixed_rows: list[tuple[Any, ...]]
    """What is shown where scripts are blocked."""
    has_more_rows: bool
    row_count: int
    is_cut: bool


def data_table(
    rows: pl.DataFrame,
    headings: Mapping[str, str],
    decimals: Mapping[str, int] | None = None,
    *,
    opening_month: str = ALL,
    most_rows: int = MOST_ROWS,
) -> DataTable:
    """The page only picks and sorts rows, so each choice of month and gear needs its own.

    Args:
        rows: Texts and numbers, in their first order. Columns `months` and `gears` of lists say
            under which choices a row is shown, as `shown_under` makes them. A table without one
            ignores that choice. Other columns without a heading are only for the page's scripts.
        headings: The columns to show, with their translated headings.
        decimals: By column. Other numbers are written as `show` writes them.
        opening_month: The month of the fixed rows, if there are none for the whole period.
        most_rows: Later rows are left out, and the page says so.
    """
    kept = rows.head(most_rows)
    columns = [_column(kept[name], heading, decimals or {}) for name, heading in headings.items()]
    opening = kept
    for choice, chosen in zip(_CHOICES, (opening_month, ALL), strict=True):
        if choice in kept:
            opening = opening.filter(pl.col(choice).list.contains(chosen))

    floats = [column for column in columns if kept[column.name].dtype.is_float()]
    shortened = kept.drop(_CHOICES, strict=False).with_columns(map(_shortened, floats))
    json = {
        "count": len(kept),
        "columns": [
            {"name": column.name, "isNumber": column.is_number, "decimals": column.decimals}
            for column in columns
        ],
        "values": shortened.to_dict(as_series=False),
        **{choice: kept[choice].to_list() for choice in _CHOICES if choice in kept},
    }
    return DataTable(
        columns=columns,
        json=json,
        fixed_rows=opening.select(*headings).head(_MOST_FIXED_ROWS).rows(),
        has_more_rows=len(opening) > _MOST_FIXED_ROWS,
        row_count=len(kept),
        is_cut=len(kept) < len(rows),
    )


def shown_under(choice: pl.Expr, and_all: bool = False) -> pl.Expr:
    """The list of choices that show a row: its gear, or its `month_text`. Null stands for all.

    >>> rows = pl.DataFrame({"gear": ["net", None]})
    >>> rows.select(shown_under(pl.col("gear"))).to_series().to_list()
    [['net'], ['']]
    """
    own = choice.cast(pl.String).fill_null(ALL)
    return pl.concat_list(own, pl.lit(ALL)) if and_all else pl.concat_list(own)


def month_text(column: str = "month") -> pl.Expr:
    """As the slider writes it."""
    return pl.col(column).dt.strftime("%Y-%m")


def _column(values: pl.Series, heading: str, decimals: Mapping[str, int]) -> TableColumn:
    whole_or_any = 0 if values.dtype.is_integer() else None
    return TableColumn(
        values.name, heading, values.dtype.is_numeric(), decimals.get(values.name, whole_or_any)
    )


def _shortened(column: TableColumn) -> pl.Expr:
    """Without the digits that are never shown, which would fill most of a large page."""
    values = pl.col(column.name).cast(pl.Float64).fill_nan(None)
    if column.decimals is None:
        is_whole = values.abs() >= 10**_SIGNIFICANT_DIGITS
        digits = values.round_sig_figs(_SIGNIFICANT_DIGITS)
        return pl.when(is_whole).then(values.round()).otherwise(digits)
    is_small = values.abs() < 10**-column.decimals
    digits = values.round_sig_figs(_SPARE_DIGITS)
    return pl.when(is_small).then(digits).otherwise(values.round(column.decimals))
