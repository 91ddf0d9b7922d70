"""pings.parquet: every ping with its state. With a folder, they go straight to disk."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fishgrounds.effort.batch import JudgedBatch
from fishgrounds.effort.output import Output, Run
from fishgrounds.effort.states import STATES
from fishgrounds.tracks.gears import family_names

PINGS_FILE = "pings.parquet"


class PingStates(Output[pl.DataFrame]):
    names = ("pings",)

    @staticmethod
    def is_wanted(run: Run) -> bool:
        return run.job.settings.keep_pings

    def __init__(self, run: Run) -> None:
        self._folders = run.folders
        self._in_memory: list[pl.DataFrame] = []
        self._writer: Any = None
        self._is_on_disk = False
        run.resources.callback(self._close)

    def measure(self, batch: JudgedBatch) -> pl.DataFrame:
        tracks = batch.tracks
        pings = pl.DataFrame(
            {
                "vessel": tracks.names_at(),
                "time": tracks.times(),
                "lon": tracks.lon,
                "lat": tracks.lat,
                "state": pl.Series(STATES).gather(batch.ping_state),
                "fishing": batch.calls.fishing,
                "speed": pl.Series(tracks.knots.astype(np.float32), nan_to_null=True),
                "coast_km": tracks.coast_km.astype(np.float32).round(1),
                "gear": family_names(batch.family),
            }
        )
        return pings.filter(batch.job.calendar.overlaps("time", "time"))

    def add(self, part: pl.DataFrame) -> None:
        if self._folders.draft is None:
            self._in_memory.append(part)
            return
        from pyarrow.parquet import ParquetWriter

        table = part.to_arrow(compat_level=pl.CompatLevel.oldest())
        if self._writer is None:
            self._writer = ParquetWriter(
                self._folders.draft / PINGS_FILE,
                table.schema,
                use_dictionary=["vessel", "state", "gear"],
                write_statistics=["vessel", "time"],
            )
            self._is_on_disk = True
        self._writer.write_table(table)

    def table(self, name: str) -> pl.LazyFrame:
        """Lazy, because it can be large."""
        if self._is_on_disk and self._folders.final:
            return pl.scan_parquet(self._folders.final / PINGS_FILE, glob=False)
        return pl.concat(self._in_memory).lazy()

    def chunks(self, name: str) -> Iterator[pl.DataFrame]:
        yield from self.table(name).collect_batches()

    def write(self, folder: Path) -> None:
        if folder != self._folders.draft:
            self.table("pings").sink_parquet(folder / PINGS_FILE)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the pings themselves, since their file may move or be replaced."""
        if not self._is_on_disk:
            return vars(self)
        return vars(self) | {"_in_memory": [self.table("pings").collect()], "_is_on_disk": False}

    def _close(self) -> None:
        if self._writer is not None:
            self._writer.close()
            self._writer = None
