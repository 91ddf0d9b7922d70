"""The one way to read and the one way to write NetCDF files.

On Windows the NetCDF library cannot use a path that is not ASCII. So Python opens each file to be
read, and each such file to be written, and the library is given only memory.
"""

import io
import mmap
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import netCDF4

from fishgrounds.errors import InputError

if TYPE_CHECKING:
    import xarray as xr

_CLASSIC_SIGNATURES = (b"CDF\x01", b"CDF\x02")
SIGNATURES = (*_CLASSIC_SIGNATURES, b"CDF\x05", b"\x89HDF")
"""The first bytes of a file in each NetCDF format."""

Unpacker = Callable[[], AbstractContextManager[IO[bytes]]]
"""Gives a file on disk with the unpacked bytes."""

_NAME_IN_MEMORY = "fishgrounds.nc"  # the library wants a name, and does not use it
_FILE_KEY = "fishgrounds_file"
_SMALL_FILE_BYTES = 1 << 20


def open_netcdf(path: Path, unpack: Unpacker | None = None) -> "xr.Dataset":
    """Open a file without reading its values or decoding its times.

    Once closed, the file opens again when it is next read. Call `release` after such a read.
    With `unpack`, the file is compressed or in an archive, and `path` only names it.
    """
    import xarray as xr

    open_file = unpack or partial(io.FileIO, path.absolute())
    try:
        _check_whole(open_file)
        file = xr.backends.CachingFileManager(_map_into_memory, open_file)
        dataset = xr.open_dataset(
            xr.backends.NetCDF4DataStore(file),
            engine="store",
            decode_times=False,
            decode_timedelta=False,
            cache=False,
            create_default_indexes=False,
        )
    except (OSError, ValueError, TypeError, IndexError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"{path} is cut short, damaged or not NetCDF ({cause}). Download it again."
        ) from error
    dataset.encoding[_FILE_KEY] = file
    return dataset


def release(dataset: "xr.Dataset") -> None:
    """Free a dataset's file and its memory, if it has one. Xarray's `close` works only once."""
    if file := dataset.encoding.get(_FILE_KEY):
        file.close()


def write_netcdf(dataset: "xr.Dataset", path: Path) -> None:
    """Write a dataset, with the encodings that its variables carry."""
    import xarray as xr

    with create_netcdf(path) as file:
        dataset.dump_to_store(xr.backends.NetCDF4DataStore(file))


@contextmanager
def create_netcdf(path: Path) -> Iterator[netCDF4.Dataset]:
    """Yield an empty file to fill piece by piece. It is whole if the block succeeds."""
    if str(path.absolute()).isascii():
        # A file that is made in memory carries the time, and cannot be added to later.
        try:
            with netCDF4.Dataset(path, "w") as file:
                yield file
        except RuntimeError as error:  # all that the library says of a full disk
            raise OSError(f"{error}; the disk may be full") from error
        return
    file = netCDF4.Dataset(_NAME_IN_MEMORY, "w", memory=0)
    try:
        yield file
    finally:
        contents = file.close()
    path.write_bytes(contents)


def _check_whole(open_file: Unpacker) -> None:
    """The NetCDF library opens a classic file that has lost its end. SciPy's reader does not."""
    from scipy.io import netcdf_file

    with open_file() as file:
        if file.read(4) in _CLASSIC_SIGNATURES:
            file.seek(0)
            netcdf_file(file, mmap=True).close()


def _map_into_memory(open_file: Unpacker) -> Any:
    """The system reads from disk only those parts of a mapped file that are used."""
    with open_file() as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if mapped[:3] == b"CDF" and len(mapped) < _SMALL_FILE_BYTES:
        # The library reads a classic header in blocks, which may reach past a small file's end.
        return netCDF4.Dataset(
            _NAME_IN_MEMORY, memory=mapped[:].ljust(2 * len(mapped) + 8192, b"\0")
        )
    return netCDF4.Dataset(_NAME_IN_MEMORY, memory=mapped)
