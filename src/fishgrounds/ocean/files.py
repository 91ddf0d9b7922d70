"""Open ocean files: NetCDF, ERDDAP's CSV and NOAA's indices."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import xarray as xr
from scipy.io import netcdf_file

from fishgrounds.errors import InputError
from fishgrounds.ocean.csv_grid import open_csv_grid
from fishgrounds.ocean.fields import FORMAT, Field, fields_in
from fishgrounds.ocean.indices import DELAYS, Index, parse_index
from fishgrounds.ocean.months import steps_of_axis

CLASSIC_NETCDF = (b"CDF\x01", b"CDF\x02")
NETCDF = (*CLASSIC_NETCDF, b"CDF\x05", b"\x89HDF")
NETCDF_SUFFIXES = {".nc", ".nc4", ".cdf", ".netcdf"}
TABLE_SUFFIXES = {".csv", ".csvp", ".tsv", ".xlsx"}
LARGEST_INDEX = 1_000_000


class NotOceanDataError(InputError):
    """The file is sound but holds nothing that we know. In a folder it is passed over."""


def ocean_files(paths: Sequence[Path]) -> Iterator[tuple[Path, bool]]:
    """Each file once, and whether it was named itself or only lies in a folder that was."""
    seen = set()
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Give a file or a folder of ocean data.")
        inside = sorted(path.rglob("*")) if path.is_dir() else [path]
        for file in inside:
            hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            if file.is_file() and not hidden and file.resolve() not in seen:
                seen.add(file.resolve())
                yield file, file == path


def read_file(path: Path, names: Mapping[str, str]) -> Sequence[Field | Index]:
    try:
        with path.open("rb") as file:
            start = file.read(LARGEST_INDEX)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    if start.startswith(NETCDF) or path.suffix.lower() in NETCDF_SUFFIXES:
        dataset = open_netcdf(path)
    elif index := parse_index(start.decode("utf-8-sig", errors="replace"), str(path), path.name):
        return [index]
    elif TABLE_SUFFIXES.intersection(map(str.lower, path.suffixes)):
        dataset = open_csv_grid(path, names.values())
    else:
        raise NotOceanDataError(
            f"{path} is not NetCDF, an ERDDAP CSV or a NOAA index. Unpack or convert it."
        )
    with dataset:
        found: list[Field | Index] = [
            *fields_in(dataset, str(path), names),
            *_indices_in(dataset, str(path)),
        ]
    if found:
        return found
    maps = [str(name) for name, variable in dataset.data_vars.items() if variable.ndim >= 2]
    raise NotOceanDataError(
        f"{path}: none of its variables ({', '.join(maps)}) is a known one. Say what to call the one you want, "
        f"as in --name sst=VARIABLE or --name my_column={maps[0]}"
        if maps
        else f"{path} holds no known variable by time, latitude and longitude. Give a grid, or use --name."
    )


def _indices_in(dataset: xr.Dataset, source: str) -> Iterator[Index]:
    """An index as `ocean fetch` saves it."""
    for name in DELAYS:
        if name in dataset and FORMAT in dataset.attrs:
            steps = steps_of_axis(dataset["time"].to_numpy(), dataset["time"].attrs, None, source)
            yield Index(
                source,
                name,
                dict(zip(steps.table["month"], dataset[name].to_numpy().tolist(), strict=True)),
            )


def open_netcdf(path: Path) -> xr.Dataset:
    """Open a file without reading its values or decoding its times."""
    try:
        with path.open("rb") as file:
            if file.read(4) in CLASSIC_NETCDF:
                # The NetCDF library reads the lost end of a cut classic file as zeros. SciPy's reader notices.
                netcdf_file(path, mmap=True).close()
        return xr.open_dataset(
            path,
            engine="netcdf4",
            decode_times=False,
            decode_timedelta=False,
            cache=False,
            create_default_indexes=False,
        )
    except (OSError, ValueError, TypeError, IndexError) as error:
        raise InputError(
            f"{path} is cut short, damaged or not NetCDF ({error}). Download it again."
        ) from error
