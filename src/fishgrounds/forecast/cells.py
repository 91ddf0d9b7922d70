"""Which cells get a forecast. A table of cells has `lon` and `lat`, their centres."""

import numpy as np
import polars as pl
import shapely

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.forecast.history import History
from fishgrounds.geo import Grid, Region
from fishgrounds.geo.coast import is_land
from fishgrounds.geo.zones import Zones
from fishgrounds.notes import Note, warning

MAX_CELLS = 20_000
_PROBES_PER_SIDE = 5  # of the lattice of points at which a coastal cell is searched for sea
_INNER_HALF_SIDE = 0.499  # in cells: just under half, so that to touch a zone is not to overlap it


def fished_cells(history: History) -> pl.DataFrame:
    cells = history.catch.select("lon", "lat").unique().sort("lon", "lat")
    if len(cells) > MAX_CELLS:
        raise InputError(
            f"The catch table has effort in {len(cells):,} cells of {history.grid.size:g} "
            f"degrees, and the limit is {MAX_CELLS:,}. Choose a smaller {Argument('region')} or a "
            f"larger {Argument('cell')}."
        )
    return cells


def cells_to_forecast(history: History, region: Region | None = None) -> pl.DataFrame:
    """Every cell ever fished, and each cell beside one that has some sea and lies in the region.

    By default the region is the box around the fished cells.
    """
    grid = history.grid
    fished = fished_cells(history)
    if region is None:
        region = Region.around(fished["lon"], fished["lat"], grid.size / 2)

    unfished = _with_neighbours(fished, grid).join(fished, ["lon", "lat"], "anti")
    in_region = unfished.filter(region.contains(pl.col("lon"), pl.col("lat")))
    at_sea = in_region.filter(_has_sea(in_region, grid))
    return pl.concat([fished, at_sea]).sort("lon", "lat")


def cells_in_zones(cells: pl.DataFrame, grid: Grid, zones: Zones) -> pl.DataFrame:
    """The cells that overlap a zone, with the names of the zones that they overlap in `zone`."""
    lon = cells["lon"].to_numpy()
    lat = cells["lat"].to_numpy()
    half_side = _INNER_HALF_SIDE * grid.size
    squares = shapely.box(lon - half_side, lat - half_side, lon + half_side, lat + half_side)
    zone_index, cell_index = shapely.STRtree(squares).query(zones.shapes, predicate="intersects")
    if not len(cell_index):
        raise InputError(
            f"{zones.source}: none of its zones overlaps a cell of this forecast. Check its "
            f"coordinates and {Argument('region')}."
        )
    overlaps = cells[cell_index].with_columns(zone=zones.names.gather(zone_index))
    return overlaps.group_by("lon", "lat").agg(pl.col("zone").sort().str.join("; "))


def zone_notes(zones: Zones | None) -> list[Note]:
    """The same file may serve `effort`, where a zone with dates is a place to keep out of."""
    if zones is None:
        return []
    notes = list(zones.notes)
    closing_zones = zones.names.gather(zones.closed["zone"].unique().sort())
    if not closing_zones.is_empty():
        notes.append(
            warning(
                "Closures are not applied: the cells of {zones} are ranked even while it is "
                "closed.",
                zones=", ".join(closing_zones),
            )
        )
    return notes


def _with_neighbours(cells: pl.DataFrame, grid: Grid) -> pl.DataFrame:
    """The cells, and the eight around each."""
    points = _offset_points(cells, grid.size * np.array([-1, 0, 1]))
    lon, lat = grid.snap(pl.col("lon"), pl.col("lat"))
    return points.select(lon=lon, lat=lat).unique()


def _has_sea(cells: pl.DataFrame, grid: Grid) -> np.ndarray:
    centre_on_land = is_land(cells["lon"].to_numpy(), cells["lat"].to_numpy())
    offsets_in_cells = (np.arange(_PROBES_PER_SIDE) + 0.5) / _PROBES_PER_SIDE - 0.5
    probes = _offset_points(cells.filter(centre_on_land), grid.size * offsets_in_cells)
    probe_on_land = is_land(probes["lon"].to_numpy(), probes["lat"].to_numpy())

    all_land = centre_on_land.copy()
    all_land[centre_on_land] = probe_on_land.reshape(-1, _PROBES_PER_SIDE**2).all(axis=1)
    return ~all_land


def _offset_points(cells: pl.DataFrame, offsets_degrees: np.ndarray) -> pl.DataFrame:
    """Each cell's centre, moved east and north by every pair of offsets, cell after cell."""
    east, north = np.meshgrid(offsets_degrees, offsets_degrees)
    lon = np.add.outer(cells["lon"].to_numpy(), east)
    lat = np.add.outer(cells["lat"].to_numpy(), north)
    return pl.DataFrame({"lon": lon.ravel(), "lat": lat.ravel()})
