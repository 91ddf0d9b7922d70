"""How the time and memory of an index grow with its sets, on 20 years of a simulated logbook.

usage: python benchmarks/index_scaling.py [SETS ...]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import FISHGROUNDS, Cost, measure

from fishgrounds.simulate.longliners import simulate_logbook

YEARS = 20
SETS_PER_VESSEL_YEAR = 100
FEWEST_VESSELS = 12


def measure_index(sets: int) -> Cost:
    """The whole command, report included. The fleet grows with the sets."""
    sets_per_year = sets // YEARS
    vessels = max(sets_per_year // SETS_PER_VESSEL_YEAR, FEWEST_VESSELS)
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "sets.csv"
        simulate_logbook(YEARS, sets_per_year, vessels).sets.write_csv(path)
        return measure([*FISHGROUNDS, "index", path, "--out", Path(scratch) / "out"])


if __name__ == "__main__":
    first = None
    for sets in map(int, sys.argv[1:] or (10_000, 1_000_000)):
        cost = measure_index(sets)
        first = first or cost
        ratio = cost.cpu_seconds / first.cpu_seconds
        time = f"{cost.cpu_seconds:>6.1f} CPU s ({ratio:.1f} times the first)"
        print(f"{sets:>9,} sets {time} {cost.gigabytes:.1f} GB")
