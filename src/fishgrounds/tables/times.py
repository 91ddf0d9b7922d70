"""Dates and times in any usual spelling, as UTC. What cannot be read becomes null; what is ambiguous is an error."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import polars as pl

from fishgrounds.tables.schema import DATE_ORDERS, ReadOptions
from fishgrounds.tables.values import UnclearValueError, tidy

UTC_TIME = pl.Datetime("us", "UTC")

MONTH_ONLY = r"^\s*(\d{4}[-/.年]\d\d?月?|\d\d?[-/.]\d{4}|\d{6}|[A-Za-z]{3,9}[-/ ]\d{4})\s*$"

_MAX_SPELLINGS = 200
_CLOCK = re.compile(
    r"(?P<lead>T|,? +|_|(?<=日))\d{1,2}(?P<mark>[:.时])\d\d?"
    r"(?P<seconds>[:.分]\d\d?(?P<fraction>\.\d+)?)?(?P<unit>[分秒])?"
    r"(?P<noon> ?[AaPp][Mm])?(?P<space> ?)(?P<zone>Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d(?::?\d\d)?)?$"
)
_DATES = {  # a regular expression for each spelling that has one reading, and its format
    r"\d{4}([-/. ])\d\d?\1\d\d?": r"%Y\1%m\1%d",
    r"\d{4}年\d\d?月\d\d?日": "%Y年%m月%d日",
    r"(?:19|20)\d{6}": "%Y%m%d",
    r"(?:19|20)\d{12}": "%Y%m%d%H%M%S",
    r"(?:19|20)\d{10}": "%Y%m%d%H%M",
    r"\d{8}T\d{6}": "%Y%m%dT%H%M%S",
    r"\d{8}T\d{6}Z": "%Y%m%dT%H%M%S%#z",
    r"\d\d?([-/. ]*)[A-Za-z]{3,9}([-/., ]*)\d{4}": r"%d\1%B\2%Y",
    r"\d\d?([-/. ]*)[A-Za-z]{3,9}([-/., ]*)\d\d": r"%d\1%B\2%y",
    r"[A-Za-z]{3,9}([-/. ]+)\d\d?([-/., ]+)\d{4}": r"%B\1%d\2%Y",
    r"\d{4}([-/.])\d\d?": r"%Y\1%m",
    r"\d\d?([-/.])\d{4}": r"%m\1%Y",
    r"\d{4}年\d\d?月": "%Y年%m月",
    r"(?:19|20)\d\d(?:0\d|1[012])": "%Y%m",
    r"[A-Za-z]{3,9}([-/ ])\d{4}": r"%B\1%Y",
}
_ORDERED_DATE = re.compile(r"\d\d?([-/.])\d\d?\1(\d\d|\d{4})")
_YEARLESS_DATE = re.compile(
    r"\d\d(?P<mark>[-/]?)\d\d|\d\d?(?P<short>[-/])\d\d?|(?P<chinese>\d\d?月\d\d?日)"
)
_EXCEL_EPOCH_DAYS = 25_569  # from 1899-12-30 to 1970-01-01


class UnclearDateOrderError(UnclearValueError):
    """Other rows may yet settle it."""


def parse_times(cells: pl.Series, options: ReadOptions) -> tuple[pl.Series, str | None]:
    """The times, and the order of day and month if these values show it."""
    zone = options.timezone or "UTC"
    if cells.dtype in (pl.Date, pl.Datetime):
        return _to_utc(
            cells.cast(pl.Datetime("us")) if cells.dtype == pl.Date else cells, zone
        ), None
    text = (cells.dt.to_string() if cells.dtype.is_temporal() else cells).cast(pl.String)
    if options.date_order:
        times = _parse(text, options)
        _refuse_other_order(text, times, options)
        return times, None
    try:
        return _parse(text, options), None
    except UnclearDateOrderError as unclear:
        readings = {
            order: _parse(text, replace(options, date_order=order)) for order in DATE_ORDERS
        }
        order = min(readings, key=lambda order: readings[order].null_count())
        times = readings.pop(order)
        for rival in readings.values():
            if rival.null_count() == times.null_count() and not rival.equals(times):
                row = rival.ne_missing(times).arg_true()[0]
                cause = f"the date in {text[row]!r} can be read in more than one order"
                raise UnclearDateOrderError(
                    row, f"{cause}. Say which with --date-order dmy, mdy or ymd"
                ) from unclear
        _refuse_other_order(text, times, replace(options, date_order=order))
        return times, order


def join_date_and_clock(date: pl.Series, clock: pl.Series) -> pl.Series:
    """One text per row from separate columns. A clock column that holds whole times stands as it is."""
    if clock.dtype == pl.Duration:
        clock = clock.dt.total_nanoseconds().cast(pl.Time, strict=False)
    day, time = pl.col("date"), pl.col("clock")
    # A workbook gives a bare date the clock 00:00:00, and a bare clock a date in 1899.
    bare_clock = time.str.strip_chars().str.replace(r"^1899-12-3[01] ", "")
    joined = pl.concat_str(
        day.str.strip_chars().str.replace(r"[ T]00:00:00(\.0+)?$", ""), bare_clock, separator=" "
    )
    columns = pl.DataFrame({"date": date, "clock": clock}).cast(pl.String)
    return columns.select(
        pl.when(bare_clock.str.contains(r"^\d\d?:")).then(joined).otherwise(time)
    ).to_series()


def _refuse_other_order(text: pl.Series, times: pl.Series, options: ReadOptions) -> None:
    """One date that fits only the other order puts in doubt all those that fit both."""
    rows = (times.is_null() & text.is_not_null()).arg_true()
    other = replace(options, date_order="mdy" if options.date_order == "dmy" else "dmy")
    if len(rows) and len(contrary := rows.filter(_parse(text.gather(rows), other).is_not_null())):
        cause = (
            f"{text[contrary[0]]!r} has day and month in another order than {options.date_order}"
        )
        raise UnclearValueError(
            contrary[0], f"{cause}. Correct it, or name the right order with --date-order"
        )


def _parse(text: pl.Series, options: ReadOptions) -> pl.Series:
    """Read every value in the first one's format, then each other spelling among what is left."""
    times = pl.Series(text.name, [None], UTC_TIME).new_from_index(0, len(text))
    first = text.is_not_null().arg_max()
    if first is None or text[first] is None:
        return times
    if spelling := _format_of(text[first], first, options):
        times = _read(text, spelling, options)
    if times.null_count() == text.null_count():
        return times
    rows = (times.is_null() & text.is_not_null()).arg_true()
    rest = tidy(text.gather(rows))
    shapes = rest.str.replace_all(r"\d+", "0").str.replace_all(
        "[A-Za-z]{3,}", "a"
    ) + rest.str.len_bytes().cast(str)
    examples = shapes.arg_unique().head(_MAX_SPELLINGS)
    spellings = dict.fromkeys(
        _format_of(rest[row], rows[row], options) for row in examples if rest[row] is not None
    )
    readings = [_read(rest, spelling, options) for spelling in spellings if spelling]
    return times.scatter(
        rows, pl.select(pl.coalesce(*readings, _from_numbers(rest, options))).to_series()
    )


def _format_of(value: str, row: int, options: ReadOptions) -> str | None:
    date, clock = value, ""
    if found := _CLOCK.search(value):
        date = value[: found.start()]
        clock = found["lead"] + ("%I" if found["noon"] else "%H") + found["mark"] + "%M"
        clock += f"{found['seconds'][0]}%S" if found["seconds"] else ""
        clock += ("%.f" if found["fraction"] else "") + (found["unit"] or "")
        clock += (found["noon"][:-2] + "%p" if found["noon"] else "") + found["space"]
        if zone := found["zone"]:
            name = zone.rstrip("+-:0123456789")
            clock += name + ("%#z" if name != zone else "")
    for pattern, spelling in _DATES.items():
        if match := re.fullmatch(pattern, date):
            return match.expand(spelling) + clock
    if match := _ORDERED_DATE.fullmatch(date):
        if options.date_order is None:
            raise UnclearDateOrderError(row, "")
        year = "%Y" if len(match[2]) == 4 else "%y"
        if options.date_order == "ymd" and year == "%Y":
            return None
        return (
            match[1].join(
                {"d": "%d", "m": "%m", "y": year}[letter] for letter in options.date_order
            )
            + clock
        )
    if clock and (match := _YEARLESS_DATE.fullmatch(date)):
        if options.assume_year is None:
            raise UnclearValueError(
                row, f"the time {value!r} has no year. Give one with --assume-year"
            )
        mark = match["mark"] or match["short"] or ""
        if mark and options.date_order is None:
            raise UnclearDateOrderError(row, "")
        day_first = options.date_order == "dmy"
        return (
            "%m月%d日" if match["chinese"] else f"%d{mark}%m" if day_first else f"%m{mark}%d"
        ) + clock
    return None


def _read(text: pl.Series, spelling: str, options: ReadOptions) -> pl.Series:
    zone = "UTC" if spelling.endswith(("Z", "UTC", "GMT")) else options.timezone or "UTC"
    latest = (
        datetime.now(UTC) + timedelta(days=2)
        if "%y" in spelling
        else datetime(2101, 1, 1, tzinfo=UTC)
    )
    if "%y" not in spelling.lower():
        text, spelling = f"{options.assume_year} " + text, f"%Y {spelling}"
    if "%d" not in spelling:
        text, spelling = "1 " + text, f"%d {spelling}"
    times = _to_utc(text.str.to_datetime(spelling, time_unit="us", strict=False, cache=False), zone)
    # %Y also takes 19 for a year, and a two-digit year in the future is a day in the wrong place.
    credible = times.is_between(datetime(1900, 1, 1, tzinfo=UTC), latest)
    return times if credible.all() else times.set(~credible.fill_null(False), None)


def _from_numbers(text: pl.Series, options: ReadOptions) -> pl.Series:
    """Seconds or milliseconds since 1970, which are UTC, and Excel's day numbers, which are local."""
    number = pl.lit(text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False))
    excel = pl.when(number.is_between(18_000, 73_000)).then(
        ((number - _EXCEL_EPOCH_DAYS) * 86_400).round() * 1e6
    )
    epoch = (
        pl.when(number.is_between(3e8, 4e9)).then(number * 1e6).when(number.is_between(3e11, 4e12))
    )
    local, universal = (
        pl.select(local=excel, utc=epoch.then(number * 1e3)).cast(pl.Int64).cast(pl.Datetime("us"))
    )
    return _to_utc(universal, "UTC").fill_null(_to_utc(local, options.timezone or "UTC"))


def _to_utc(times: pl.Series, zone: str) -> pl.Series:
    if getattr(times.dtype, "time_zone", None) is None:
        # A local time that the clocks repeat or skip has no single instant.
        times = times.dt.replace_time_zone(zone, ambiguous="null", non_existent="null")
    return times.dt.convert_time_zone("UTC").dt.cast_time_unit("us")
