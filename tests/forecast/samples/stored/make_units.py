"""How the format 1 models in `units`, and their forecasts, were made.

It was run once, with release 0.1.0 (commit a60f104) on the import path. Each model was fitted to a
table whose units that release spelt in its own way, or did not see.
"""

from pathlib import Path

import polars as pl

HERE = Path(__file__).parent
HEADERS = {
    "hundreds": ("catch (n)", "hooks (x100)"),
    "chinese": ("catch (t)", "effort (钩)"),
    "unstated": ("weight_t", "total_hooks"),
}


def table_and_columns(sample):
    catch, effort = HEADERS[sample]
    rows = pl.read_parquet(HERE / "catch.parquet").filter(species="ALB").tail(200)
    return rows.rename({"fish": catch, "hooks": effort}), {"catch": catch, "effort": effort}


def main():
    from fishgrounds.api.forecast import forecast_cpue
    from fishgrounds.tables import ReadOptions

    forecasts = []
    for sample in HEADERS:
        table, columns = table_and_columns(sample)
        path = HERE / "units" / f"{sample}.model"
        options = ReadOptions(columns=columns)
        made = forecast_cpue(table, "ALB", end="2021-01", options=options, save_model=path)
        forecasts.append(made.table.with_columns(sample=pl.lit(sample)))
    pl.concat(forecasts).write_parquet(HERE / "units" / "forecasts.parquet")


if __name__ == "__main__":
    main()
