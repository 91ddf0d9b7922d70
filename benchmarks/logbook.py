"""Time and memory of the ICES data call on a simulated nation's year, for timing only.

usage: python benchmarks/logbook.py [PINGS] [LOGBOOK_ROWS]
"""

import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import numpy as np
import polars as pl
from measure import FISHGROUNDS, measure

from fishgrounds.simulate.north_sea import simulate_north_sea

SPECIES = 150
SPECIES_PER_ROW = 15
_PLACES = 8  # to which copies are moved, each half a degree north of the last
_MINUTES_BETWEEN_COPIES = 1_000


def write_inputs(folder: Path, pings: int, logbook_rows: int) -> None:
    """Copies of one fleet. Once there are enough pings, further copies have a logbook only."""
    fleet = simulate_north_sea(days=365, ping_minutes=45)
    random = np.random.default_rng(0)
    with (folder / "tacsat.csv").open("wb") as tacsat, (folder / "eflalo.csv").open("wb") as eflalo:
        for copy in count():
            if pings <= 0 and logbook_rows <= 0:
                return
            pings -= _append(_moved_pings(fleet.tacsat, copy), tacsat, pings)
            entries = _with_many_species(_moved_entries(fleet.eflalo, copy), random)
            logbook_rows -= _append(entries, eflalo, logbook_rows)


def _append(rows: pl.DataFrame, file: BinaryIO, most: int) -> int:
    rows = rows.head(max(most, 0))
    rows.write_csv(file, include_header=file.tell() == 0)
    file.flush()
    return len(rows)


def _moved_pings(pings: pl.DataFrame, copy: int) -> pl.DataFrame:
    return pings.drop("fishing").with_columns(
        *_later("SI_DATE", "SI_TIME", copy),
        pl.col("VE_REF") + f"-{copy}",
        (pl.col("SI_LATI") + 0.5 * (copy % _PLACES)).round(5),
    )


def _moved_entries(entries: pl.DataFrame, copy: int) -> pl.DataFrame:
    entries = entries.with_columns(LE_CTIME=pl.lit("12:00:00"))
    row = pl.col("LE_RECT").str.head(2).cast(pl.Int64) + copy % _PLACES
    return entries.with_columns(
        *_later("FT_DDAT", "FT_DTIME", copy),
        *_later("FT_LDAT", "FT_LTIME", copy),
        *_later("LE_CDAT", "LE_CTIME", copy),
        pl.col("VE_REF") + f"-{copy}",
        LE_RECT=row.cast(pl.String) + pl.col("LE_RECT").str.tail(2),
    ).drop("LE_CTIME")


def _later(day: str, clock: str, copy: int) -> list[pl.Expr]:
    """Copies must not travel together, or they would count as one boat."""
    time = (pl.col(day) + pl.col(clock)).str.to_datetime("%d/%m/%Y%H:%M:%S")
    time += pl.duration(minutes=_MINUTES_BETWEEN_COPIES * (copy // _PLACES))
    return [time.dt.strftime("%d/%m/%Y").alias(day), time.dt.strftime("%H:%M:%S").alias(clock)]


def _with_many_species(entries: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    """The chance of catching a species falls with its rank."""
    commonness = 1 / np.arange(1, SPECIES + 1)
    order = np.argsort(random.exponential(size=(len(entries), SPECIES)) / commonness)
    kg = np.zeros(order.shape)
    caught = order[:, :SPECIES_PER_ROW]
    np.put_along_axis(kg, caught, random.lognormal(3, 1.5, caught.shape).round(2), axis=1)
    codes = [f"S{number:03}" for number in range(SPECIES)]
    weights = pl.DataFrame(kg, [f"LE_KG_{code}" for code in codes], orient="row")
    values = pl.DataFrame((3 * kg).round(2), [f"LE_EURO_{code}" for code in codes], orient="row")
    return entries.select(pl.exclude("^LE_(KG|EURO)_.*$")).hstack(weights).hstack(values)


def main(pings: str = "10000000", logbook_rows: str = "500000") -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_inputs(folder, int(pings), int(logbook_rows))
        inputs = [folder / "tacsat.csv", "--logbook", folder / "eflalo.csv"]
        cost = measure([*FISHGROUNDS, "effort", *inputs, "--ices", "NL", "--out", folder / "out"])
        catch_megabytes = (folder / "out" / "catch.csv").stat().st_size / 1e6
    print(
        f"{cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s of CPU, {cost.gigabytes:.2f} GB; "
        f"catch.csv has {catch_megabytes:.0f} MB"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
