"""Why a row of positions cannot be used, whatever the rest of its track."""

from collections.abc import Sequence
from enum import StrEnum

import polars as pl

from fishgrounds.tables import Table, header_key
from fishgrounds.tables.coordinates import is_missing_mark
from fishgrounds.tables.table import SURPLUS
from fishgrounds.tracks.clocks import FAR_DAYS, FIRST_GPS_DAY, MS_PER_DAY, Era, latest_day
from fishgrounds.tracks.identity import MMSI_HEADERS, is_beacon_class, is_beacon_mmsi

_MICROSECONDS = pl.col("time").to_physical()
_US_PER_DAY = 1000 * MS_PER_DAY
_UNSET_CLOCK_DAYS = (-1, 31)  # a clock that was never set counts from 1 January 1970
_SAMPLE_ROWS = 1000


class Fault(StrEnum):
    """As written in rejected.csv. A row with several counts under the first."""

    SURPLUS_CELLS = "more cells than the header"
    NO_VESSEL = "no vessel id"
    BEACON = "a beacon or station, not a vessel"
    UNREADABLE_TIME = "unreadable time"
    NO_TIME = "no time"
    BEFORE_GPS = "time before 1980"
    IN_THE_FUTURE = "time in the future"
    STRAY_TIME = "time far from the rest"
    UNREADABLE_POSITION = "unreadable position"
    NO_POSITION = "no position"
    AT_ORIGIN = "position at (0, 0)"
    MISSING_MARK = "position coded as missing, such as -9"
    OUT_OF_RANGE = "position out of range"


# If most rows have one of these, the whole file is misunderstood or damaged.
FAULTS_OF_A_FILE = (
    Fault.SURPLUS_CELLS,
    Fault.NO_VESSEL,
    Fault.UNREADABLE_TIME,
    Fault.NO_TIME,
    Fault.UNREADABLE_POSITION,
    Fault.MISSING_MARK,
)


def find_faults(block: Table, stray_eras: Sequence[Era]) -> pl.Series:
    """Each row's fault, or null."""
    lon = pl.col("lon")
    lat = pl.col("lat")
    conditions = {
        Fault.SURPLUS_CELLS: _is_unreadable(block, SURPLUS),
        Fault.NO_VESSEL: pl.col("vessel").is_null(),
        Fault.BEACON: _is_beacon(block),
        Fault.UNREADABLE_TIME: _is_unreadable(block, "time"),
        Fault.NO_TIME: pl.col("time").is_null(),
        **_clock_faults(block.rows["time"], stray_eras),
        Fault.UNREADABLE_POSITION: _is_unreadable(block, "lon") | _is_unreadable(block, "lat"),
        Fault.NO_POSITION: lon.is_null() | lat.is_null(),
        Fault.AT_ORIGIN: (lon == 0) & (lat == 0),
        Fault.MISSING_MARK: is_missing_mark(lon, lat),
        Fault.OUT_OF_RANGE: (lat.abs() > 90) | (lon < -180) | (lon > 360),
    }
    if not (block.rows["lon"] == block.rows["lat"]).any():  # as in most blocks, which saves time
        del conditions[Fault.AT_ORIGIN], conditions[Fault.MISSING_MARK]
    if not block.rows.select(pl.any_horizontal(*conditions.values()).any()).item():
        return pl.repeat(None, len(block.rows), dtype=pl.Enum(Fault), eager=True)
    faults = [
        pl.when(condition).then(pl.lit(fault.value, pl.Enum(Fault)))
        for fault, condition in conditions.items()
    ]
    return block.rows.select(pl.coalesce(faults)).to_series()


def _is_beacon(block: Table) -> pl.Expr:
    """Only a header shows that the ids are MMSIs. Any other number may start with 99."""
    is_beacon = pl.lit(False)
    if header_key(block.headers["vessel"]) in MMSI_HEADERS:
        is_beacon |= pl.lit(is_beacon_mmsi(block.rows["vessel"]))
    if "ais_class" in block.rows:
        is_beacon |= pl.lit(is_beacon_class(block.rows["ais_class"]))
    return is_beacon


def _clock_faults(times: pl.Series, stray_eras: Sequence[Era]) -> dict[Fault, pl.Expr]:
    """Published examples are moved to years such as 1800, so a block may lie wholly outside."""
    sample = times.gather_every(len(times) // _SAMPLE_ROWS + 1).drop_nulls()
    days = (sample.to_physical() // _US_PER_DAY).sort()
    usual_day = days[len(days) // 2] if len(days) else FIRST_GPS_DAY
    last_day = latest_day()

    is_too_early = _is_within(*_UNSET_CLOCK_DAYS)
    if usual_day > FIRST_GPS_DAY + FAR_DAYS:
        is_too_early = _MICROSECONDS.lt(FIRST_GPS_DAY * _US_PER_DAY)
    faults = {Fault.BEFORE_GPS: is_too_early}
    if usual_day <= last_day:
        faults[Fault.IN_THE_FUTURE] = _MICROSECONDS.gt(last_day * _US_PER_DAY)
    if stray_eras:
        in_eras = [_is_within(era.first_day, era.last_day) for era in stray_eras]
        faults[Fault.STRAY_TIME] = pl.any_horizontal(in_eras)
    return faults


def _is_within(first_day: int, last_day: int) -> pl.Expr:
    return _MICROSECONDS.is_between(first_day * _US_PER_DAY, (last_day + 1) * _US_PER_DAY, "left")


def _is_unreadable(block: Table, column: str) -> pl.Expr:
    if column not in block.unreadable:
        return pl.lit(False)
    row = pl.int_range(pl.len(), dtype=pl.UInt32)
    return row.is_in(block.unreadable[column].implode())
