"""Matching ocean data to a catch table, and downloading it."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Unpack

import polars as pl

from fishgrounds.arguments import Argument
from fishgrounds.catch import CatchOptions, CatchTable, read_catch
from fishgrounds.errors import InputError
from fishgrounds.geo import Region
from fishgrounds.months import months_of
from fishgrounds.notes import Note, finding
from fishgrounds.ocean import Ocean, read_ocean
from fishgrounds.ocean.coverage import describe_coverage
from fishgrounds.ocean.read import CATCH_COLUMNS, Paths
from fishgrounds.periods import Years, parse_years
from fishgrounds.progress import Progress, silent
from fishgrounds.public import public
from fishgrounds.results.base import paths_among
from fishgrounds.results.ocean import OceanFetch, OceanMatch
from fishgrounds.tables import Source, output_file
from fishgrounds.tables.write import check_replaceable


@public
def match_ocean(
    catch: Source,
    species: str,
    ocean: Paths | Ocean,
    out: str | PathLike[str] | None = None,
    *,
    region: str | Sequence[float] | Region | None = None,
    variables: Sequence[str] | None = None,
    names: Mapping[str, str] | None = None,
    progress: Progress = silent,
    **reading: Unpack[CatchOptions],
) -> OceanMatch:
    """Put each cell-month's mean ocean conditions beside its catch, effort and CPUE.

    Args:
        catch: A path, a URL or a data frame: see `read_catch`.
        species: As the table names it.
        ocean: Files or folders of ocean data, or the result of `read_ocean`.
        out: A CSV file to write the table to.
        region: `west,east,south,north`.
        variables: Those wanted. By default, all that are found.
        names: Our name for each variable that is not recognised: see `read_ocean`.
        progress: Told how far each stage has come.
        reading: Further options of `read_catch`, such as `cell` and `gear`.
    """
    input_paths = paths_among(catch, ocean)
    if out:
        _check_destination(Path(out), input_paths)
    conditions = read_ocean(ocean, variables, names, progress)
    fished = read_catch(catch, species, region, progress=progress, **reading)
    table = conditions.cell_means(fished.rows.select(CATCH_COLUMNS), fished.grid.size, progress)
    coverage = describe_coverage(conditions, table, fished.grid.size)
    result = OceanMatch(
        table=table,
        variables=coverage.variables,
        catch=fished,
        notes=(_overview(fished), *fished.notes, *conditions.notes, *coverage.notes),
        record={"catch": fished.source, "species": fished.species},
        input_paths=input_paths,
    )
    if out:
        with output_file(out) as staged:
            result.write_table(staged)
    return result


@public
def fetch_ocean(
    variables: str | Sequence[str],
    region: str | Sequence[float] | Region,
    years: Years,
    out: str | PathLike[str],
    *,
    server: str | None = None,
    sources: Mapping[str, str] | None = None,
    confirm: Callable[[pl.DataFrame], bool] = lambda plan: True,
    progress: Progress = silent,
) -> OceanFetch:
    """Download ocean data as 1 degree monthly means, into a folder that `read_ocean` reads.

    Whole months that the folder has are not asked for again, so a second call resumes or brings it
    up to date.

    Args:
        variables: Any of `sst`, `chl`, `nino34`, `ssh`, `ssha`, `sss`, `temp` and `salt`, or `all`.
        region: `west,east,south,north`, which is widened to whole degrees.
        years: The first and the last, as in `"2005-2015"` or `(2005, 2015)`.
        out: The folder.
        server: Another ERDDAP server.
        sources: Other data sets, as in `{"sst": "DATASET:VARIABLE"}` or `{"nino34": "URL"}`.
        confirm: Shown the plan before any grid is downloaded. It returns whether to go on.
        progress: Told how many bytes have come.

    Returns:
        A data frame of `variable, source, kept, due, fetched, bytes, unavailable`: counts of
        months, the size of those due, and the months that the service does not have whole. It also
        has `notes` and `summary`. The plan has the same columns.
    """
    from fishgrounds.ocean.fetch.products import choose_products
    from fishgrounds.ocean.fetch.run import fetch_products

    wanted = [variables] if isinstance(variables, str) else variables
    products = choose_products(wanted, server, sources or {})
    months = months_of(parse_years(years, "years"))
    tally = fetch_products(products, Region.parse(region), months, Path(out), confirm, progress)
    return OceanFetch(tally)


def _check_destination(out: Path, input_paths: Sequence[Path]) -> None:
    if any(out.resolve().is_relative_to(path.resolve()) for path in input_paths):
        raise InputError(
            f"{out}: is an input, or lies in a folder of them. Choose another {Argument('out')}."
        )
    check_replaceable(out, _is_a_match, "a table that `ocean match` wrote")


def _is_a_match(path: Path) -> bool:
    header = ",".join(CATCH_COLUMNS)
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(len(header)) == header


def _overview(catch: CatchTable) -> Note:
    return finding(
        "{species}: {rows:,} cell-months of {size:g} degrees, from {first:%Y-%m} to {last:%Y-%m}. "
        "CPUE is in {unit}.",
        species=catch.species,
        rows=len(catch.rows),
        size=catch.grid.size,
        first=catch.rows["month"].min(),
        last=catch.rows["month"].max(),
        unit=catch.cpue_unit,
    )
