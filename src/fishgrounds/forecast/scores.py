"""How good a backtest's forecasts were."""

import polars as pl

BEST_CELLS = 5


def score(predictions: pl.DataFrame) -> pl.DataFrame:
    """One row per model and lead. Every cell-month counts equally, except in `weighted_rmse`.

    `top5_cpue` is the CPUE that followed in each month's five cells with the highest forecast, and `mean_cpue` that in
    all fished cells; both are means over the months. `skill` is the share of climatology's RMSE that a model removes.
    """
    keys, error, effort = (
        ["model", "lead"],
        pl.col("predicted") - pl.col("observed"),
        pl.col("effort"),
    )
    covered = (
        pl.col("observed").is_between("lower", "upper")
        if "lower" in predictions
        else pl.lit(None, pl.Float64)
    )
    errors = predictions.group_by(keys, maintain_order=True).agg(
        n=pl.len(),
        rmse=(error**2).mean().sqrt(),
        mae=error.abs().mean(),
        bias=error.mean(),
        r=pl.corr("predicted", "observed").fill_nan(None),
        weighted_rmse=((error**2 * effort).sum() / effort.sum()).sqrt(),
        coverage=covered.mean(),
    )
    best = (
        pl.col("observed")
        .sort_by("predicted", descending=True, maintain_order=True)
        .head(BEST_CELLS)
    )
    realised = (
        predictions.group_by(*keys, "month", maintain_order=True)
        .agg(top5_cpue=best.mean(), mean_cpue=pl.col("observed").mean())
        .group_by(keys)
        .agg(pl.col("top5_cpue", "mean_cpue").mean())
    )
    reference = pl.col("rmse").filter(pl.col("model") == "climatology").first().over("lead")
    scores = errors.join(realised, on=keys, maintain_order="left")
    return scores.with_columns(skill=pl.when(reference > 0).then(1 - pl.col("rmse") / reference))
