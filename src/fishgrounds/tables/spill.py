"""More records than fit in memory, read back in groups of whole keys."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import NamedTemporaryFile, SpooledTemporaryFile
from threading import Lock
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

_IN_MEMORY_BYTES = 32_000_000
_ONE_READER = Lock()


def order_of(keys: NDArray[np.integer]) -> NDArray[np.intp]:
    """A stable order of small whole numbers. For 16 bits, NumPy's sort is a radix sort."""
    if keys.max(initial=0) <= np.iinfo(np.uint16).max:
        keys = keys.astype(np.uint16)
    return np.argsort(keys, kind="stable")


@dataclass(frozen=True)
class Slice:
    """Every record of the keys from `first` up to `stop`.

    With a shared spill it can be sent to another machine.
    """

    file: IO[bytes] | str
    dtype: np.dtype[Any]
    first: int
    stop: int
    extents: NDArray[np.int64]
    """Rows of the first record and the one past the last."""

    def __len__(self) -> int:
        return int(np.diff(self.extents).sum())

    def load(self) -> NDArray[np.void]:
        if isinstance(self.file, str):
            with Path(self.file).open("rb") as file:
                return self._read(file)
        with _ONE_READER:
            return self._read(self.file)

    def _read(self, file: Any) -> NDArray[np.void]:
        records = np.empty(len(self), self.dtype)
        filled = 0
        for start, stop in self.extents.tolist():
            file.seek(start * self.dtype.itemsize)
            part = records[filled : filled + stop - start].view(np.uint8)
            if file.readinto(part) != len(part):
                raise OSError("the scratch file was cut short")
            filled += stop - start
        return records


@dataclass(frozen=True)
class _Run:
    """The records of one `append`, which lie together in order of key."""

    keys: NDArray[np.int32]
    """The keys present."""
    starts: NDArray[np.int64]
    """The record at which each key starts, and then the end of the last."""


class Spill:
    """Records under small whole-number keys, in a scratch file that only the user can read.

    Unless `shared` with other processes, the file has no name, so it is gone however the run ends.
    """

    def __init__(
        self, dtype: np.dtype[Any], folder: Path | None = None, shared: bool = False
    ) -> None:
        self._dtype = dtype
        self._shared = shared
        self._file: Any = _open_scratch_file(folder, shared)
        self._runs: list[_Run] = []
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def append(self, keys: NDArray[np.integer], records: NDArray[np.void]) -> None:
        if not len(keys):
            return
        self._file.seek(self._size * self._dtype.itemsize)
        self._file.write(records.take(order_of(keys)).view(np.uint8).data)
        counts = np.bincount(keys)
        present = np.flatnonzero(counts)
        starts = self._size + np.r_[0, counts[present].cumsum()]
        self._runs.append(_Run(present.astype(np.int32), starts))
        self._size += len(records)

    def clear(self) -> None:
        """Later records overwrite these."""
        self._runs = []
        self._size = 0

    def slices(self, size: int) -> Iterator[Slice]:
        """Groups of about `size` records, in order of key. A key with more stays whole."""
        self._file.flush()
        key_count = max((run.keys[-1] + 1 for run in self._runs), default=0)
        totals = np.zeros(key_count, np.int64)
        for run in self._runs:
            totals[run.keys] += np.diff(run.starts)
        records_before = totals.cumsum() - totals
        group_of_key = records_before // size
        key_bounds = np.r_[np.flatnonzero(np.diff(group_of_key, prepend=-1)), key_count]
        record_bounds = np.array(
            [run.starts[np.searchsorted(run.keys, key_bounds)] for run in self._runs]
        )
        file = str(Path(self._file.name).resolve()) if self._shared else self._file
        for group, (first, stop) in enumerate(pairwise(key_bounds.tolist())):
            extents = record_bounds[:, group : group + 2]
            has_records = extents[:, 0] < extents[:, 1]
            yield Slice(file, self._dtype, first, stop, extents[has_records])

    def select(self, chosen: NDArray[np.bool_]) -> Slice:
        """The records of the chosen keys."""
        extents = []
        for run in self._runs:
            extent_of_key = np.column_stack([run.starts[:-1], run.starts[1:]])
            extents.append(extent_of_key[chosen[run.keys]])
        return Slice(self._file, self._dtype, 0, len(chosen), np.concatenate(extents))

    def close(self) -> None:
        try:
            self._file.close()
        finally:
            if self._shared:
                Path(self._file.name).unlink(missing_ok=True)


def _open_scratch_file(folder: Path | None, shared: bool) -> Any:
    if shared:
        return NamedTemporaryFile(dir=folder, prefix="tracks-", delete=False)
    return SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=None if folder is None else str(folder))
