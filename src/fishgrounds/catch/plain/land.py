"""Fishing far inland shows that a file has lost its minus signs, or has its axes swapped."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fishgrounds.arguments import Argument
from fishgrounds.catch.flaws import IS_USABLE
from fishgrounds.catch.records import CatchFile
from fishgrounds.errors import InputError
from fishgrounds.geo.sphere import Floats, wrap_longitude
from fishgrounds.notes import Note, warning

_SAMPLE_COUNT = 200
_FEWEST_POSITIONS = 5
# The crude shoreline is quick to load, and true to about 25 km.
_SHORE_ERROR_DEGREES = 0.3
_REFUSED_SHARE = 0.5
_DOUBTED_SHARE = 0.1


def check_at_sea(entries: pl.DataFrame, files: Sequence[CatchFile]) -> list[Note]:
    """Refuse a file that lies mostly inland, and point out one of which a part does."""
    sample = _sample_of_each_file(entries)
    if sample.is_empty():
        return []
    margin = sample["cell_size"].to_numpy() / 2 + _SHORE_ERROR_DEGREES
    is_inland = _is_inland(sample["lon"].to_numpy(), sample["lat"].to_numpy(), margin)

    notes = []
    sample = sample.with_columns(is_inland=is_inland)
    for (number,), positions in sample.group_by("file", maintain_order=True):
        inland = positions.filter("is_inland")
        share = len(inland) / len(positions)
        if share <= _DOUBTED_SHARE:
            continue
        name = files[number].name
        example = f"{inland['lon'][0]:g}, {inland['lat'][0]:g}"
        if share > _REFUSED_SHARE:
            raise InputError(
                f"{name}: most of its positions are far inland, such as {example}. West and south "
                "need a minus sign, or longitude and latitude may be swapped. If the fishery is in "
                f"rivers or small lakes, add {Argument('inland', True)}."
            )
        notes.append(
            warning(
                "About {share:.0%} of the positions in {file} are far inland, such as {example}. "
                "Check that west and south have a minus sign.",
                share=share,
                file=name,
                example=example,
            )
        )
    return notes


def _sample_of_each_file(entries: pl.DataFrame) -> pl.DataFrame:
    """Distinct positions from lines that are spread evenly through each file."""
    step = (pl.col("line").max().over("file") + 1) // _SAMPLE_COUNT + 1
    positions = entries.select("file", "line", "lon", "lat", "cell_size", "flaw")
    sample = (
        positions.filter(pl.col("line") % step == 0, IS_USABLE).drop("line", "flaw").drop_nulls()
    )
    distinct = sample.unique(maintain_order=True)
    return distinct.filter(pl.len().over("file") >= _FEWEST_POSITIONS)


def _is_inland(lon: Floats, lat: Floats, margin: Floats) -> NDArray[np.bool_]:
    """Whether there is land at each position, and `margin` degrees away in eight directions."""
    from fishgrounds.geo.shoreline import is_within_shore

    east, north = np.mgrid[-1:2, -1:2].reshape(2, -1, 1)
    probe_lon = wrap_longitude(lon + east * margin).ravel()
    probe_lat = (lat + north * margin).ravel()
    is_land = is_within_shore(probe_lon, probe_lat, "c")
    return np.all(is_land.reshape(-1, len(lon)), axis=0)
