"""Which cells get a forecast."""

import numpy as np
import polars as pl
import shapely

from fishgrounds.errors import InputError
from fishgrounds.forecast.history import History
from fishgrounds.geo import Grid, Region
from fishgrounds.geo.coast import is_land
from fishgrounds.geo.zones import Zones

MAX_CELLS = 20_000
_PROBES = 5  # on each side of a cell whose centre is on land


def fished_cells(history: History) -> pl.DataFrame:
    cells = history.catch.select("lon", "lat").unique().sort("lon", "lat")
    if len(cells) > MAX_CELLS:
        raise InputError(
            f"The catch table has effort in {len(cells):,} cells of {history.grid.size:g} degrees, and the limit is "
            f"{MAX_CELLS:,}. Choose a smaller --region or a larger --cell."
        )
    return cells


def cells_to_forecast(history: History, region: Region | None = None) -> pl.DataFrame:
    """Every cell ever fished, and each cell beside one that has some sea and lies in the region.

    By default the region is the box around the fished cells.
    """
    fished, size = fished_cells(history), history.grid.size
    region = region or Region.around(fished["lon"], fished["lat"], size / 2)
    lon, lat = history.grid.snap(pl.col("lon"), pl.col("lat"))
    beside = _shifted(fished, size * np.array([-1, 0, 1])).select(lon=lon, lat=lat).unique()
    beside = beside.filter(region.contains(pl.col("lon"), pl.col("lat"))).join(
        fished, ["lon", "lat"], "anti"
    )
    return pl.concat([fished, beside.filter(_has_sea(beside, size))]).sort("lon", "lat")


def cells_in_zones(cells: pl.DataFrame, grid: Grid, zones: Zones) -> pl.DataFrame:
    """The cells that overlap a zone, with the names of those they overlap in `zone`. To touch is not to overlap."""
    lon, lat, half = cells["lon"].to_numpy(), cells["lat"].to_numpy(), 0.499 * grid.size
    squares = shapely.STRtree(shapely.box(lon - half, lat - half, lon + half, lat + half))
    zone, cell = squares.query(zones.shapes, predicate="intersects")
    if not len(cell):
        raise InputError(
            f"{zones.source}: none of its zones overlaps a cell of this forecast. Check its coordinates and --region."
        )
    pairs = cells[cell].with_columns(zone=zones.names.gather(zone))
    return pairs.group_by("lon", "lat").agg(pl.col("zone").sort().str.join("; "))


def closure_notes(zones: Zones) -> list[str]:
    """The same file may serve `effort`, where a zone with dates is a place to keep out of."""
    closing = ", ".join(zones.names.gather(zones.closed["zone"].unique().sort()))
    return (
        [f"Closures are not applied: the cells of {closing} are ranked even while it is closed."]
        if closing
        else []
    )


def _has_sea(cells: pl.DataFrame, size: float) -> np.ndarray:
    has_sea = ~is_land(cells["lon"].to_numpy(), cells["lat"].to_numpy())
    probes = _shifted(cells.filter(~has_sea), size * ((np.arange(_PROBES) + 0.5) / _PROBES - 0.5))
    has_sea[~has_sea] = ~is_land(probes["lon"].to_numpy(), probes["lat"].to_numpy()).reshape(
        -1, _PROBES**2
    ).all(axis=1)
    return has_sea


def _shifted(cells: pl.DataFrame, steps: np.ndarray) -> pl.DataFrame:
    """Each cell's centre moved by every pair of steps, cell after cell."""
    east, north = (axis.ravel() for axis in np.meshgrid(steps, steps))
    lon, lat = cells["lon"].to_numpy()[:, None] + east, cells["lat"].to_numpy()[:, None] + north
    return pl.DataFrame({"lon": lon.ravel(), "lat": lat.ravel()})
