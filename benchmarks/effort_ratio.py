"""`fishgrounds effort` against another program on the same file, in one run; and what zones and a trained model add.

usage: python benchmarks/effort_ratio.py PINGS VESSELS MODEL OTHER_PROGRAM [ARGUMENT ...]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from loads import write_zones
from measure import FISHGROUNDS, measure


def main(pings: str, vessels: str, model: str, *other: str) -> None:
    with TemporaryDirectory() as scratch:
        effort = [
            *FISHGROUNDS,
            "effort",
            pings,
            "--vessels",
            vessels,
            "--out",
            Path(scratch) / "out",
        ]
        runs = {
            "default": effort,
            "trained model": [*effort, "--model", model],
            "200 zones": [*effort, "--zones", write_zones(Path(scratch) / "zones.geojson")],
            "other program": other,
        }
        measure(effort)  # so that every run finds the file in the disk cache
        results = {name: measure(command) for name, command in runs.items()}
    for name, (seconds, gigabytes) in results.items():
        print(
            f"| {name} | {seconds:.1f} s | {gigabytes:.2f} GB | {results['other program'][0] / seconds:.1f} |"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
