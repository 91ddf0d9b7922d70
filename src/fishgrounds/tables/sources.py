"""From what a user names (files, folders, zips, data frames) to the single tables inside."""

import bz2
import gzip
import lzma
import os
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias

from fishgrounds.errors import InputError
from fishgrounds.tables.write import recorded_outputs

Source: TypeAlias = Any
"""A path to a file, folder or zip; a Polars or pandas frame; or a list of those."""

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
PARQUET = {".parquet", ".pq"}
_TABLES = {".csv", ".tsv", ".tab", ".txt", ".dat"} | WORKBOOKS | PARQUET
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}

MAX_ZIP_BYTES = 200 * 10**9
MAX_ZIP_RATIO = 500  # real tables shrink 5 to 50 times


@dataclass(frozen=True)
class Part:
    """One file on disk or in a zip."""

    name: str
    size: int
    open_stored: Callable[[], IO[bytes]]

    @property
    def format(self) -> str:
        return _format(self.name)

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], Callable[[], int]]]:
        """The decompressed bytes, and a function that tells how many stored bytes have been read."""
        with self.open_stored() as stored:
            decompress = _DECOMPRESSORS.get(PurePosixPath(self.name).suffix.lower())
            yield (decompress(stored) if decompress else stored), stored.tell


def is_frame(source: Source) -> bool:
    return hasattr(source, "collect_schema") or hasattr(source, "columns")


def as_list(source: Source) -> list[Source]:
    return (
        list(source) if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    )


def describe_source(source: Source) -> str:
    """A short name for messages and reports."""
    names = ["a data frame" if is_frame(one) else os.fspath(one) for one in as_list(source)]
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def check_exists(sources: list[Source]) -> None:
    """Find a mistyped name before a long read, not after it."""
    for source in sources:
        if not is_frame(source) and not Path(source).exists():
            raise InputError(f"{source}: no such file or folder.")


def list_parts(path: Path) -> list[Part]:
    if path.is_dir():
        return [part for file in _files_under(path) for part in list_parts(file)]
    check_exists([path])
    if path.suffix.lower() == ".zip":
        return _zip_parts(path)
    return [Part(str(path), path.stat().st_size, lambda: path.open("rb"))]


def check_unpacked_size(name: str, archive: zipfile.ZipFile, limit: int) -> None:
    unpacked = sum(member.file_size for member in archive.infolist())
    packed = sum(member.compress_size for member in archive.infolist())
    if unpacked > min(limit, max(MAX_ZIP_RATIO * packed, 10**8)):
        raise InputError(
            f"{name}: unpacks to {unpacked / 1e9:,.1f} GB, past the limit of {limit / 1e9:g} GB or "
            f"{MAX_ZIP_RATIO} times its size. Give its tables as plain CSV files."
        )


def _format(name: str) -> str:
    path = PurePosixPath(name.lower())
    return path.with_suffix("").suffix if path.suffix in _DECOMPRESSORS else path.suffix


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))


def _files_under(folder: Path, ours: frozenset[Path] = frozenset()) -> Iterator[Path]:
    with suppress(InputError):
        ours |= {
            folder / name for name in recorded_outputs(folder)[1]
        }  # our own results are not input
    for path in sorted(folder.iterdir()):
        if _is_clutter(path.name) or path in ours:
            continue
        if path.is_dir():
            yield from _files_under(path, ours)
        elif _format(path.name) in _TABLES | {".zip"} or path.suffix.lower() in _DECOMPRESSORS:
            yield path


def _zip_parts(path: Path) -> list[Part]:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, OSError) as error:
        raise InputError(
            f"{path}: cannot be opened as a zip ({error}). Download or export it again."
        ) from None
    check_unpacked_size(str(path), archive, MAX_ZIP_BYTES)
    parts = []
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        name = f"{path}/{member.filename}"
        if member.is_dir() or any(map(_is_clutter, PurePosixPath(member.filename).parts)):
            continue
        if _format(name) == ".zip":
            raise InputError(
                f"{name}: is a zip inside a zip. Unpack the outer one and give its folder."
            )
        if _format(name) in _TABLES:
            if member.flag_bits & 1:
                raise InputError(f"{name}: needs a password. Unpack the zip and give its folder.")
            parts.append(Part(name, member.file_size, partial(archive.open, member)))
    return parts
