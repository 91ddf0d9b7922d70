"""The forecast half of the demo."""

from datetime import date
from pathlib import Path

from fishgrounds.api.forecast import forecast_cpue
from fishgrounds.forecast.results import Forecast
from fishgrounds.months import month_number, month_start
from fishgrounds.progress import Progress, silent
from fishgrounds.simulate.stock import simulate_stock
from fishgrounds.tables import output_file, write_csv


def demo_forecast(out: Path, progress: Progress = silent) -> Forecast:
    """Simulate ten years of longlining up to last month into `out/inputs`, and forecast it into `out/forecast`."""
    stock = simulate_stock(month_start(month_number(date.today()) - 1))
    catch, ocean = out / "inputs" / "simulated_catch.csv", out / "inputs" / "simulated_sst.nc"
    with output_file(catch) as staged:
        write_csv(stock.catch, staged)
    with output_file(ocean) as staged:
        stock.ocean.to_netcdf(staged)
    notice = "This stock, its ocean and its fleet are simulated. The figures say nothing about real fish."
    return forecast_cpue(
        catch, "ALB", out / "forecast", ocean=ocean, notice=notice, progress=progress
    )
