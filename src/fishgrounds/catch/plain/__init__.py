"""Users' own tables: logbooks of single sets, surveys, and tables of cells.

Such a table may spread one record over several lines, as for species and sizes, and even over
several files. So each file is first interpreted alone as *entries*, one for each line
(`entries.py`). The entries of all files are then joined, and gathered into records (`sets.py`).
"""

from fishgrounds.catch.plain.layout import plain_schemas
from fishgrounds.catch.plain.read import plain_batch, species_in

__all__ = ["plain_batch", "plain_schemas", "species_in"]
