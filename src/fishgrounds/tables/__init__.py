"""The one reader for every table that users supply, and the writers.

A file passes through these modules in turn:

    sources, walk     which files and sheets there are, and which are skipped
    pieces, matching  where the header is, and which layout of `schema` it fits
    cells             the rows under it, split into columns
    interpret         each column typed, with `values`, `amounts`, `angles` and `times`
    read              the result, as a `Table` for each file or block

`vocabulary` and `units` hold the names that all layouts share.
"""

from fishgrounds.tables import units, vocabulary
from fishgrounds.tables.headers import header_key
from fishgrounds.tables.interpret import retype
from fishgrounds.tables.read import Reading, read_blocks, read_table, read_tables
from fishgrounds.tables.schema import Column, ReadOptions, Schema
from fishgrounds.tables.sources import Source, describe_source
from fishgrounds.tables.table import Table
from fishgrounds.tables.write import output_file, output_folder, write_csv

__all__ = [
    "Column",
    "ReadOptions",
    "Reading",
    "Schema",
    "Source",
    "Table",
    "describe_source",
    "header_key",
    "output_file",
    "output_folder",
    "read_blocks",
    "read_table",
    "read_tables",
    "retype",
    "units",
    "vocabulary",
    "write_csv",
]
