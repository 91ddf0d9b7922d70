"""How the samples of models that format 1 lacked, and their forecasts, were made.

It was run once, with the first release to write format 2. Do not run it again.
"""

from datetime import date
from pathlib import Path

import polars as pl

HERE = Path(__file__).parent
MODEL_OF_SAMPLE = {"constant": "constant", "auto-logbook": "auto"}


def logbook_and_table():
    """The last two years stand for a logbook, and the ten before them for a table of two flags."""
    rows = pl.read_parquet(HERE / "catch.parquet").filter(pl.col("month") >= date(2009, 1, 1))
    is_new = pl.col("month") >= date(2019, 1, 1)
    flag = pl.when(pl.col("lon") > 0).then(pl.lit("A")).otherwise(pl.lit("B"))
    return {"own": rows.filter(is_new), "catch": rows.filter(~is_new).with_columns(flag=flag)}


def main():
    from fishgrounds.api.forecast import forecast_cpue

    inputs = {
        "constant": {"catch": HERE / "catch.parquet", "ocean": HERE / "ocean.nc"},
        "auto-logbook": logbook_and_table(),
    }
    forecasts = []
    for sample, model in MODEL_OF_SAMPLE.items():
        path = HERE / "format_2" / f"{sample}.model"
        options = {"species": "ALB", "end": "2022-02", **inputs[sample]}
        table = forecast_cpue(model=model, save_model=path, **options).table
        kept = table.filter(pl.col("lead").is_in([1, 2, 14]))
        forecasts.append(kept.with_columns(sample=pl.lit(sample)))
    pl.concat(forecasts).write_parquet(HERE / "format_2" / "forecasts.parquet")


if __name__ == "__main__":
    main()
