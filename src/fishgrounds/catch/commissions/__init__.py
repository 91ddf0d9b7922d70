"""The tuna commissions' public downloads: one module for each commission.

To add a layout, declare its `Schema`, write a function that gives `Strata`, and list both here.
"""

from collections.abc import Callable

from fishgrounds.catch.commissions import ccsbt, iattc, iccat, iotc, wcpfc
from fishgrounds.catch.commissions.strata import Strata
from fishgrounds.catch.request import Request
from fishgrounds.tables import Schema, Table

_INTERPRETERS: tuple[tuple[Schema, Callable[[Table, Request], Strata]], ...] = (
    (wcpfc.LONGLINE, wcpfc.interpret),
    (wcpfc.SURFACE, wcpfc.interpret),
    (iattc.LONGLINE, iattc.interpret_longline),
    (iattc.SURFACE, iattc.interpret_surface),
    (iotc.LONG, iotc.interpret_long),
    (iotc.WIDE, iotc.interpret_wide),
    (iccat.T2CE, iccat.interpret),
    (ccsbt.LONGLINE, ccsbt.interpret),
)
COMMISSION_SCHEMAS = (
    *(schema for schema, _interpret in _INTERPRETERS),
    iotc.CATCH_ONLY,
    iotc.EFFORT_ONLY,
    wcpfc.COVERAGE,
)


def is_from_commission(table: Table) -> bool:
    return any(table.schema is schema for schema in COMMISSION_SCHEMAS)


def interpret_strata(table: Table, request: Request) -> Strata:
    interpret = next(function for schema, function in _INTERPRETERS if table.schema is schema)
    return interpret(table, request)
