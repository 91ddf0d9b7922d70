"""Reading positions into a scratch file from which whole vessels can be taken, setting aside the unusable rows."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.progress import Progress, silent
from fishgrounds.tables import ReadOptions, Source, Table, describe_source, header_key, read_blocks
from fishgrounds.tables.skipped import Skipped
from fishgrounds.tables.spill import Spill
from fishgrounds.tables.table import SURPLUS
from fishgrounds.tracks.layouts import POSITION_LAYOUTS

UNLABELLED = -1
UNITS_PER_DEGREE = 10_000_000  # about a centimetre
PING = np.dtype(
    [
        ("time", "i8"),  # milliseconds since 1970
        ("vessel", "u4"),
        ("lon", "i4"),
        ("lat", "i4"),
        ("speed", "f4"),
        ("course", "f4"),
        ("gear", "u2"),
        ("label", "i1"),
        ("at_181", "?"),  # AIS's mark for no longitude, unless the data counts from 0 to 360
    ]
)
REJECTED = pl.Schema({"vessel": pl.String, "reason": pl.String, "rows": pl.Int64})
OUT_OF_RANGE = "position out of range"
MAX_VESSELS, MAX_GEARS = 1_000_000, 60_000

_MAX_REPORTED_KNOTS = 60  # AIS writes 102.3 for no speed
_EARLIEST_MS = 315_532_800_000  # 1980: anything older is an unset clock


@dataclass
class Positions:
    """What was read. Pings are keyed by their vessel's place in `vessels`."""

    pings: Spill
    vessels: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.String))
    gears: pl.Series = field(default_factory=lambda: pl.Series([""]))
    rejected: pl.DataFrame = field(default_factory=REJECTED.to_frame)
    rows: int = 0
    blanked: Counter[str] = field(default_factory=Counter)
    """For speed, course and fishing, how many values were impossible and left empty while the row was kept."""
    layouts: dict[str, str] = field(default_factory=dict)
    """Each layout met, and the zone in which it took unmarked times."""
    headers: dict[str, str] = field(default_factory=dict)
    id_columns: dict[str, set[str]] = field(default_factory=dict)
    """Each header that gave vessel ids, and the keys of all headers beside it."""
    skipped: list[str] = field(default_factory=list)
    first_unreadable: str = ""
    timezone: str = "UTC"
    counts_to_360: bool = False
    labelled: set[int] = field(default_factory=set)
    """The vessels with any value in a `fishing` column."""


def read_positions(
    source: Source, options: ReadOptions, pings: Spill, progress: Progress = silent
) -> Positions:
    unknown = set(options.columns) - {column.name for column in POSITION_LAYOUTS[-1].columns}
    if unknown:
        raise InputError(
            f"--column takes vessel, time, lon, lat, speed, course, gear or fishing, not {min(unknown)!r}."
        )
    positions = Positions(pings, timezone=options.timezone or "UTC")
    skipped: list[Skipped] = []
    blocks = read_blocks(
        source,
        *POSITION_LAYOUTS,
        options=options,
        skipped=skipped,
        progress=progress,
    )
    for block in _one_ahead(blocks):
        _note_layout(positions, block, options)
        _check_coordinates(block)
        _store(positions, _set_aside(positions, block))
    positions.skipped = [one.name for one in skipped]
    unreadable = positions.rejected.filter(
        pl.col("reason").str.contains("unreadable|cells|no vessel|no time")
    )["rows"].sum()
    if unreadable > max(len(pings), 2) or not len(pings):
        reasons = (
            positions.rejected.group_by("reason")
            .agg(pl.sum("rows"))
            .sort("rows", "reason", descending=True)
        )
        cause = positions.first_unreadable or "; ".join(
            f"{rows:,} with {reason}" for reason, rows in reasons.rows()
        )
        raise InputError(
            f"{describe_source(source)}: only {len(pings):,} of {positions.rows:,} rows hold a usable position"
            f"{f' ({cause})' if cause else ''}. Each row needs a vessel, a time, and degrees of longitude and latitude."
        )
    return positions


def _one_ahead(blocks: Iterator[Table]) -> Iterator[Table]:
    """Parse the next block while this one is stored."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, blocks, None)
        while (block := coming.result()) is not None:
            coming = pool.submit(next, blocks, None)
            yield block


def _note_layout(positions: Positions, block: Table, options: ReadOptions) -> None:
    layout = block.schema
    positions.timezone = options.timezone or layout.default_timezone or positions.timezone
    positions.layouts[layout.name] = block.time_zones.get("time", "UTC")
    _check_id_column(positions, block)
    positions.headers |= block.headers
    positions.first_unreadable = positions.first_unreadable or block.example
    positions.rows += len(block.rows)


def _check_id_column(positions: Positions, block: Table) -> None:
    """A vessel known by its name in one file and by its terminal in another would count twice, also in public/."""
    header, keys = block.headers["vessel"], set(map(header_key, block.all_headers))
    for other, other_keys in positions.id_columns.items():
        common = (
            other
            if header_key(other) in keys
            else header
            if header_key(header) in other_keys
            else None
        )
        if common and header_key(other) != header_key(header):
            raise InputError(
                f"{block.place(0)}: vessels go by {header!r} here, but by {other!r} in an earlier file. "
                f"Choose the column that all files have, with --column vessel={common}."
            )
    positions.id_columns.setdefault(header, set()).update(keys)


def _check_coordinates(block: Table) -> None:
    lon, lat = pl.col("lon").abs(), pl.col("lat").abs()
    shares = block.rows.select(
        projected=((lon > 360) | (lat > 360)).mean(),
        swapped=((lat > 90) & (lat != 91) & (lon <= 90)).mean(),
    )
    projected, swapped = shares.fill_null(0).row(0)
    columns = f"{block.place(0)}: the columns {block.headers['lon']!r} and {block.headers['lat']!r}"
    if projected > 0.5:
        raise InputError(
            f"{columns} are not degrees. They look projected, in metres, or scaled. Convert them to WGS84."
        )
    if swapped > 0.5:
        raise InputError(
            f"{columns} look swapped: the latitudes are beyond 90. Swap the headers, or use --column."
        )


def _set_aside(positions: Positions, block: Table) -> pl.DataFrame:
    def unreadable(*columns: str) -> pl.Expr:
        found = [block.unreadable[column] for column in columns if column in block.unreadable]
        return (
            pl.int_range(pl.len(), dtype=pl.UInt32).is_in(pl.concat(found).implode())
            if found
            else pl.lit(False)
        )

    lon, lat = pl.col("lon"), pl.col("lat")
    faults = {
        "more cells than the header": unreadable(SURPLUS),
        "no vessel id": pl.col("vessel").is_null(),
        "unreadable time": unreadable("time"),
        "no time": pl.col("time").is_null(),
        "time before 1980": pl.col("time").to_physical() < _EARLIEST_MS * 1000,
        "time in the future": pl.col("time") > datetime.now(UTC) + timedelta(days=366),
        "unreadable position": unreadable("lon", "lat"),
        "no position": lon.is_null() | lat.is_null(),
        OUT_OF_RANGE: (lat.abs() > 90) | (lon < -180) | (lon > 360),
        "position at (0, 0)": (lon == 0) & (lat == 0),
    }
    positions.blanked.update(
        {name: len(block.unreadable.get(name, ())) for name in ("speed", "course", "fishing")}
    )
    faulty = block.rows.select(pl.any_horizontal(*faults.values())).to_series()
    if not faulty.any():
        return block.rows
    reason = pl.coalesce(pl.when(fault).then(pl.lit(name)) for name, fault in faults.items())
    counts = (
        block.rows.select("vessel", reason=reason)
        .filter(faulty)
        .with_columns(rows=pl.lit(1, pl.Int64))
    )
    positions.rejected = pl.concat([positions.rejected, counts]).group_by("vessel", "reason").sum()
    return block.rows.filter(~faulty)


def _store(positions: Positions, rows: pl.DataFrame) -> None:
    pings = np.zeros(len(rows), PING)
    positions.vessels, vessel = _encode(positions.vessels, rows["vessel"], MAX_VESSELS)
    pings["vessel"], pings["time"] = vessel, rows["time"].to_physical().to_numpy() // 1000
    lon = rows["lon"].to_numpy()
    if (east := lon >= 180).any():
        pings["at_181"] = lon == 181
        positions.counts_to_360 |= bool(((lon > 180) & (lon != 181)).any())
        lon = lon - 360 * east
    pings["lon"], pings["lat"] = (
        np.rint(lon * UNITS_PER_DEGREE),
        np.rint(rows["lat"].to_numpy() * UNITS_PER_DEGREE),
    )
    for name, limit in (("speed", _MAX_REPORTED_KNOTS), ("course", 360)):
        values = rows[name].to_numpy() if name in rows else np.full(len(rows), np.nan)
        impossible = (values < 0) | (values >= limit)
        pings[name] = np.where(impossible, np.nan, values)
        positions.blanked[name] += int(np.count_nonzero(impossible))
    if "gear" in rows:
        positions.gears, pings["gear"] = _encode(
            positions.gears, rows["gear"].fill_null(""), MAX_GEARS
        )
    if "fishing" in rows:
        pings["label"] = rows["fishing"].cast(pl.Int8).fill_null(UNLABELLED).to_numpy()
        positions.labelled.update(
            np.flatnonzero(np.bincount(vessel, pings["label"] != UNLABELLED)).tolist()
        )
    else:
        pings["label"] = UNLABELLED
    positions.pings.append(vessel, pings)


def _encode(known: pl.Series, names: pl.Series, limit: int) -> tuple[pl.Series, np.ndarray]:
    """Each name's place among the known ones, which grow to hold it."""
    places = names.cast(pl.Enum(known), strict=False)
    if places.has_nulls():
        known = pl.concat([known, names.filter(places.is_null()).unique().sort()])
        if len(known) > limit:
            raise InputError(
                f"The {names.name} column has over {limit:,} different values. Check it with --column."
            )
        places = names.cast(pl.Enum(known))
    return known, places.to_physical().to_numpy()
