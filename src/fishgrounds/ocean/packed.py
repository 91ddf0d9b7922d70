"""NetCDF files that are compressed or lie in a zip, as data services deliver them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import xarray as xr

from fishgrounds import netcdf
from fishgrounds.errors import InputError
from fishgrounds.tables.sources import (
    MAX_ZIP_BYTES,
    MAX_ZIP_RATIO,
    UNPACKING_ERRORS,
    Part,
    list_parts,
    zip_parts,
)

_ZIP_SIGNATURE = b"PK\x03\x04"
_CHUNK_BYTES = 1 << 24
_ALWAYS_SAFE_BYTES = 10**9


def packed_parts(path: Path, start: bytes) -> list[Part]:
    """The files inside, if any is NetCDF. The Climate Data Store ends its zips' names in .nc."""
    parts = []
    if start.startswith(_ZIP_SIGNATURE):
        with suppress(InputError):  # then it is named as a file that cannot be used
            parts = zip_parts(path)
    elif path.suffix.lower() != ".zip":
        parts = [part for part in list_parts(path) if part.is_compressed]
    return parts if any(map(is_netcdf, parts)) else []


def is_netcdf(part: Part) -> bool:
    return part.first_bytes(max(map(len, netcdf.SIGNATURES))).startswith(netcdf.SIGNATURES)


def open_packed(part: Part) -> xr.Dataset:
    return netcdf.open_netcdf(Path(part.name), partial(_unpacked, part))


@contextmanager
def _unpacked(part: Part) -> Iterator[IO[bytes]]:
    """A temporary file keeps memory bounded, and the system removes it when it is last closed."""
    limit = min(MAX_ZIP_BYTES, max(MAX_ZIP_RATIO * part.size, _ALWAYS_SAFE_BYTES))
    with TemporaryFile() as file:
        try:
            with part.open() as (stream, _):
                while chunk := stream.read(_CHUNK_BYTES):
                    file.write(chunk)
                    if file.tell() > limit:
                        raise OSError(f"it holds more than the limit of {limit / 1e9:g} GB")
        except UNPACKING_ERRORS as error:
            raise InputError(
                f"{part.name}: cannot be unpacked ({error}). Unpack it yourself, or download it "
                "again."
            ) from None
        file.seek(0)
        yield file
