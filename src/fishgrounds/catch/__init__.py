"""Catch and effort, from the commissions' downloads and users' own tables.

A row takes this way:

1. `commissions/` or `plain/` interprets its file alone, and gives a `Batch` of records.
2. `join.py` joins the batches in one unit of catch.
3. `choose.py` keeps the records that were asked for and can be used. `overlap.py` sees to it that
   no fishing counts twice. The result is `CatchRecords`.
4. `pool.py` sums records by cell and month into a `CatchTable`.
"""

from fishgrounds.catch.options import CatchOptions, Measure
from fishgrounds.catch.pool import CatchTable, pool_records
from fishgrounds.catch.read import read_catch, read_catch_records
from fishgrounds.catch.records import CatchRecords

__all__ = [
    "CatchOptions",
    "CatchRecords",
    "CatchTable",
    "Measure",
    "pool_records",
    "read_catch",
    "read_catch_records",
]
