"""The two grids of the ICES data call: c-squares and statistical rectangles."""

from typing import Any

import numpy as np
import polars as pl

from fishgrounds.geo.grid import EDGE_TOLERANCE, Grid
from fishgrounds.geo.region import Region
from fishgrounds.geo.sphere import Floats

C_SQUARES = Grid(0.05)
HALF_DEGREES = Grid(0.5)
"""A rectangle is two of these cells, side by side."""

_RECTANGLES_WEST = -44.0
_RECTANGLES_EAST = 68.5
_RECTANGLES_SOUTH = 36.0
_RECTANGLES_NORTH = 85.5
DATA_CALL_REGION = Region(_RECTANGLES_WEST, _RECTANGLES_EAST, south=30, north=90)
"""As wide as the rectangles, and with the latitudes that ICES's own script keeps."""

_COLUMN_CODES = [
    *(f"A{digit}" for digit in range(4)),
    *(f"{letter}{digit}" for letter in "BCDEFGHJKLM" for digit in range(10)),
]
_CODES = [f"{row:02}{column}" for row in range(1, 100) for column in _COLUMN_CODES]
RECTANGLES = pl.Enum(_CODES)

_KM_PER_DEGREE = 111.1942  # as in ICES's own scripts
_HAIR_DEGREES = 1e-8  # under the precision of a stored position, and over the grid's tolerance


def c_square(lon: pl.Expr, lat: pl.Expr) -> pl.Expr:
    """The code of the 0.05 degree c-square. A square owns its edges nearest to (0, 0).

    >>> pl.select(c_square(pl.lit(-1.675), pl.lit(46.075))).item()
    '7400:361:206:4'
    """
    east_west = _hundredths(lon)
    north_south = _hundredths(lat)
    northern_quadrant = pl.when(lon >= 0).then(1).otherwise(7)
    southern_quadrant = pl.when(lon >= 0).then(3).otherwise(5)
    quadrant = pl.when(lat >= 0).then(northern_quadrant).otherwise(southern_quadrant)
    tens = 1000 * quadrant + 100 * (north_south // 1000) + east_west // 1000

    groups = [tens]
    for place in (100, 10, 1):
        lat_digit = north_south // place % 10
        lon_digit = east_west // place % 10
        quarter = 1 + 2 * (lat_digit // 5) + lon_digit // 5
        groups.append(quarter if place == 1 else 100 * quarter + 10 * lat_digit + lon_digit)
    return pl.concat_str(groups, separator=":")


def c_square_km2(centre_lat: Any) -> Any:
    """The area of a 0.05 degree c-square.

    >>> round(float(c_square_km2(54.025)), 4)
    18.1577
    """
    return np.cos(centre_lat * (np.pi / 180)) * (C_SQUARES.size * _KM_PER_DEGREE) ** 2


def off_c_square_edges(degrees: Floats) -> Floats:
    """Move negative coordinates by a hair, so that a grid's cells hold what c-squares hold."""
    return degrees - _HAIR_DEGREES * ((degrees < 0) & (degrees > -180))


def rectangle(lon: pl.Expr, lat: pl.Expr) -> pl.Expr:
    """The code of the ICES rectangle, or null outside them all.

    >>> pl.select(rectangle(pl.lit(3.58), pl.lit(51.45))).item()
    '31F3'
    """
    row = (2 * (lat - _RECTANGLES_SOUTH)).floor()
    column = (lon - _RECTANGLES_WEST).floor()
    is_within_lon = lon.is_between(_RECTANGLES_WEST, _RECTANGLES_EAST, "left")
    is_within_lat = lat.is_between(_RECTANGLES_SOUTH, _RECTANGLES_NORTH, "left")
    place = pl.when(is_within_lon & is_within_lat).then(row * len(_COLUMN_CODES) + column)
    return pl.lit(pl.Series(_CODES, dtype=RECTANGLES)).gather(place.cast(pl.UInt32))


def _hundredths(degrees: pl.Expr) -> pl.Expr:
    return (degrees.abs() * 100 + EDGE_TOLERANCE).floor().cast(pl.Int64)
