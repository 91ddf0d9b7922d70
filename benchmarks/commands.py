"""Every command and its Python function, on a small simulated input and on ten times as much.

usage: python benchmarks/commands.py [NAME ...]

A command is timed as a new process. Its function is timed in this one, after the imports.
"""

import sys
import time
from collections.abc import Callable, Iterator
from datetime import date
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import xarray as xr
from loads import plain
from measure import FISHGROUNDS, measure

import fishgrounds as fg
from fishgrounds.geo import Region
from fishgrounds.simulate.fleet import simulate_fleet
from fishgrounds.simulate.stock import simulate_stock

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from ocean.server import Server

Case = tuple[str, str, Callable[[Path], object]]
"""A name, the command's arguments before --out, and the same call in Python."""


def position_cases(folder: Path, scale: int) -> Iterator[Case]:
    (pings,), labelled = plain(folder, 10_000 * scale), folder / "labelled.csv"
    simulate_fleet(vessels=6 * scale, days=12).positions.write_csv(labelled)

    def start_labelling(out: Path) -> None:
        with fg.label_activity(pings, out):
            pass

    yield "effort", f"effort {pings}", lambda out: fg.map_effort(pings, out)
    yield (
        "activity train",
        f"activity train {labelled}",
        lambda out: fg.train_activity(labelled, out),
    )
    yield (
        "activity evaluate",
        f"activity evaluate {labelled}",
        lambda out: fg.evaluate_activity(labelled, out),
    )
    yield "activity label", "", start_labelling  # the command serves until it is stopped
    yield (
        "reproduce trawl-effort",
        f"reproduce trawl-effort {labelled}",
        lambda out: fg.reproduce("trawl-effort", labelled, out),
    )


def catch_cases(folder: Path, scale: int) -> Iterator[Case]:
    stock = simulate_stock(date(2015, 12, 1), 192, Region(150, 150 + 8 * scale, -30, -26), cell=2)
    catch, sst = folder / "catch.csv", folder / "sst.nc"
    stock.catch.write_csv(catch)
    stock.ocean.to_netcdf(sst)
    given = f"{catch} --species ALB"
    yield (
        "ocean match",
        f"ocean match {given} --ocean {sst}",
        lambda out: fg.match_ocean(catch, "ALB", sst, out),
    )
    yield "forecast", f"forecast {given}", lambda out: fg.forecast_cpue(catch, "ALB", out)
    yield "backtest", f"backtest {given}", lambda out: fg.backtest_cpue(catch, "ALB", out=out)
    for study in ("cnn-sa-xgboost", "cnn-gru-attention"):
        arguments = f"reproduce {study} {catch} --ocean {sst}"
        yield (
            f"reproduce {study}",
            arguments,
            lambda out, study=study: fg.reproduce(study, catch, out, ocean=sst),
        )


def fetch_cases(server: Server, scale: int) -> Iterator[Case]:
    """From the tests' imitation of ERDDAP, so the network's share is left out."""
    axes = {
        "time": np.arange("2020-01", "2021-01", dtype="datetime64[M]").astype("datetime64[ns]"),
        "latitude": ("latitude", np.arange(-29.975, -20, 0.05), {"units": "degrees_north"}),
        "longitude": ("longitude", np.arange(100.025, 220, 0.05), {"units": "degrees_east"}),
    }
    values = np.random.default_rng(0).uniform(15, 25, (12, 200, 2400)).astype("f4")
    server.datasets["CRW_sst_v3_1_monthly"] = xr.Dataset(
        {"sea_surface_temperature": (list(axes), values, {"units": "degree_C"})}, axes
    )
    region, url = f"110,{110 + 10 * scale},-30,-20", f"{server.url}/erddap"
    arguments = f"ocean fetch sst --region={region} --years 2020-2020 --server {url}"
    yield (
        "ocean fetch",
        arguments,
        lambda out: fg.fetch_ocean("sst", region, "2020-2020", out, server=url),
    )


def main(*names: str) -> None:
    rows: dict[str, list[str]] = {}
    with TemporaryDirectory() as scratch, Server() as server:
        outs = (Path(scratch) / f"out-{number}.csv" for number in count())
        fg.run_demo(next(outs))  # imports, and compiles the kernels if need be
        for scale in (1, 10):
            folder = Path(scratch) / f"inputs-{scale}"
            folder.mkdir()
            cases = [
                *position_cases(folder, scale),
                *catch_cases(folder, scale),
                *fetch_cases(server, scale),
            ]
            for name, arguments, call in cases + [("demo", "demo", fg.run_demo)] * (scale == 1):
                if names and name not in names:
                    continue
                command = (
                    f"{measure([*FISHGROUNDS, *arguments.split(), '--out', next(outs)])[0]:.1f}"
                    if arguments
                    else ""
                )
                started = time.perf_counter()
                call(next(outs))
                rows.setdefault(name, []).extend([command, f"{time.perf_counter() - started:.1f}"])
                print(name, scale, *rows[name][-2:], file=sys.stderr)
    print(f"--help: {measure([*FISHGROUNDS, '--help'])[0]:.2f} s\n")
    print("| Seconds | Command | Function | Command, 10× | Function, 10× |\n|---|--:|--:|--:|--:|")
    for name, cells in rows.items():
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
