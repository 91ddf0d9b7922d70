"""`fishgrounds effort` against another program on one file, and what zones and a model add.

usage: python benchmarks/effort_ratio.py PINGS VESSELS MODEL OTHER_PROGRAM [ARGUMENT ...]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from loads import write_zones
from measure import FISHGROUNDS, measure


def main(pings: str, vessels: str, model: str, *other_program: str) -> None:
    with TemporaryDirectory() as scratch:
        out = Path(scratch) / "out"
        zones = write_zones(Path(scratch) / "zones.geojson")
        effort = [*FISHGROUNDS, "effort", pings, "--vessels", vessels, "--out", out]
        commands = {
            "default": effort,
            "trained model": [*effort, "--model", model],
            "200 zones": [*effort, "--zones", zones],
            "other program": other_program,
        }
        measure(effort)  # so that every run finds the file in the disk cache
        costs = {name: measure(command) for name, command in commands.items()}
    for name, cost in costs.items():
        times_faster = costs["other program"].seconds / cost.seconds
        print(f"| {name} | {cost.seconds:.1f} s | {cost.gigabytes:.2f} GB | {times_faster:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
