"""How a forecast's time and memory grow with the number of cells, on ten years of a simulated stock.

usage: python benchmarks/forecast_scaling.py [CELLS ...]
"""

import sys
import tempfile
import time
from contextlib import suppress
from datetime import date
from pathlib import Path

import psutil

from fishgrounds.geo import Region
from fishgrounds.simulate.stock import simulate_stock

CELL = 0.25


def measure(cells: int, folder: Path) -> tuple[float, float]:
    """Seconds and peak megabytes of the whole command, report included."""
    rows = round((cells / 2) ** 0.5)
    region = Region(-170, -170 + CELL * (cells // rows), -40, -40 + CELL * rows)
    simulate_stock(date(2020, 12, 1), 120, region, CELL).catch.write_csv(folder / "catch.csv")
    command = ["fishgrounds", "forecast", folder / "catch.csv", "--species", "ALB", "--out", folder / "out"]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=(folder / "log").open("w"))
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        sys.exit(process.returncode)
    return time.perf_counter() - start, peak / 1e6


if __name__ == "__main__":
    for cells in map(int, sys.argv[1:] or (128, 1250, 12800)):
        with tempfile.TemporaryDirectory() as folder:
            seconds, megabytes = measure(cells, Path(folder))
        print(f"{cells:>7,} cells {seconds:>7.1f} s {megabytes:>7,.0f} MB")
