"""How much a cell's forecast has to go on."""

import polars as pl

from fishgrounds.forecast.history import History

EVIDENCE_MONTHS = 120
RECENT_MONTHS = 12
FEW_MONTHS = 3


def with_evidence(targets: pl.DataFrame, history: History) -> pl.DataFrame:
    """Add three columns about each row's cell.

    `months_fished` counts the last ten years, `recent_effort` sums the last twelve months, and `usual_effort` is the
    geometric mean in a month with fishing, or null.
    """
    effort = pl.col("effort")
    is_recent = pl.col("month_number") > history.origin - RECENT_MONTHS
    cells = (
        history.recent(EVIDENCE_MONTHS)
        .group_by("cell")
        .agg(
            months_fished=pl.len().cast(pl.Int64),
            recent_effort=(effort * is_recent).sum(),
            usual_effort=effort.log().mean().exp(),
        )
    )
    joined = targets.join(cells, on="cell", how="left", maintain_order="left")
    return joined.with_columns(pl.col("months_fished", "recent_effort").fill_null(0))


def evidence_flag() -> pl.Expr:
    """Marks the forecasts that rest on the neighbours more than on the cell itself."""
    months = pl.col("months_fished")
    flag = pl.when(months == 0).then(pl.lit("no history")).when(months <= FEW_MONTHS).then(pl.lit("little history"))
    return flag.alias("flag")
