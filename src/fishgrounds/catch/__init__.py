"""The commissions' layouts and users' own, as one table of catch and effort by cell and month."""

from fishgrounds.catch.options import CatchOptions, Measure
from fishgrounds.catch.read import CatchTable, read_catch

__all__ = ["CatchOptions", "CatchTable", "Measure", "read_catch"]
