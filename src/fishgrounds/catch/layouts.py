"""Recognise a catch table's layout by its header, and read it."""

from dataclasses import replace

from fishgrounds.catch.commissions import COMMISSIONS, WCPFC_PLACE
from fishgrounds.catch.plain import YEAR, plain_records, plain_schemas, settle_month
from fishgrounds.catch.records import Records, Request
from fishgrounds.errors import InputError
from fishgrounds.tables import Column, ReadOptions, Schema, Source, read_blocks, read_table
from fishgrounds.tables.vocabulary import LATITUDE, LONGITUDE

_NOT_MONTHLY = "has no months, so it is a yearly or quarterly table. "
REFUSED = {
    "WCPFC table by year or quarter": (
        WCPFC_PLACE,
        _NOT_MONTHLY + "Download the one by year and month (BY_YY_MM).",
    ),
    "table by year or quarter": (
        (YEAR, LONGITUDE, LATITUDE, Column("catch"), Column("effort")),
        _NOT_MONTHLY + "Give one with a month or a date.",
    ),
    "ICCAT table": (
        tuple(map(Column, ("timeperiodid", "squaretypecode", "quadid"))),
        "is in ICCAT's layout, which mixes years, quarters and months and is not read. Save its monthly rows "
        "(TimePeriodID 1 to 12) for one unit of effort as month, lon, lat, catch, effort, with cell centres.",
    ),
}


def read_records(source: Source, request: Request, options: ReadOptions) -> Records:
    known = (*(commission.schema for commission in COMMISSIONS), *plain_schemas(request, options))
    try:
        first = next(read_blocks(source, *known, options=options))
    except InputError:
        _explain_refusal(source, request, known)
        raise
    if first.rows.is_empty():
        raise InputError(f"{request.source}: has a header but no rows.")
    for commission in COMMISSIONS:
        if first.schema is commission.schema:
            catches = commission.catches(first.rows.columns)
            amounts = (Column(name, "number", required=False) for name in catches.names)
            exact = replace(first.schema, columns=(*first.schema.columns, *amounts), others=None)
            return commission.interpret(
                read_table(source, exact, options=options), catches, request
            )
    return plain_records(read_table(source, settle_month(first), options=options), request)


def _explain_refusal(source: Source, request: Request, known: tuple[Schema, ...]) -> None:
    """Say more than that a column is missing, if the table is a kind that we know and cannot use."""
    refused = [Schema(name, columns) for name, (columns, _) in REFUSED.items()]
    try:
        found = next(read_blocks(source, *known, *refused)).schema
    except InputError:
        return
    if found in refused:
        raise InputError(f"{request.source}: {REFUSED[found.name][1]}") from None
