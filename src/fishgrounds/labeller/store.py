"""The labels file. It is the only record, so every change goes to disk at once and is made on top of what is there."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl
from filelock import FileLock
from numpy.typing import NDArray

from fishgrounds.activity.labels import read_labels
from fishgrounds.errors import InputError, OutputError
from fishgrounds.tables import ReadOptions, output_file, write_csv
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.read import UNLABELLED
from fishgrounds.tracks.steps import to_datetimes

Labels = NDArray[np.int8]

_TIME = pl.Datetime("us", "UTC")
_COLUMNS = pl.Schema({"vessel": pl.String(), "start": _TIME, "end": _TIME, "fishing": pl.Boolean()})
_LOCK_SECONDS = 10


class LabelFile:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        if path.suffix.lower() not in (".csv", ".txt"):
            raise InputError(
                f"{path}: labels are saved as CSV. Give --out a name that ends in .csv."
            )
        self.path, self._options = path, options
        self.rows = pl.DataFrame(schema=_COLUMNS)
        self._content = b""

    @contextmanager
    def locked(self) -> Iterator[bool]:
        """Keep other labellers out, and catch up with the file. Yields whether somebody else had changed it."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_name(f".{self.path.name}.lock"), _LOCK_SECONDS):
                content = self.path.read_bytes() if self.path.exists() else b""
                if has_changed := content != self._content:
                    self.rows, self._content = self._read(content), content
                yield has_changed
        except OSError as error:
            cause = error.strerror or "another labeller holds it"
            raise OutputError(
                f"{self.path}: cannot be used ({cause}). The labels in it are intact."
            ) from error

    def save(self, rows: pl.DataFrame) -> None:
        """Call it while `locked`."""
        rows = rows.sort(pl.all())
        # Some pings have fractions of a second, and an interval cut short of its last ping would lose it.
        times = pl.col("start", "end").dt.strftime("%Y-%m-%dT%H:%M:%S%.fZ")
        with output_file(self.path) as draft:
            write_csv(rows.with_columns(times, pl.col("fishing").cast(pl.Int8)), draft)
            content = draft.read_bytes()
        self.rows, self._content = rows, content

    def _read(self, content: bytes) -> pl.DataFrame:
        """Refuse a file that saving would strip of anything."""
        text = content.decode("utf-8-sig", errors="replace").splitlines()
        header = text[0].replace('"', "").split(",") if text else _COLUMNS.names()
        if header != _COLUMNS.names():
            raise InputError(
                f"{self.path}, line 1: the columns are not exactly {','.join(_COLUMNS)}, so saving labels here would "
                "destroy something. Choose another --out."
            )
        filled = any(any(cells) for cells in csv.reader(text[1:]))
        rows = read_labels(self.path, self._options) if filled else pl.DataFrame(schema=_COLUMNS)
        return rows.select(_COLUMNS.names()).cast(_COLUMNS)


def relabel(rows: pl.DataFrame, tracks: Tracks, first: int, labels: Labels) -> pl.DataFrame:
    """The rows of a labels file, with `labels` for one vessel's pings from `first` on and all others as they were."""
    pings = np.arange(first, first + len(labels))
    last, vessel = pings[-1], tracks.names[int(tracks.vessel[first])]
    # A row that is cut ends at the next ping outside. Across a silence it keeps all it can: other files may fill that.
    before = tracks.time[first - 1] if tracks.observed[first] else tracks.time[first] - 1
    after = (
        tracks.time[last + 1]
        if tracks.observed[last + 1 : last + 2].any()
        else tracks.time[last] + 1
    )
    before, start, end, after = to_datetimes(
        np.array([before, tracks.time[first], tracks.time[last], after])
    )
    overlaps = (pl.col("vessel") == vessel) & (pl.col("start") <= end) & (pl.col("end") >= start)
    heads = rows.filter(overlaps, pl.col("start") <= before).with_columns(end=pl.lit(before, _TIME))
    tails = rows.filter(overlaps, pl.col("end") >= after).with_columns(start=pl.lit(after, _TIME))

    opens = np.flatnonzero(np.r_[True, (labels[1:] != labels[:-1]) | ~tracks.observed[pings[1:]]])
    closes = np.r_[opens[1:], len(labels)] - 1
    runs = {
        "vessel": vessel,
        "start": tracks.times(pings[opens]),
        "end": tracks.times(pings[closes]),
    }
    added = pl.DataFrame(runs | {"fishing": labels[opens] == 1}).filter(labels[opens] != UNLABELLED)
    rows = pl.concat([rows.filter(~overlaps), heads, tails, added]).sort(pl.all())

    def meets(earlier: datetime, later: datetime) -> pl.Expr:
        return (pl.col("end").shift() == earlier) & (pl.col("start") == later)

    is_alike = (pl.col("vessel") == vessel) & (
        pl.struct("vessel", "fishing") == pl.struct("vessel", "fishing").shift()
    )
    continues = (is_alike & (meets(before, start) | meets(end, after))).fill_null(False)
    joined = rows.group_by(row=(~continues).cum_sum(), maintain_order=True)
    return joined.agg(pl.first("vessel", "start"), pl.last("end", "fishing")).drop("row")
