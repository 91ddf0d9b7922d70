"""The tuna commissions' public tables, which have a column for each species."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import polars as pl

from fishgrounds.catch.options import Measure
from fishgrounds.catch.records import (
    HOOKS,
    Records,
    Request,
    check_amounts,
    check_positions,
    month_of_columns,
    require,
)
from fishgrounds.errors import InputError
from fishgrounds.tables import Column, Schema, Table
from fishgrounds.tables.angles import parse_angles

CATCH_UNITS: dict[Measure, str] = {"number": "fish", "weight": "tonnes"}
_OTHER: dict[Measure, Measure] = {"number": "weight", "weight": "number"}
_IOTC_SIZES = {"5": 1.0, "6": 5.0}


@dataclass(frozen=True)
class Catches:
    """The columns that add up to each species' catch, in each measure."""

    columns: Mapping[Measure, Mapping[str, list[str]]]

    @property
    def species(self) -> set[str]:
        return {species for by_species in self.columns.values() for species in by_species}

    @property
    def names(self) -> list[str]:
        return [
            name
            for by_species in self.columns.values()
            for names in by_species.values()
            for name in names
        ]

    def of(self, species: str, measure: Measure) -> pl.Expr:
        """Null where the table has no such column, or only blanks."""
        parts = [pl.col(name) for name in self.columns[measure].get(species, [])] or [
            pl.lit(None, pl.Float64)
        ]
        return pl.when(pl.any_horizontal(part.is_not_null() for part in parts)).then(
            pl.sum_horizontal(parts)
        )

    def only_in(self, species: str, measure: Measure) -> pl.Expr:
        """Fish were caught, and reported in this measure but not in the other."""
        return (self.of(species, measure).fill_null(0) > 0) & (
            self.of(species, _OTHER[measure]).fill_null(0) == 0
        )

    def choose_measure(self, rows: pl.DataFrame, species: str, request: Request) -> Measure:
        """Numbers of fish, unless most of this species' catches were only weighed."""
        if request.measure is None:
            counted, weighed = rows.select(
                counted=(self.of(species, "number") > 0).sum(),
                weighed=self.only_in(species, "weight").sum(),
            ).row(0)
            return (
                "number" if species in self.columns["number"] and counted >= weighed else "weight"
            )
        if species not in self.columns[request.measure]:
            raise InputError(
                f"{request.source}: has {species} by {_OTHER[request.measure]} only. Leave out --measure."
            )
        return request.measure

    def records(
        self, rows: pl.DataFrame, species: str, measure: Measure, **shared: pl.Expr
    ) -> Records:
        by_species = {name: self.of(name, measure) for name in self.columns[measure]}
        wide = rows.select(**shared, **by_species)
        long = wide.unpivot(
            list(by_species), index=list(shared), variable_name="species", value_name="catch"
        )
        return Records(long, species, CATCH_UNITS[measure])


@dataclass(frozen=True)
class Commission:
    schema: Schema
    patterns: Mapping[Measure, str]
    """Of a catch column's key. The first group is the species."""
    interpret: Callable[[Table, Catches, Request], Records]

    def catches(self, keys: list[str]) -> Catches:
        columns: dict[Measure, dict[str, list[str]]] = {"number": {}, "weight": {}}
        others = [key for key in keys if key not in {column.name for column in self.schema.columns}]
        for measure, pattern in self.patterns.items():
            for found in filter(None, (re.fullmatch(pattern, key) for key in others)):
                columns[measure].setdefault(found[1].upper(), []).append(found[0])
        return Catches(columns)


def _wcpfc(table: Table, catches: Catches, request: Request) -> Records:
    """Cells are labelled by their south-west corner. A row of zeros is a confidential one."""
    table = _with_corners(table)
    rows, species = table.rows, request.find_species(catches.species)
    is_longline = "hhooks" in rows.columns
    effort = pl.col("hhooks") * 100 if is_longline else pl.col("days")
    check_amounts(table, ["hhooks" if is_longline else "days", *catches.names])
    fine = rows.select(((pl.col("lon5") % 5 != 0) | (pl.col("lat5") % 5 != 0)).any()).item()
    if "cwp_grid" in rows.columns:
        fine |= rows["cwp_grid"].str.starts_with("5").any()
    size, measure = 1.0 if fine else 5.0, catches.choose_measure(rows, species, request)
    withheld = (effort == 0) & (pl.sum_horizontal(catches.names) == 0)
    return catches.records(
        rows,
        species,
        measure,
        month=month_of_columns(table),
        lon=pl.col("lon5") + size / 2,
        lat=pl.col("lat5") + size / 2,
        size=pl.lit(size),
        effort=effort,
        effort_unit=pl.lit(HOOKS if is_longline else "days"),
        flaw=pl.when(withheld).then(pl.lit("they are all zeros, which means confidential")),
    )


def _with_corners(table: Table) -> Table:
    """Parse the few distinct labels here. Left to the table reader, they would slow every column of numbers."""
    for axis, hemispheres in (("lon5", "EW"), ("lat5", "NS")):
        labels = table.rows[axis].drop_nulls().unique()
        degrees = parse_angles(labels, hemispheres).fill_null(float("nan"))
        table = replace(
            table, rows=table.rows.with_columns(pl.col(axis).replace_strict(labels, degrees))
        )
        require(
            table,
            axis,
            lambda corner: corner % 1 == 0,
            "is not a cell's corner, such as 05S or 180W",
        )
    check_positions(table, "lon5", "lat5")
    return table


def _iattc(table: Table, catches: Catches, request: Request) -> Records:
    """Flags report in numbers, in weight or in both, and the download holds every record twice: see `_edition`."""
    species, measure = request.find_species(catches.species), request.measure or "number"
    check_amounts(table, ["hooks", *catches.names])
    check_positions(table, "lonc5", "latc5")
    for axis in ("lonc5", "latc5"):
        require(
            table, axis, lambda centre: centre % 5 == 2.5, "is not the centre of a 5 degree cell"
        )
    return catches.records(
        _edition(table, measure, request),
        species,
        measure,
        month=month_of_columns(table),
        lon=pl.col("lonc5"),
        lat=pl.col("latc5"),
        size=pl.lit(5.0),
        effort=pl.col("hooks"),
        effort_unit=pl.lit(HOOKS),
        flaw=pl.when(catches.only_in(species, _OTHER[measure])).then(
            pl.lit(f"they give only the {_OTHER[measure]}")
        ),
    )


def _edition(table: Table, measure: Measure, request: Request) -> pl.DataFrame:
    """Of IATTC's two files, `Num` keeps the count where a flag gave both measures, and `Mt` keeps the weight."""

    def file_of(row: int) -> str:
        return table.place(row).rpartition(",")[0]

    unwanted = "Mt" if measure == "number" else "Num"
    parts, start, everything = [], 0, range(len(table.rows))
    while start < len(everything):
        file = file_of(start)
        stop = bisect_left(everything, True, lo=start, key=lambda row: file_of(row) != file)
        if not re.search(rf"{unwanted}\.\w+(\.gz|, sheet .*)?$", file, re.IGNORECASE):
            parts.append(table.rows[start:stop])
        start = stop
    if not parts:
        raise InputError(
            f"{request.source}: is IATTC's {unwanted} table, which leaves out the {measure} wherever a flag "
            f"gave both. Give the whole zip, or use --measure {_OTHER[measure]}."
        )
    return pl.concat(parts)


def _iotc(table: Table, catches: Catches, request: Request) -> Records:
    """A grid code is a size, a quadrant, and the corner nearest to latitude 0 and longitude 0."""
    species = request.find_species(catches.species)
    check_amounts(table, ["effort", *catches.names])
    grid = pl.col("grid")
    is_square = grid.str.contains(r"^[56]\d{6}$")
    is_sound = ~is_square | grid.str.contains(r"^.[1-4][0-8]\d(0\d|1[0-7])\d$")
    require(
        table,
        "grid",
        lambda _: is_sound,
        "is not a size, a quadrant, a latitude and a longitude, as in 6120060",
    )
    size = pl.when(is_square).then(grid.str.head(1).replace_strict(_IOTC_SIZES, default=None))

    def centre(start: int, length: int, negative_quadrants: list[str]) -> pl.Expr:
        outward = grid.str.slice(start, length).cast(pl.Float64, strict=False) + size / 2
        return (
            pl.when(grid.str.slice(1, 1).is_in(negative_quadrants))
            .then(-outward)
            .otherwise(outward)
        )

    measure = catches.choose_measure(table.rows, species, request)
    in_measure = [name for names in catches.columns[measure].values() for name in names]
    # A blank is a zero only from a fleet that used this measure that year. Another's catches would all be lost.
    uses_measure = (pl.sum_horizontal(in_measure) > 0).any().over("fleet", "gear", "year")
    flaw = (
        pl.when(pl.col("month") != pl.col("monthend"))
        .then(pl.lit("they span a quarter or a year, and only monthly rows are read"))
        .when(~is_square)
        .then(pl.lit("their area is not a square of 1 or 5 degrees"))
        .when(
            catches.only_in(species, _OTHER[measure])
            | (~uses_measure & catches.of(species, measure).is_null())
        )
        .then(pl.lit(f"they give no {measure}"))
    )
    return catches.records(
        table.rows.with_columns(pl.col(in_measure).fill_null(0), flaw=flaw),
        species,
        measure,
        month=month_of_columns(table),
        lon=centre(4, 3, ["3", "4"]),
        lat=centre(2, 2, ["2", "3"]),
        size=size,
        effort=pl.col("effort"),
        effort_unit=pl.col("effortunits"),
        gear=pl.col("gear"),
        flaw=pl.col("flaw"),
    )


WCPFC_PLACE = (
    Column("year", "number", ("yy",)),
    Column("lat5", "text", ("lat_short", "lat1")),
    Column("lon5", "text", ("lon_short", "lon1")),
)
_WCPFC = (
    *WCPFC_PLACE,
    Column("month", "number", ("mm",)),
    Column("cwp_grid", "id", required=False),
)
_IATTC = (
    *(Column(name, "number") for name in ("year", "month", "hooks")),
    Column("latc5", "latitude"),
    Column("lonc5", "longitude"),
)
_IOTC = (
    *(Column(name) for name in ("fleet", "gear", "effortunits")),
    *(Column(name, "number") for name in ("year", "monthend", "effort")),
    Column("month", "number", ("monthstart",)),
    Column("grid", "id"),
)

COMMISSIONS = (
    Commission(
        Schema("WCPFC longline table", (*_WCPFC, Column("hhooks", "number")), others="text"),
        {"number": r"([a-z]{3})n", "weight": r"([a-z]{3})c"},
        _wcpfc,
    ),
    Commission(
        Schema("WCPFC surface table", (*_WCPFC, Column("days", "number")), others="text"),
        {"weight": r"([a-z]{3})c(?:una|log|dfad|afad|oth)?"},
        _wcpfc,
    ),
    Commission(
        Schema("IATTC longline table", _IATTC, others="text"),
        {"number": r"([a-z]{3})n", "weight": r"([a-z]{3})mt"},
        _iattc,
    ),
    Commission(
        Schema("IOTC catch and effort table", _IOTC, others="text"),
        {"number": r"([a-z]{3,4})no", "weight": r"([a-z]{3,4})mt"},
        _iotc,
    ),
)
