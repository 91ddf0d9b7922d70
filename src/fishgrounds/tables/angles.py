"""Longitudes and latitudes as people write them: in one cell, or spread over several columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from fishgrounds.tables.headers import header_key, header_unit, header_words, in_brackets
from fishgrounds.tables.values import UnclearValueError, tidy

MINUTES_PER_DEGREE = 60
SECONDS_PER_DEGREE = 3600


@dataclass(frozen=True)
class Hemispheres:
    """The spellings of the two sides of one axis, in lower case."""

    positive: tuple[str, ...]
    negative: tuple[str, ...]


HEMISPHERES = {
    "longitude": Hemispheres(
        positive=("e", "east", "este", "leste", "ost", "oost", "东", "东经"),
        negative=("w", "west", "oeste", "ouest", "西", "西经"),
    ),
    "latitude": Hemispheres(
        positive=("n", "north", "norte", "nord", "北", "北纬"),
        negative=("s", "south", "sur", "sud", "sul", "南", "南纬"),
    ),
}
_EAST_OR_WEST = "o"  # Ost in German, but oeste in Spanish

_ANGLE = r"""(?x)^
    (?<before>[NSEW]|[东西]经|[南北]纬)?\s*
    (?<sign>[-+])?
    (?<degrees>\d{1,3}(?:\.\d+)?)
    (?:
        (?:\s*[°O度D:-]\s*|\s+) (?<minutes>[0-5]?\d(?:\.\d+)?)
        (?: (?:\s*['′’分M:-]\s*|\s+) (?<seconds>[0-5]?\d(?:\.\d+)?) )?
    )?
    [\s°O度'′’"”分秒]*
    (?<after>[NSEW])?
$"""
_OTHER_NOTATION = re.compile(r"rad|radians?|d+m+s*|ddm|deg(?:rees)?min(?:utes)?|度分秒?")
_WKT_POINT = r"(?i)^\s*(?:SRID=\d+;)?POINT\s*Z?M?\s*\(\s*(\S+)\s+([^\s)]+)"
# A point in well-known binary is a byte order, a 4-byte type, and then x and y in 8 bytes each.
_WKB_POINT_STARTS = {"little": b"\x01\x01\0\0\0", "big": b"\0\0\0\0\x01"}


def parse_angles(text: pl.Series, hemispheres: str) -> pl.Series:
    """Decimal degrees, or degrees with minutes and seconds. `hemispheres` is "EW" or "NS".

    >>> parse_angles(pl.Series(["122,5", "3°15'W", "38 N"]), "EW").to_list()
    [122.5, -3.25, None]
    """
    text = text.str.replace(",", ".", literal=True)
    degrees = text.cast(pl.Float64, strict=False)
    spelt_rows = (degrees.is_null() & text.is_not_null()).arg_true()
    if spelt_rows.is_empty():
        return degrees
    spelt = tidy(text.gather(spelt_rows)).str.to_uppercase()
    parts = spelt.str.extract_groups(_ANGLE).struct.unnest()

    chinese_sides = {"东经": "E", "西经": "W", "北纬": "N", "南纬": "S"}
    side = pl.coalesce("before", "after").replace(chinese_sides)
    minutes = pl.col("minutes").cast(pl.Float64).fill_null(0)
    seconds = pl.col("seconds").cast(pl.Float64).fill_null(0)
    size = pl.col("degrees").cast(pl.Float64) + minutes / MINUTES_PER_DEGREE
    size += seconds / SECONDS_PER_DEGREE
    is_negative = side.eq_missing(hemispheres[1]) | pl.col("sign").eq_missing("-")
    signed = pl.when(is_negative).then(-size).otherwise(size)
    is_on_this_axis = side.is_null() | side.is_in(list(hemispheres))
    angles = parts.select(pl.when(is_on_this_axis).then(signed)).to_series()
    return degrees.scatter(spelt_rows, angles)


def coordinate_of_points(points: pl.Series, kind: str) -> pl.Series:
    """From GeoParquet's binary or x and y, or from text such as `POINT (122.5 36)`."""
    axis = 0 if kind == "longitude" else 1
    if isinstance(points.dtype, pl.Extension):
        points = points.ext.storage()
    if points.dtype == pl.Struct:
        return points.struct.unnest().to_series(axis).cast(pl.Float64, strict=False)
    if points.dtype != pl.Binary:
        number = points.cast(pl.String).str.extract(_WKT_POINT, axis + 1)
        return number.cast(pl.Float64, strict=False)
    point = pl.first()
    coordinate = point.bin.slice(5 + 8 * axis, 8)
    readings = [
        pl.when(point.bin.starts_with(start)).then(
            coordinate.bin.reinterpret(dtype=pl.Float64, endianness=order)  # type: ignore[arg-type]
        )
        for order, start in _WKB_POINT_STARTS.items()
    ]
    return points.to_frame().select(pl.coalesce(readings)).to_series()


def refuse_other_notation(header: str, cells: pl.Series) -> None:
    """Under `lat (DDMM.mm)` or `lat (rad)`, a plain number is not in degrees."""
    if not _OTHER_NOTATION.fullmatch(header_unit(header)):
        return
    plain = cells.cast(pl.String).str.contains(r"^\s*[-+]?\d+[.,]\d+\s*[NSEW]?\s*$").arg_true()
    if len(plain):
        raise UnclearValueError(
            plain[0],
            f"the header says {in_brackets(header)}, so {str(cells[plain[0]])!r} is not in "
            "decimal degrees. Convert the column, and correct its header",
        )


def add_minutes(degrees: pl.Series, minutes: pl.Series, seconds: pl.Series | None) -> pl.Series:
    """Whole degrees with their minutes and seconds. Parts outside 0 to 60 give null."""
    is_decimal = degrees % 1 != 0
    if is_decimal.sum() > len(degrees) / 2:  # the parts only repeat what the degrees say
        return degrees
    parts = pl.DataFrame({"degrees": degrees, "minutes": minutes})
    parts = parts.with_columns(seconds=0.0 if seconds is None else seconds)
    minute = pl.col("minutes").fill_null(0)
    second = pl.col("seconds").fill_null(0)
    fraction = minute / MINUTES_PER_DEGREE + second / SECONDS_PER_DEGREE
    is_negative = 1 / pl.col("degrees") < 0  # as -0 is too
    whole = pl.col("degrees") + pl.when(is_negative).then(-fraction).otherwise(fraction)
    fits = minute.is_between(0, 60, "left") & second.is_between(0, 60, "left")
    is_said_twice = is_decimal & (fraction > 0)
    return parts.select(pl.when(fits & ~is_said_twice).then(whole)).to_series()


def holds_hemispheres(cells: pl.Series, kind: str) -> bool:
    """Whether a column of any name holds N and S, or E and W, and nothing else."""
    if cells.dtype != pl.String:
        return False
    are_hemispheres = is_hemisphere(cells.head(1000), kind).drop_nulls()
    return len(are_hemispheres) > 0 and are_hemispheres.all()


def is_hemisphere(cells: pl.Series, kind: str) -> pl.Series:
    """Null for an empty cell."""
    sides = HEMISPHERES[kind]
    return tidy(cells).str.to_lowercase().is_in([*sides.positive, *sides.negative, _EAST_OR_WEST])


def apply_hemispheres(degrees: pl.Series, cells: pl.Series, kind: str) -> pl.Series:
    """Signed degrees. A hemisphere that is unknown, or contradicts a minus sign, gives null."""
    sides = HEMISPHERES[kind]
    side = tidy(cells).str.to_lowercase().str.strip_chars("°. ")
    is_negative = side.is_in(sides.negative).fill_null(False)
    is_positive = side.is_in(sides.positive).fill_null(False) & (degrees >= 0)
    # Where other rows say S or W, a blank might mean "as above".
    needs_none = side.is_null() & ((degrees <= 0) | (not is_negative.any()))
    angle = pl.lit(degrees)
    signed = pl.when(is_negative).then(-angle.abs()).when(is_positive | needs_none).then(angle)
    return pl.select(signed).to_series()


def hemispheres_of_quadrants(quadrants: pl.Series, kind: str) -> pl.Series:
    """One axis's letter from NE, SE, SW or NW. ICCAT and the WMO number them differently.

    >>> hemispheres_of_quadrants(pl.Series(["SW", "1"]), "latitude").to_list()
    ['S', 'N']
    """
    letters = tidy(quadrants).str.to_uppercase().replace("1", "NE")
    unknown = (~letters.str.contains("^[NS][EW]$")).arg_true()
    if len(unknown):
        raise UnclearValueError(
            unknown[0],
            f"its quadrant {letters[unknown[0]]!r} is not NE, SE, SW or NW. Write it so, or give "
            "south and west a minus sign. If the column means something else, rename it",
        )
    return letters.str.slice(0 if kind == "latitude" else 1, 1)


def hemisphere_in_header(header: str, kind: str, all_headers: Sequence[str]) -> int | None:
    """The sign that a header gives its values, if any.

    >>> hemisphere_in_header("Latitude (°S)", "latitude", [])
    -1
    """
    words = set(header_words(header))
    # In lat_s, lon_s, lat_e and lon_e, the letters mean start and end.
    if any(re.fullmatch(r".*(lat(itude)?e|lon(g|gitude)?s)", header_key(h)) for h in all_headers):
        words &= set(header_words(in_brackets(header)))
    is_positive = bool(words & set(HEMISPHERES[kind].positive))
    is_negative = bool(words & set(HEMISPHERES[kind].negative))
    # "Latitude (N/S)" names no side, and "Latitude (S negative)" describes signed values.
    if is_positive == is_negative or re.search(r"neg|minus|负|[(\[= ]-", header.lower()):
        return None
    return 1 if is_positive else -1


def apply_negative_header(degrees: pl.Series) -> pl.Series:
    """Under `Latitude (S)`, values may all be written with a minus sign, or all without."""
    possible = degrees.abs() <= 360
    signed_rows = (possible & (degrees < 0)).arg_true()
    if len(signed_rows) and (possible & (degrees > 0)).any():
        raise UnclearValueError(
            signed_rows[0],
            "the header names a hemisphere, but the values have both signs. "
            "Write south and west with a minus sign, and take the hemisphere out of the header",
        )
    return -degrees.abs()
