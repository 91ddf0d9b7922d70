"""Logbooks list what each set caught, a row for each species. What they leave unsaid must not bias CPUE."""

import polars as pl

from fishgrounds.catch.records import Request
from fishgrounds.errors import InputError
from fishgrounds.tables import Table

_MOST_BLANKS = 0.05  # of the sets; so few may really be unknown, and can bias little


def complete_sets(
    table: Table, rows: pl.DataFrame, species: str, request: Request
) -> tuple[pl.DataFrame, list[str]]:
    """Give each set its effort once, and a catch of the species, even if that is none. `rows` are those of `table`."""
    is_target, is_placed = (
        pl.col("species") == species,
        pl.all_horizontal(pl.col("when", "lon", "lat").is_not_null()),
    )
    notes = []
    if "species" in table.rows.columns:
        # Its set would count as catching none.
        is_adrift = is_target & (pl.col("catch") > 0) & ~is_placed & pl.col("effort").is_null()
        rule = "has a catch but no effort, and no date or position. If it continues the set above, fill those down"
        table.require(rows.select(~is_adrift.fill_null(False)), rule)

        shared = pl.col("effort").drop_nulls().first().over(_event(rows))
        rows = rows.with_columns(pl.coalesce("effort", pl.when(is_placed).then(shared)))
        is_repeat = (
            is_target
            & is_placed
            & ~pl.struct(*_event(rows), "species", "effort").is_first_distinct()
        )
        if "set" in rows.columns:
            rule = f"lists {species} again for one set, whose effort would count twice. Add its catch to the first"
            table.require(rows.select(~(is_repeat & pl.col("set").is_not_null())), rule)
        if repeats := rows.select(is_repeat.sum()).item():
            notes.append(
                f"{repeats:,} rows repeat the date, position and effort of another for {species}, and count as further "
                "sets. If they are parts of one set's catch, such as sizes, add them up first, or CPUE is too low."
            )
    _refuse_blank_zeros(rows.filter(is_target, is_placed, pl.col("effort") > 0)["catch"], request)

    # Leaving out the sets that list only other species would raise CPUE.
    without = _lacking(rows, species).unique([*_event(rows), "effort"], maintain_order=True)
    if without.is_empty():
        return rows, notes
    zeros = without.with_columns(species=pl.lit(species), catch=0.0).drop(
        "catch_unit", strict=False
    )
    notes.append(
        f"{len(zeros):,} sets list other species only, and count as catching no {species}."
    )
    return pl.concat([rows, zeros], how="diagonal"), notes


def count_unknown(rows: pl.DataFrame, species: str) -> list[str]:
    """A table of cells may simply lack the figure, so there a species with no row stays missing."""
    count = _lacking(rows, species).n_unique(_event(rows))
    note = f"{count:,} records list other species only and are left out. Add a row of 0 for a true zero."
    return [note] if count else []


def _lacking(rows: pl.DataFrame, species: str) -> pl.DataFrame:
    others = rows.filter(pl.col("species") != species).drop_nulls(["when", "lon", "lat"])
    return others.join(rows.filter(species=species), on=_event(rows), how="anti", nulls_equal=True)


def _event(rows: pl.DataFrame) -> list[str]:
    return [
        name
        for name in ("when", "day", "lon", "lat", "vessel", "set", "gear")
        if name in rows.columns
    ]


def _refuse_blank_zeros(catch: pl.Series, request: Request) -> None:
    if catch.null_count() > _MOST_BLANKS * len(catch) and not (catch == 0).any():
        raise InputError(
            f"{request.source}: {catch.null_count():,} of {len(catch):,} sets have a blank catch and none has 0, so a "
            "blank may mean none or unknown. Write 0 where none was caught, and remove the sets that are unknown."
        )
