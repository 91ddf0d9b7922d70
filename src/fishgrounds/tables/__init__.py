"""The one reader for every table that users supply, and the writers."""

from fishgrounds.tables.interpret import Table
from fishgrounds.tables.read import read_blocks, read_table
from fishgrounds.tables.schema import Column, ReadOptions, Schema, header_key
from fishgrounds.tables.sources import Source, describe_source
from fishgrounds.tables.write import output_file, output_folder, write_csv

__all__ = [
    "Column",
    "ReadOptions",
    "Schema",
    "Source",
    "Table",
    "describe_source",
    "header_key",
    "output_file",
    "output_folder",
    "read_blocks",
    "read_table",
    "write_csv",
]
