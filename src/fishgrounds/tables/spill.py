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
    return np.argsort(
        keys.astype(np.uint16) if keys.max(initial=0) < 1 << 16 else keys, kind="stable"
    )


@dataclass(frozen=True)
class Slice:
    """Every record of the keys from `first` up to `stop`. With a shared spill it can be sent to another machine."""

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


class Spill:
    """Records under small whole-number keys, in a scratch file that only the user can read.

    Unless `shared` with other processes, the file has no name, so it is gone however the run ends.
    """

    def __init__(
        self, dtype: np.dtype[Any], folder: Path | None = None, shared: bool = False
    ) -> None:
        self._dtype, self._shared = dtype, shared
        self._file: Any = (
            NamedTemporaryFile(dir=folder, prefix="tracks-", delete=False)  # noqa: SIM115
            if shared
            else SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=None if folder is None else str(folder))  # noqa: SIM115
        )
        self._runs: list[
            tuple[NDArray[np.int32], NDArray[np.int64]]
        ] = []  # the keys present, and where each starts
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def append(self, keys: NDArray[np.integer], records: NDArray[np.void]) -> None:
        if not len(keys):
            return
        order = order_of(keys)
        counts = np.bincount(keys)
        present = np.flatnonzero(counts)
        self._file.seek(self._size * self._dtype.itemsize)
        self._file.write(records.take(order).view(np.uint8).data)
        self._runs.append(
            (present.astype(np.int32), self._size + np.r_[0, counts[present].cumsum()])
        )
        self._size += len(records)

    def slices(self, size: int) -> Iterator[Slice]:
        """Groups of about `size` records, in order of key. A key with more than that stays whole."""
        self._file.flush()
        totals = np.zeros(max((keys[-1] + 1 for keys, _ in self._runs), default=0), np.int64)
        for keys, starts in self._runs:
            totals[keys] += np.diff(starts)
        group = (totals.cumsum() - totals) // size
        bounds = np.r_[np.flatnonzero(np.diff(group, prepend=-1)), len(totals)]
        marks = np.array([starts[np.searchsorted(keys, bounds)] for keys, starts in self._runs])
        file = str(Path(self._file.name).resolve()) if self._shared else self._file
        for index, (first, stop) in enumerate(pairwise(bounds.tolist())):
            extents = marks[:, index : index + 2]
            yield Slice(file, self._dtype, first, stop, extents[extents[:, 0] < extents[:, 1]])

    def select(self, chosen: NDArray[np.bool_]) -> Slice:
        """The records of the chosen keys."""
        extents = [
            np.column_stack([starts[:-1], starts[1:]])[chosen[keys]] for keys, starts in self._runs
        ]
        return Slice(self._file, self._dtype, 0, len(chosen), np.concatenate(extents))

    def close(self) -> None:
        try:
            self._file.close()
        finally:
            if self._shared:
                Path(self._file.name).unlink(missing_ok=True)
