"""Matching ocean data to a catch table, and downloading it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import polars as pl

from fishgrounds.catch import CatchTable, read_catch
from fishgrounds.errors import InputError
from fishgrounds.geo import Region
from fishgrounds.months import months_of
from fishgrounds.ocean import Ocean, read_ocean
from fishgrounds.ocean.coverage import describe_coverage
from fishgrounds.ocean.months import name_months
from fishgrounds.ocean.read import Paths
from fishgrounds.periods import Years, parse_years
from fishgrounds.progress import Progress, silent
from fishgrounds.tables import Source, output_file, write_csv
from fishgrounds.tables.sources import as_list

if TYPE_CHECKING:
    from fishgrounds.ocean.fetch.jobs import Job

LARGEST_FETCH = 200 * 10**9
_CATCH_COLUMNS = ("month", "lon", "lat", "effort", "catch", "cpue")


@dataclass(frozen=True, eq=False)
class OceanMatch:
    table: pl.DataFrame
    """`month, lon, lat, effort, catch, cpue`, and a column for each variable."""
    variables: pl.DataFrame
    """`variable, units, timing, source`, and counts of rows: `missing` have no value, `outside` lie beyond the grid,
    and `partial` have the mean of a cell that the grid covers less than three quarters of."""
    catch: CatchTable
    notes: tuple[str, ...]
    """What was set aside, and which months are missing or incomplete."""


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
    **reading: Any,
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
        reading: `cell`, `effort_unit`, `gear`, `measure` and `options`, as for `read_catch`.
    """
    if out:
        _check_replaceable(Path(out), [*as_list(catch), *as_list(ocean)])
    data = read_ocean(ocean, variables, names, progress)
    fished = read_catch(catch, species, region, progress=progress, **reading)
    rows = fished.rows.select(_CATCH_COLUMNS)
    table = data.cell_means(rows, fished.grid.size, progress)
    summary, gaps = describe_coverage(data, table, fished.grid.size)
    if out:
        with output_file(out) as staged:
            write_csv(table.with_columns(pl.col(list(data.variables)).round_sig_figs(7)), staged)
    return OceanMatch(
        table, summary, fished, (*map(str, fished.notes), *map(str, data.notes), *gaps)
    )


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
) -> pl.DataFrame:
    """Download ocean data as 1 degree monthly means, into a folder that `read_ocean` reads.

    Months that the folder has are not asked for again, so a second call resumes or brings it up to date.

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
        `variable, source, kept, due, fetched, bytes, unavailable`: counts of months, the size of those due, and
        the months that the service does not have. The plan has the same columns.
    """
    from fishgrounds.ocean.fetch.jobs import plan
    from fishgrounds.ocean.fetch.products import choose_products

    products = choose_products(
        [variables] if isinstance(variables, str) else variables, server, sources or {}
    )
    box, months = _whole_degrees(Region.parse(region)), months_of(parse_years(years, "years"))
    with TemporaryDirectory(prefix="fishgrounds-") as scratch:
        jobs = [
            plan(product, box, months, Path(out), Path(scratch) / "reply") for product in products
        ]
        if not any(job.due or job.kept for job in jobs):
            raise InputError(
                f"{products[0].source}: has no month of {name_months(months)}. Choose other --years."
            )
        total, done = sum(job.size for job in jobs), 0
        if total > LARGEST_FETCH:
            raise InputError(
                f"This would download {total / 1e9:,.0f} GB, past the limit of {LARGEST_FETCH / 1e9:g} GB for one "
                "run. Fetch fewer years at a time, a smaller region or a monthly data set."
            )
        planned = pl.DataFrame(_tally(jobs, months, finished=False))
        if not confirm(planned):
            return planned
        for job in jobs:

            def advance(share: float, job: "Job" = job, before: int = done) -> None:
                progress("Downloading ocean data", before + share * job.size, total)

            advance(0)
            job.run(advance)
            done += job.size
    return pl.DataFrame(_tally(jobs, months, finished=True))


def _check_replaceable(out: Path, inputs: Sequence[Any]) -> None:
    if any(
        out.resolve().is_relative_to(Path(one).resolve())
        for one in inputs
        if isinstance(one, str | PathLike)
    ):
        raise InputError(f"{out}: is an input, or lies in a folder of them. Choose another --out.")
    if out.is_file():
        with out.open(encoding="utf-8-sig", errors="replace") as file:
            if not file.read(100).startswith(",".join(_CATCH_COLUMNS)):
                raise InputError(
                    f"{out}: was not written by `ocean match`. Move it, or choose another --out."
                )


def _tally(jobs: "list[Job]", months: range, *, finished: bool) -> Iterator[dict[str, Any]]:
    for job in jobs:
        lacking = set(months).difference(job.kept, job.fetched if finished else job.due)
        yield {
            "variable": job.product.name,
            "source": job.product.source,
            "kept": len(job.kept),
            "due": len(job.due),
            "fetched": len(job.fetched),
            "bytes": job.size,
            "unavailable": name_months(lacking) if lacking else "",
        }


def _whole_degrees(region: Region) -> Region:
    width = min(math.ceil(region.west + region.width - 1e-9) - math.floor(region.west), 360)
    west = (math.floor(region.west) + 180) % 360 - 180
    return Region(west, west + width, math.floor(region.south), math.ceil(region.north))
