"""Time and memory of `fishgrounds effort` on each shape of input, and on ten times as much.

usage: python benchmarks/effort_shapes.py [PINGS] [SHAPE ...]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from loads import SHAPES
from measure import FISHGROUNDS, measure


def main(pings: str = "4800000", *names: str) -> None:
    print(
        f"| shape | {int(pings):,} pings | ten times as many | ratio of times |\n|---|---|---|---|"
    )
    for name in names or SHAPES:
        results = []
        for size in (int(pings), 10 * int(pings)):
            with TemporaryDirectory() as scratch:
                arguments = SHAPES[name](Path(scratch), size)
                results.append(
                    measure([*FISHGROUNDS, "effort", *arguments, "--out", Path(scratch) / "out"])
                )
        cells = " | ".join(f"{seconds:.1f} s, {gigabytes:.2f} GB" for seconds, gigabytes in results)
        print(f"| {name} | {cells} | {results[1][0] / results[0][0]:.1f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
