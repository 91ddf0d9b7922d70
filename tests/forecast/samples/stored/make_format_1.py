"""How the simulated data, the format 1 models and their forecasts in this folder were made.

It was run once, with release 0.1.0 (commit a60f104) on the import path. Do not run it again: the
files stand for those that users keep. Training is cut short to keep them small.
"""

from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import xarray as xr

HERE = Path(__file__).parent
LAST_MONTH = date(2020, 12, 1)
LEADS = (1, 2, 14)


def write_ocean(stock):
    """Temperature and height on 2.5 degree squares, with no data in the south-west cell."""
    sst = stock.ocean["sst"].round(1)
    sst[:, :2, :2] = np.nan
    ssh = (0.03 * sst.roll(time=3) + 0.01 * sst["lat"]).round(2)
    ssh.attrs = {"standard_name": "sea_surface_height_above_geoid", "units": "m"}
    packed = {"dtype": "int16", "scale_factor": 0.01, "_FillValue": -32768, "zlib": True}
    ocean = xr.Dataset({"sst": sst, "ssh": ssh}, attrs=stock.ocean.attrs)
    ocean.to_netcdf(HERE / "ocean.nc", encoding={"sst": packed, "ssh": packed})


def write_long_catch(stock):
    """31 years, which is longer than any model's window. It has zeros, a mistyped row, a cell that
    is first fished after the models were fitted, and one that is never fished."""
    catch = stock.catch.group_by(
        "month", "species", lon=pl.col("lon") // 5 * 5 + 2.5, lat=pl.col("lat") // 5 * 5 + 2.5
    ).agg(pl.col("fish", "hooks").sort_by("lon", "lat").first())
    catch = catch.sort("month", "lon", "lat", "species")
    report = pl.int_range(pl.len()) // 2
    is_albacore = pl.col("species") == "ALB"
    is_late_cell = (pl.col("lon") == 177.5) & (pl.col("lat") == -27.5)
    is_unfished_cell = (pl.col("lon") == -177.5) & (pl.col("lat") == -22.5)
    factor = (
        pl.when(is_albacore & (report == pl.len() // 2 - 3))
        .then(10)
        .when(is_albacore & (report % 17 == 0))
        .then(0)
        .otherwise(1)
    )
    catch.with_columns(
        fish=pl.col("fish") * factor, hooks=pl.col("hooks").round_sig_figs(2)
    ).filter(
        report % 3 > 0,
        ~is_unfished_cell,
        ~is_late_cell | (pl.col("month") >= date(2020, 10, 1)),
    ).write_parquet(HERE / "catch.parquet")


def fit_then_forecast(sample, model, catch, ocean):
    """Fit to the months before July 2020, then forecast from all the months with the file."""
    from fishgrounds.api.forecast import forecast_cpue

    path = HERE / "format_1" / f"{sample}.model"
    forecast_cpue(
        catch, "ALB", ocean=ocean, model=model, start="2020-07", end="2020-07", save_model=path
    )
    table = forecast_cpue(catch, "ALB", ocean=ocean, model=path, end="2022-02").table
    return table.filter(pl.col("lead").is_in(LEADS)).with_columns(sample=pl.lit(sample))


def main():
    from fishgrounds.forecast import MODELS
    from fishgrounds.forecast.published import boosting, learners, training
    from fishgrounds.geo import Region
    from fishgrounds.simulate.stock import simulate_stock

    training.MOST_EPOCHS = 12
    boosting.ROUNDS = 10
    boosting.STEPS = 3
    boosting.FOLDS = 2
    learners.Forest.TREES = 2

    stock = simulate_stock(LAST_MONTH, 372, Region(170, -170, -35, -20), cell=2.5)
    write_ocean(stock)
    write_long_catch(stock)
    forecasts = [
        fit_then_forecast(name, name, HERE / "catch.parquet", HERE / "ocean.nc") for name in MODELS
    ]

    # More cells than `auto` puts in one tile, one species and no ocean
    wide = simulate_stock(LAST_MONTH, 10, Region(-150, -135, -35, -22), cell=1)
    wide.catch.filter(species="ALB").write_parquet(HERE / "many_cells.parquet")
    forecasts.append(fit_then_forecast("auto-tiled", "auto", HERE / "many_cells.parquet", None))
    pl.concat(forecasts).write_parquet(HERE / "forecasts.parquet")


if __name__ == "__main__":
    main()
