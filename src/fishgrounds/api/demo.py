"""Both jobs on simulated data."""

import json
import os
from datetime import date
from pathlib import Path

import polars as pl

from fishgrounds.api.effort import map_effort
from fishgrounds.api.forecast import forecast_cpue
from fishgrounds.months import month_number, month_start
from fishgrounds.netcdf import write_netcdf
from fishgrounds.progress import Progress, silent
from fishgrounds.results.effort import Effort
from fishgrounds.results.forecast import Forecast
from fishgrounds.simulate.fleet import simulate_fleet, simulated_zones
from fishgrounds.simulate.stock import simulate_stock
from fishgrounds.tables import output_file, write_csv


def run_demo(out: str | os.PathLike[str], progress: Progress = silent) -> tuple[Effort, Forecast]:
    """Write simulated inputs to `out/inputs`, and results to `out/effort` and `out/forecast`."""
    return demo_effort(Path(out), progress), demo_forecast(Path(out), progress)


def demo_effort(out: Path, progress: Progress = silent) -> Effort:
    """Simulate three months of trawling, and map it."""
    fleet = simulate_fleet()
    inputs = out / "inputs"
    positions = _write_table(fleet.positions, inputs / "simulated_positions.csv")
    vessels = _write_table(fleet.vessels, inputs / "simulated_vessels.csv")
    landings = _write_table(fleet.landings, inputs / "simulated_landings.csv")
    zones = inputs / "simulated_zones.geojson"
    with output_file(zones) as draft:
        draft.write_text(json.dumps(simulated_zones()), encoding="utf-8")

    notice = (
        "This fleet, its landings and its zones are simulated. The figures say nothing about real "
        "fishing."
    )
    return map_effort(
        positions,
        out / "effort",
        vessels=vessels,
        landings=landings,
        zones=zones,
        cell=0.05,
        notice=notice,
        progress=progress,
    )


def demo_forecast(out: Path, progress: Progress = silent) -> Forecast:
    """Simulate ten years of longlining up to last month, and forecast the coming year."""
    last_month = month_start(month_number(date.today()) - 1)
    stock = simulate_stock(last_month)
    inputs = out / "inputs"
    catch = _write_table(stock.catch, inputs / "simulated_catch.csv")
    ocean = inputs / "simulated_sst.nc"
    with output_file(ocean) as draft:
        write_netcdf(stock.ocean, draft)

    notice = (
        "This stock, its ocean and its fleet are simulated. The figures say nothing about real "
        "fish."
    )
    return forecast_cpue(
        catch, "ALB", out / "forecast", ocean=ocean, notice=notice, progress=progress
    )


def _write_table(table: pl.DataFrame, path: Path) -> Path:
    with output_file(path) as draft:
        write_csv(table, draft)
    return path
