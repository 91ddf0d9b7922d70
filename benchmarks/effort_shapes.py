"""Time and memory of `fishgrounds effort` on each shape of input, and on ten times as much.

usage: python benchmarks/effort_shapes.py [PINGS] [SHAPE ...]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from loads import SHAPES
from measure import FISHGROUNDS, Cost, measure


def measure_shape(shape: str, pings: int) -> Cost:
    with TemporaryDirectory() as scratch:
        arguments = SHAPES[shape](Path(scratch), pings)
        return measure([*FISHGROUNDS, "effort", *arguments, "--out", Path(scratch) / "out"])


def describe(cost: Cost) -> str:
    return f"{cost.seconds:.1f} s, {cost.gigabytes:.2f} GB"


def main(pings: str = "4800000", *shapes: str) -> None:
    print(f"| shape | {int(pings):,} pings | ten times as many | ratio of times |")
    print("|---|---|---|---|")
    for shape in shapes or SHAPES:
        small = measure_shape(shape, int(pings))
        large = measure_shape(shape, 10 * int(pings))
        ratio = large.seconds / small.seconds
        print(f"| {shape} | {describe(small)} | {describe(large)} | {ratio:.1f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
