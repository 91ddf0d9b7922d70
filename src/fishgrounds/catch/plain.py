"""A user's own table: cells by month, or single sets from a logbook."""

from dataclasses import replace

import numpy as np
import polars as pl

from fishgrounds.catch.cell_size import Positions
from fishgrounds.catch.logbook import complete_sets, count_unknown
from fishgrounds.catch.records import (
    Records,
    Request,
    check_amounts,
    check_positions,
    month_of_columns,
    species_key,
    unit_name,
)
from fishgrounds.errors import InputError
from fishgrounds.tables import Column, ReadOptions, Schema, Table, header_key
from fishgrounds.tables.headers import header_unit
from fishgrounds.tables.vocabulary import LATITUDE, LONGITUDE

# Each header that is understood, and the unit that it implies.
EFFORT_HEADERS = {
    **dict.fromkeys(("effort", "fishing_effort", "努力量", "捕捞努力量"), ""),
    **dict.fromkeys(
        ("hooks", "n_hooks", "num_hooks", "effort_hooks", "钩数", "放钩数", "投钩数"), "hooks"
    ),
    **dict.fromkeys(("fishing_hours", "hours", "effort_hours"), "hours"),
    **dict.fromkeys(("fishing_days", "days", "effort_days", "作业天数"), "days"),
    **dict.fromkeys(("sets", "网次"), "sets"),
}
CATCH_HEADERS = {
    **dict.fromkeys(("catch", "渔获量", "产量"), ""),
    **dict.fromkeys(("fish", "catch_n", "catch_number", "尾数", "渔获尾数"), "fish"),
    **dict.fromkeys(("kg", "catch_kg", "weight_kg"), "kg"),
    **dict.fromkeys(("tonnes", "catch_t", "catch_mt"), "tonnes"),
}
MEASURE_UNITS = {"number": ("fish",), "weight": ("kg", "tonnes")}
COUNTS = ("n", "no", "number", "count", "枚", "个")
SPECIES_SPELLINGS = (
    *(
        "species_code",
        "species_name",
        "species_id",
        "sp",
        "spp",
        "sp_code",
        "fao_code",
        "taxon",
        "common_name",
    ),
    *("scientific_name", "especie", "espece", "鱼种", "种类", "品种", "物种"),
)
MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
YEAR = Column("year", "number", ("yy", "年", "年份"))
MONTH = Column("month", "text", ("mm", "year_month", "月", "月份", "年月"))
DAY = Column("day", "text", ("dd", "日"), required=False)
MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(MONTH_NAMES.split(), start=1)
    for spelling in (name, name[:3], f"{number}", f"{number:02}", f"{number}.0", f"{number}月")
}
_ADVICE = "It needs month or date, lon, lat, catch and effort. Rename a column, or name it as in --column catch=HEADER."


def plain_schemas(request: Request, options: ReadOptions) -> tuple[Schema, ...]:
    """With a date, with a month, and with a time. `settle_month` says how a month is to be read."""
    measured = [
        name
        for name, unit in CATCH_HEADERS.items()
        if unit in MEASURE_UNITS.get(request.measure or "", ())
    ]
    # A table may have a column for each species, and beside them one for all.
    own = (
        ()
        if "catch" in options.columns
        else (Column("species_catch", "number", (request.species,), required=False),)
    )
    shared = (
        LONGITUDE,
        LATITUDE,
        Column("catch", "number", (*measured, *CATCH_HEADERS, request.species)),
        *own,
        Column("effort", "number", tuple(EFFORT_HEADERS)),
        Column("species", "id", SPECIES_SPELLINGS, required=False),
        Column("effort_unit", "text", ("effort_units", "effort_type"), required=False),
        Column("catch_unit", "text", ("catch_units",), required=False),
        Column("gear", "text", ("作业类型",), required=False),
        Column("vessel", "id", ("vessel_id", "船名"), required=False),
        Column("set", "id", ("set_id", "haul", "haul_id"), required=False),
    )

    def schema(*columns: Column) -> Schema:
        return Schema("catch table", (*columns, *shared), advice=_ADVICE)

    return (
        schema(Column("date", "time", ("set_date", "haul_date", "日期", "作业日期"))),
        schema(MONTH, replace(YEAR, required=False), DAY),
        schema(Column("date", "time", ("time", "datetime", "timestamp", "时间"))),
    )


def settle_month(sample: Table) -> Schema:
    """A `month` is either a month of the year, beside a `year`, or a date such as 2021-09."""
    if MONTH not in sample.schema.columns:
        return sample.schema
    if (
        "year" in sample.rows.columns
        and sample.rows["month"].str.to_lowercase().is_in(list(MONTH_NUMBERS)).any()
    ):
        return sample.schema
    rest = (column for column in sample.schema.columns if column.name not in ("year", "month"))
    return replace(sample.schema, columns=(replace(MONTH, kind="time"), *rest))


def plain_records(table: Table, request: Request) -> Records:
    table = _with_own_catch(table)
    check_positions(table, "lon", "lat")
    check_amounts(table, ["catch", "effort"])
    rows = _with_months(table, request)
    placed = rows.drop_nulls(["month", "lon", "lat"])
    if placed.is_empty():
        raise InputError(f"{request.source}: every row has no date or position. Fill them in.")
    is_monthly = (
        placed.select(pl.selectors.matches("^(when|day)$")).n_unique() == placed["month"].n_unique()
    )
    if is_monthly and "year" not in rows.columns:
        _refuse_longer_periods(placed["month"], request)
    size = _cell_size(placed, is_monthly, request)

    rows, species = _with_species(rows, request)
    stated = _unit_in(table.headers["effort"], EFFORT_HEADERS)
    if "effort_unit" in rows.columns:
        rows = rows.with_columns(pl.col("effort_unit").fill_null(stated))
    else:
        rows = rows.with_columns(effort_unit=pl.lit(unit_name(stated or request.effort_unit or "")))
    if size and is_monthly:
        notes = count_unknown(rows, species)
    else:
        rows, notes = complete_sets(table, rows, species, request)
    if "species" not in table.rows.columns and header_key(table.headers["catch"]) != header_key(
        species
    ):
        notes.append(f"The table names no species, so all its catch is taken to be {species}.")
    if is_monthly and not size and not request.cell:
        notes.append(
            "The positions are not the centres of any grid, so they are taken for single sets."
        )
    is_unfilled = (pl.col("lon") == 0) & (pl.col("lat") == 0) & (not is_monthly)
    rows = rows.with_columns(
        size=pl.lit(size), flaw=pl.when(is_unfilled).then(pl.lit("their position is (0, 0)"))
    )
    unit = _catch_unit(table, rows.filter(species=species), request)
    if any(
        unit in units
        for measure, units in MEASURE_UNITS.items()
        if request.measure not in (None, measure)
    ):
        raise InputError(
            f"{request.source}: its catch is in {unit}. Leave out --measure, or add --column catch=HEADER."
        )
    return Records(rows, species, unit, tuple(notes))


def _with_own_catch(table: Table) -> Table:
    """A column named after the species comes before a total, unless each row names its species."""
    if "species_catch" not in table.rows.columns or "species" in table.rows.columns:
        return table
    rows = table.rows.drop("catch").rename({"species_catch": "catch"})
    return replace(
        table, rows=rows, headers=table.headers | {"catch": table.headers["species_catch"]}
    )


def _with_months(table: Table, request: Request) -> pl.DataFrame:
    """`when` tells records of one month apart, as finely as the table does."""
    if "year" in table.rows.columns:
        names = table.rows["month"].str.to_lowercase()
        numbers = names.replace_strict(
            MONTH_NUMBERS, default=names.str.len_chars() * 0
        )  # 0 is refused, null is not
        table = replace(table, rows=table.rows.with_columns(numbers))
        return table.rows.with_columns(month=(month := month_of_columns(table)), when=month)
    when = pl.col("date" if "date" in table.rows.columns else "month").dt.convert_time_zone(
        request.timezone
    )
    return table.rows.with_columns(month=when.dt.date().dt.month_start(), when=when)


def _with_species(rows: pl.DataFrame, request: Request) -> tuple[pl.DataFrame, str]:
    """Give the wanted species one spelling. A row with none is kept, as logbooks record an empty set that way."""
    if "species" not in rows.columns:
        return rows.with_columns(species=pl.lit(request.species)), request.species
    names = rows["species"].drop_nulls().unique()
    species = request.find_species(names)
    spellings = {name: species for name in names if species_key(name) == species_key(species)}
    return rows.with_columns(pl.col("species").replace(spellings).fill_null("")), species


def _refuse_longer_periods(months: pl.Series, request: Request) -> None:
    gaps = np.diff(np.unique(months.to_numpy().astype("datetime64[M]")).astype(int))
    if len(gaps) >= 2 and (step := np.gcd.reduce(gaps)) % 3 == 0:
        period = "quarterly" if step % 12 else "yearly"
        raise InputError(
            f"{request.source}: its dates are {step} months apart, so it looks {period}. "
            "Give a monthly table. If each row is one month's fishing, put the year and the month in separate columns."
        )


def _cell_size(rows: pl.DataFrame, is_monthly: bool, request: Request) -> float:
    """The size of the table's own cells, or 0 where its positions are those of single sets."""
    positions = Positions(rows["lon"].to_numpy(), rows["lat"].to_numpy())
    if request.cell and positions.are_centres_of(request.cell.size):
        return request.cell.size
    if (is_monthly or positions.are_many) and (size := positions.size_as_centres()):
        return float(size)
    names_no_day = is_monthly and (positions.are_many or (rows["when"].dt.day() == 1).all())
    if names_no_day and not request.cell and (size := positions.size_as_corners()):
        raise InputError(
            f"{request.source}: its positions are all multiples of {size:g} degrees, so they are not the centres of "
            f"cells. If they are south-west corners, add --cell {size:g}. Otherwise give the centres of "
            "square cells counted from (0, 0), or a --cell to pool them into."
        )
    return 0.0


def _catch_unit(table: Table, rows: pl.DataFrame, request: Request) -> str:
    if "catch_unit" not in rows.columns:
        return _unit_in(table.headers["catch"], CATCH_HEADERS)
    units = rows["catch_unit"].drop_nulls().str.to_lowercase().unique().sort().to_list()
    if len(units) > 1:
        raise InputError(
            f"{request.source}: its catch is in {' and '.join(units)}, which cannot be added. Use one unit."
        )
    return "".join(units)


def _unit_in(header: str, implied: dict[str, str]) -> str:
    """What a header has in brackets, or else what its name implies."""
    by_name = {header_key(name): unit for name, unit in implied.items()}.get(header_key(header), "")
    bracketed = "" if header_unit(header) in COUNTS else header_unit(header)
    if (
        bracketed and by_name == "hooks" and "hook" not in bracketed
    ):  # a multiple, as in "hooks (1000)"
        return f"{bracketed} hooks"
    return bracketed or by_name
