"""How a forecast's time and memory grow with the number of cells, on ten years of a simulated stock.

usage: python benchmarks/forecast_scaling.py [CELLS ...]
"""

import sys
import tempfile
from datetime import date
from pathlib import Path

from measure import FISHGROUNDS, measure

from fishgrounds.geo import Region
from fishgrounds.simulate.stock import simulate_stock

CELL = 0.25


def forecast(cells: int, folder: Path) -> tuple[float, float]:
    """Seconds and peak gigabytes of the whole command, report included."""
    rows = round((cells / 2) ** 0.5)
    region = Region(-170, -170 + CELL * (cells // rows), -40, -40 + CELL * rows)
    simulate_stock(date(2020, 12, 1), 120, region, CELL).catch.write_csv(folder / "catch.csv")
    return measure(
        [
            *FISHGROUNDS,
            "forecast",
            folder / "catch.csv",
            "--species",
            "ALB",
            "--out",
            folder / "out",
        ]
    )


if __name__ == "__main__":
    for cells in map(int, sys.argv[1:] or (128, 1250, 12800)):
        with tempfile.TemporaryDirectory() as folder:
            seconds, gigabytes = forecast(cells, Path(folder))
        print(f"{cells:>7,} cells {seconds:>7.1f} s {gigabytes:>5.1f} GB")
