"""From any catch table to one species' catch, effort and CPUE by cell and month."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import polars as pl

from fishgrounds.catch.cache import cached_copy
from fishgrounds.catch.layouts import read_records
from fishgrounds.catch.options import CatchOptions, check_option_names
from fishgrounds.catch.records import HOOKS, Request, unit_name
from fishgrounds.errors import InputError
from fishgrounds.geo import Grid, Region
from fishgrounds.notes import Note, Severity
from fishgrounds.progress import Progress, silent
from fishgrounds.tables import ReadOptions, Source, describe_source
from fishgrounds.web import is_url, public_address

KEY = ("month", "lon", "lat")
SETS_GRID = Grid(1.0)
GLOBE = Region(-180, 180, -90, 90)


@dataclass(frozen=True, eq=False)
class CatchTable:
    """One species' catch and effort. A cell-month with no row is unknown, never zero."""

    rows: pl.DataFrame
    """`month, lon, lat, catch, effort, cpue`, sorted. `effort` is positive; `cpue` is their ratio."""
    others: pl.DataFrame
    """`month, lon, lat, species, catch`: what else was caught in those cell-months."""
    grid: Grid
    species: str
    catch_unit: str
    """Such as `fish` or `tonnes`. Empty if the table does not say."""
    effort_unit: str
    """Such as `1000 hooks` or `days`. Empty if the table does not say."""
    source: str
    notes: tuple[Note, ...] = ()
    """What was set aside or pooled, and why."""

    @property
    def cpue_unit(self) -> str:
        """In words, such as `fish per 1000 hooks`."""
        per = (
            self.effort_unit
            if self.effort_unit[:1].isdigit()
            else self.effort_unit.removesuffix("s")
        )
        return f"{self.catch_unit or 'catch'} per {per or 'unit of effort'}"


def read_catch(
    source: Source,
    species: str,
    region: str | Sequence[float] | Region | None = None,
    *,
    progress: Progress = silent,
    **reading: Unpack[CatchOptions],
) -> CatchTable:
    """Read a WCPFC, IATTC or IOTC download, or a plain table of cells or of single sets.

    Args:
        source: A path, a URL, or a Polars or pandas frame.
        species: As the table names it, such as `ALB`.
        region: `west,east,south,north`. The cells whose centre lies within it are kept.
        progress: Told how far a download has come.
        reading: `cell`, `effort_unit`, `gear`, `measure` and `options`: see `CatchOptions`.
    """
    check_option_names(reading)
    cell = reading.get("cell")
    effort_unit = reading.get("effort_unit")
    gear = reading.get("gear")
    measure = reading.get("measure")
    options = reading.get("options")
    if measure not in (None, "number", "weight"):
        raise InputError(f"--measure is number or weight, not {measure!r}.")
    options = options or ReadOptions()
    box = GLOBE if region is None else Region.parse(region)
    within = box.contains(pl.col("lon"), pl.col("lat"))
    grid = None if cell is None else Grid.parse(cell)
    source, name, download_notes = _on_disk(source, progress)
    request = Request(name, species, grid, effort_unit, gear, measure, options.timezone or "UTC")
    records = read_records(source, request, options)

    is_target = pl.col("species") == records.species
    rows = _with_flaws(_of_gear(records.rows, request), grid)
    usable = is_target & pl.col("flaw").is_null()
    rows, unit = _of_one_unit(rows, usable & within, request)
    grid = grid or _own_grid(rows.filter(usable & within))
    lon, lat = grid.snap(pl.col("lon"), pl.col("lat"))
    rows = rows.with_columns(lon=lon, lat=lat).filter(within.fill_null(True))

    flaws = rows.filter(is_target).drop_nulls("flaw")["flaw"].value_counts().sort("flaw")
    notes = [f"{count:,} rows are set aside: {flaw}." for flaw, count in flaws.iter_rows()]
    own = rows.filter(usable)
    if own.is_empty():
        place = "" if box is GLOBE else f" in the region {box} (west,east,south,north)"
        raise InputError(
            " ".join(
                [f"{request.source}: has no usable effort for {records.species}{place}.", *notes]
            )
        )
    if "gear" in own.columns and len(gears := own["gear"].drop_nulls().unique().sort()) > 1:
        notes.append(f"The gears {', '.join(gears)} are pooled. Choose one with --gear.")

    own = own.with_columns(pl.col("effort") / (1000 if unit == HOOKS else 1))
    pooled = own.group_by(KEY).agg(_total("catch"), _total("effort"))
    others = rows.filter(~is_target, pl.col("species") != "", pl.col("flaw").is_null()).join(
        pooled, on=KEY, how="semi"
    )
    return CatchTable(
        rows=pooled.sort(KEY).with_columns(cpue=pl.col("catch") / pl.col("effort")),
        others=others.group_by(*KEY, "species").agg(_total("catch")).sort(*KEY, "species"),
        grid=grid,
        species=records.species,
        catch_unit=records.catch_unit,
        effort_unit="1000 hooks" if unit == HOOKS else unit,
        source=request.source,
        notes=tuple(
            Note(text, severity=Severity.DETAIL)
            for text in (*download_notes, *records.notes, *notes)
        ),
    )


def _on_disk(source: Source, progress: Progress) -> tuple[Source, str, list[str]]:
    """The source as the table reader takes it, its name, and notes."""
    if not is_url(source):
        return source, describe_source(source), []
    copy, age = cached_copy(source, progress)
    return copy, public_address(source), [age]


def _total(column: str) -> pl.Expr:
    return pl.sum(column).round_sig_figs(12)  # so that the order of adding leaves no trace


def _with_flaws(rows: pl.DataFrame, grid: Grid | None) -> pl.DataFrame:
    """Effort without its catch, or catch without its effort, would bias CPUE, so such rows go whole."""
    reasons = {
        "they have no date or position": pl.any_horizontal(pl.col(KEY).is_null()),
        "they have no effort": pl.col("effort").fill_null(0) == 0,
        "their catch is blank, which is not zero": pl.col("catch").is_null(),
    }
    if grid:
        parts = grid.size / pl.col("size")
        misfit = (pl.col("size") > 0) & ((parts - parts.round()).abs() > 1e-6)
        reasons[f"their cells do not fit whole into those of --cell {grid.size:g}"] = misfit
    found = (pl.when(applies).then(pl.lit(reason)) for reason, applies in reasons.items())
    return rows.with_columns(pl.coalesce("flaw", *found))


def _of_gear(rows: pl.DataFrame, request: Request) -> pl.DataFrame:
    if request.gear is None:
        return rows
    gears = rows["gear"].drop_nulls().unique().sort().to_list() if "gear" in rows.columns else []
    if not (chosen := [gear for gear in gears if gear.casefold() == request.gear.casefold()]):
        raise InputError(
            f"{request.source}: has no gear {request.gear!r}. It names: {', '.join(gears) or 'none'}."
        )
    return rows.filter(pl.col("gear").is_in(chosen))


def _of_one_unit(rows: pl.DataFrame, counts: pl.Expr, request: Request) -> tuple[pl.DataFrame, str]:
    """Keep the rows in one unit of effort, which the user chooses if those that count have several."""
    spelled = pl.col("effort_unit").fill_null("")
    names = {text: unit_name(text) for text in rows.select(spelled.unique()).to_series()}
    rows = rows.with_columns(spelled.replace(names))
    tally = dict(rows.filter(counts)["effort_unit"].value_counts().sort("effort_unit").iter_rows())
    wanted = unit_name(request.effort_unit) if request.effort_unit else None
    if (len(tally) > 1 and wanted is None) or (tally and wanted and wanted not in tally):
        listed = ", ".join(f"{unit or 'no unit'} ({count:,} rows)" for unit, count in tally.items())
        raise InputError(
            f"{request.source}: its effort is in {listed}. Different units cannot be added: "
            f"choose one, as in --effort-unit {max(tally, key=tally.__getitem__) or 'UNIT'}."
        )
    unit = wanted or next(iter(tally), "")
    return (rows.filter(effort_unit=unit) if tally else rows), unit


def _own_grid(rows: pl.DataFrame) -> Grid:
    """IOTC mixes cells of 1 and 5 degrees, and only the larger can hold both."""
    largest = rows.select(pl.max("size")).item()
    return Grid(largest) if largest else SETS_GRID
