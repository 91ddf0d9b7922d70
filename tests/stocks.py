"""Small catch histories for the forecast tests."""

from dataclasses import replace
from datetime import date
from itertools import product

import numpy as np
import polars as pl

from fishgrounds.catch import read_catch
from fishgrounds.forecast import History
from fishgrounds.forecast.known_ocean import OceanRecord
from fishgrounds.geo import Grid, Region
from fishgrounds.months import month_number, month_start
from fishgrounds.ocean import read_ocean
from fishgrounds.simulate.stock import simulate_stock

LAST_MONTH = date(2020, 12, 1)
ACROSS_180 = Region(170, -170, -35, -15)


def month(text):
    return month_number(date.fromisoformat(f"{text}-01"))


def small_stock(months=36, seed=0):
    return simulate_stock(LAST_MONTH, months, ACROSS_180, seed=seed)


def history_of(stock, folder=None):
    """With the stock's ocean, if there is a folder to keep it in."""
    history = History.from_table(read_catch(stock.catch, "ALB"))
    if folder is None:
        return history
    folder.mkdir(exist_ok=True)
    stock.ocean.to_netcdf(folder / "sst.nc")
    record = OceanRecord(
        read_ocean(folder), stock.truth, history.grid, history.first_month, history.origin
    )
    return history.with_ocean(record)


def with_another_future(stock, origin):
    """The same stock up to the date `origin`. Later catch, effort and temperature all differ."""
    is_later = pl.col("month") > origin
    catch = stock.catch.with_columns(
        fish=pl.when(is_later).then(pl.col("fish") * 7 + 900).otherwise("fish"),
        hooks=pl.when(is_later).then(pl.col("hooks") // 3).otherwise("hooks"),
    )
    ocean = stock.ocean.copy(deep=True)
    ocean["sst"].values[ocean["time"].dt.date.values > origin] -= 5
    return replace(stock, catch=catch, ocean=ocean)


def tiny_history(*rows):
    """From rows of month, lon, lat, catch and effort, on 5 degree cells."""
    table = pl.DataFrame(rows, ["month", "lon", "lat", "catch", "effort"], orient="row")
    table = table.with_columns(
        pl.col("month").str.to_date("%Y-%m"), pl.col("catch", "effort").cast(float)
    )
    return History.of(table.with_columns(cpue=pl.col("catch") / pl.col("effort")), Grid(5))


def asked(history, *rows):
    """Targets from rows of month, lon and lat."""
    table = pl.DataFrame(rows, ["month", "lon", "lat"], orient="row")
    return history.targets(table.with_columns(pl.col("month").str.to_date("%Y-%m")))


def steady_catch(seed=0, months=48):
    """12 cells, fished in every month to `LAST_MONTH`. CPUE rises eastward from 6 to 15."""
    every_month = [month_start(month("2020-12") - back) for back in reversed(range(months))]
    cell_months = product(every_month, [-177.5, -172.5, -167.5, -162.5], [-27.5, -22.5, -17.5])
    rows = pl.DataFrame(list(cell_months), ["month", "lon", "lat"], orient="row")
    luck = np.random.default_rng(seed).gamma(25, 1 / 25, len(rows))
    cpue = 6 + 0.6 * (pl.col("lon") + 177.5)
    return rows.with_columns(fish=100 * cpue * luck, hooks=100_000.0)
