"""How the sample of the one model that format 3 changed, and its forecasts, were made.

It was run once, with the first code to write format 3. Do not run it again.
"""

import runpy
from pathlib import Path

import polars as pl

from fishgrounds.api.forecast import forecast_cpue

HERE = Path(__file__).parent
SAMPLE = "auto-logbook-resemblance"

if __name__ == "__main__":
    inputs = runpy.run_path(HERE / "make_format_2.py")["logbook_and_table"]()
    path = HERE / "format_3" / f"{SAMPLE}.model"
    table = forecast_cpue(species="ALB", end="2022-02", save_model=path, **inputs).table
    kept = table.filter(pl.col("lead").is_in([1, 2, 14])).with_columns(sample=pl.lit(SAMPLE))
    kept.write_parquet(HERE / "format_3" / "forecasts.parquet")
