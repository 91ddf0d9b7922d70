"""Which cells get a forecast. A table of cells has `lon` and `lat`, their centres."""

from datetime import datetime, time
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import shapely

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError
from fishgrounds.forecast.history import TRAINING_MONTHS, History
from fishgrounds.geo import Grid, Region
from fishgrounds.geo.closures import closed_windows
from fishgrounds.geo.coast import is_land
from fishgrounds.geo.zones import Zones
from fishgrounds.months import month_start
from fishgrounds.tables import ReadOptions

MAX_CELLS = 20_000
_PROBES_PER_SIDE = 5  # of the lattice of points at which a coastal cell is searched for sea
_INNER_HALF_SIDE = 0.499  # in cells: just under half, so that to touch a zone is not to overlap it


def fished_cells(history: History) -> pl.DataFrame:
    """With other fleets, also the cells that those fished in the years that a model learns from."""
    rows = history.catch.select("lon", "lat")
    if history.other_fleets:
        rows = rows.vstack(history.other_fleets.pooled.recent(TRAINING_MONTHS).select("lon", "lat"))
    cells = rows.unique().sort("lon", "lat")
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


def cells_in_zones(
    cells: pl.DataFrame, grid: Grid, zones: Zones, months: range, options: ReadOptions
) -> pl.DataFrame:
    """`month, lon, lat, zone, closed` for the cells that overlap a zone.

    `zone` names the zones, and `closed` those of them that are closed for any of the month.
    """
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
    overlaps = cells[cell_index].with_columns(
        place=pl.Series(zone_index, dtype=pl.Int64), zone=zones.names.gather(zone_index)
    )
    every_month = pl.DataFrame({"month": [month_start(month) for month in months]})
    closures = _closed_months(zones, months, options)
    by_month = every_month.join(overlaps, how="cross").join(closures, ["month", "place"], "left")
    closed = pl.col("zone").filter("is_closed").sort().str.join("; ")
    return by_month.group_by("month", "lon", "lat").agg(
        pl.col("zone").sort().str.join("; "), closed=pl.when(pl.col("is_closed").any()).then(closed)
    )


def _closed_months(zones: Zones, months: range, options: ReadOptions) -> pl.DataFrame:
    """`month, place, is_closed`, with a row only where the zone at that place is closed."""
    time_zone = ZoneInfo(options.timezone or "UTC")

    def start_ms(month: int) -> int:
        return round(datetime.combine(month_start(month), time(), time_zone).timestamp() * 1000)

    rows = []
    for month in months:
        windows = closed_windows(zones, start_ms(month), start_ms(month + 1), options)
        rows += [(month_start(month), place, True) for place in windows["zone"].unique()]
    columns = {"month": pl.Date, "place": pl.Int64, "is_closed": pl.Boolean}
    return pl.DataFrame(rows, columns, orient="row")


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
