"""The public ways to read catch tables: as records, or pooled by cell and month."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from fishgrounds.catch.cache import with_local_copies
from fishgrounds.catch.choose import choose_records
from fishgrounds.catch.commissions import COMMISSION_SCHEMAS
from fishgrounds.catch.join import join_tables
from fishgrounds.catch.options import CatchOptions
from fishgrounds.catch.plain import plain_schemas
from fishgrounds.catch.pool import CatchTable, pool_records
from fishgrounds.catch.records import CatchRecords
from fishgrounds.catch.request import Request
from fishgrounds.geo import Region
from fishgrounds.progress import Progress, silent
from fishgrounds.public import public
from fishgrounds.tables import Source, describe_source, read_tables


@public
def read_catch(
    source: Source,
    species: str,
    region: str | Sequence[float] | Region | None = None,
    *,
    progress: Progress = silent,
    **reading: Unpack[CatchOptions],
) -> CatchTable:
    """Read one species' catch, effort and CPUE by cell and month.

    Args:
        source: A tuna commission's download, or a plain table of cells or of single sets. It may
            be a path, a URL, a Polars or pandas frame, or a list of those.
        species: As the table names it, such as `ALB`.
        region: `west,east,south,north`. The cells whose centre lies within it are kept.
        progress: Told how far a download has come.
        reading: `cell`, `effort_unit`, `gear`, `fleet`, `set_type`, `inland`, `measure` and
            `options`: see `CatchOptions`.
    """
    request = Request.of(describe_source(source), species, region, reading, for_pooling=True)
    return pool_records(_read_records(source, request, progress))


@public
def read_catch_records(
    source: Source,
    species: str | None = None,
    region: str | Sequence[float] | Region | None = None,
    *,
    keep: Sequence[str] = (),
    progress: Progress = silent,
    **reading: Unpack[CatchOptions],
) -> CatchRecords:
    """Read one species' catch and effort, with a row for each set or for each fleet's stratum.

    Tables by quarter or by year are read too.

    Args:
        source: As for `read_catch`.
        species: As the table names it. It may be left out if the table has only one.
        region: `west,east,south,north`. The records whose position lies within it are kept.
        keep: The headers of further columns to keep, such as `depth` or `skipper`.
        progress: Told how far a download has come.
        reading: As for `read_catch`.
    """
    request = Request.of(describe_source(source), species, region, reading, keep)
    return _read_records(source, request, progress)


def _read_records(source: Source, request: Request, progress: Progress) -> CatchRecords:
    local_source, download_notes = with_local_copies(source, progress)
    schemas = (*COMMISSION_SCHEMAS, *plain_schemas(request))
    reading = read_tables(local_source, *schemas, options=request.options)
    joined = join_tables(reading.tables, request)
    records = choose_records(joined.batch, joined.species, request)
    return replace(records, notes=(*download_notes, *reading.notes, *records.notes))
