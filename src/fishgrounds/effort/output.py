"""What an output of `effort` is. Each has one file in outputs/, and needs no mention elsewhere."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import polars as pl

from fishgrounds.effort.batch import Job, JudgedBatch
from fishgrounds.effort.cell_totals import CellTotals
from fishgrounds.effort.ices.seabed import Seabed
from fishgrounds.geo.zones import Zones
from fishgrounds.notes import Note
from fishgrounds.tables import write_csv
from fishgrounds.tracks.fleet import Fleet

Part = TypeVar("Part")

DECIMALS = 6  # of hours, so that sums of many rows still agree to the second


@dataclass(frozen=True)
class Extras:
    """What is known besides the fleet's own inputs."""

    zones: Zones | None = None
    landings: pl.DataFrame | None = None
    seabed: Seabed = field(default_factory=Seabed)
    notes: tuple[Note, ...] = ()
    """On how these were read."""


@dataclass(frozen=True)
class Folders:
    draft: Path | None = None
    """Where the files are being written, for an output that is too large to hold until the end."""
    final: Path | None = None
    """Where they will be afterwards. Scratch files go there too."""


@dataclass(frozen=True)
class Run:
    """All that an output may look at when it is made."""

    fleet: Fleet
    job: Job
    extras: Extras
    folders: Folders
    resources: ExitStack
    """Closed after the last batch, or on failure."""

    def cell_totals(self, sums: Sequence[str]) -> CellTotals:
        first_day = self.job.calendar.first_day
        return CellTotals(sums, self.job.settings.grid, first_day, self.folders.final)


class Output(Generic[Part]):
    """One output, from each batch's part of it to its notes and its files.

    An output is pickled, for a cluster's workers and with the result, so it must not keep the run.
    """

    names: ClassVar[tuple[str, ...]] = ()
    """Its tables, as attributes of the result."""
    rank: ClassVar[int] = 50
    """Outputs with a lower rank are written, and give their notes, first."""

    @staticmethod
    def is_wanted(run: Run) -> bool:
        return True

    def __init__(self, run: Run) -> None:
        """Take from the run what the other methods need."""

    def measure(self, batch: JudgedBatch) -> Part:
        """This runs on a worker, so it must change nothing."""
        raise NotImplementedError

    def add(self, part: Part) -> None:
        """Parts come in the order of their batches."""
        raise NotImplementedError

    def finish(self) -> None:
        """Called after the last part."""

    def notes(self) -> Iterable[Note]:
        return ()

    def chunks(self, name: str) -> Iterator[pl.DataFrame]:
        """One of its tables, a piece at a time. There is at least one piece."""
        raise NotImplementedError

    def table(self, name: str) -> Any:
        return pl.concat(self.chunks(name))

    def write(self, folder: Path) -> None:
        for name in self.names:
            for chunk in self.chunks(name):
                write_csv(chunk, folder / f"{name}.csv", DECIMALS, append=True)


class RowsOutput(Output[pl.DataFrame]):
    """The usual kind: one table that fits in memory, made of every batch's rows."""

    rows: pl.DataFrame

    def __init__(self, run: Run) -> None:
        self._parts: list[pl.DataFrame] = []

    def add(self, part: pl.DataFrame) -> None:
        self._parts.append(part)

    def finish(self) -> None:
        self.rows = self.combine(pl.concat(self._parts))
        self._parts.clear()

    def combine(self, rows: pl.DataFrame) -> pl.DataFrame:
        """From all batches' rows to the table. Its order must not depend on the batches."""
        return rows.sort(pl.all(), nulls_last=True)

    def chunks(self, name: str) -> Iterator[pl.DataFrame]:
        yield self.rows
