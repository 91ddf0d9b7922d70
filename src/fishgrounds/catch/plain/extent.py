"""How long a period and how large a cell each line stands for, where its file does not say.

A file of one day or one cell shows little, so the files of one layout are looked at together. A
file keeps its own cell size wherever it has enough positions to show it.
"""

from collections.abc import Sequence

import polars as pl

from fishgrounds.arguments import Argument
from fishgrounds.catch.plain.cell_size import Positions
from fishgrounds.catch.plain.entries import IS_PLACED
from fishgrounds.catch.plain.times import has_one_time_a_month, period_from_spacing
from fishgrounds.catch.request import Request
from fishgrounds.errors import InputError
from fishgrounds.notes import Note, detail

# A file's own cell size is believed if so few of the files would show it by chance.
_MOST_FILES_BY_CHANCE = 0.1
_SINGLE_SETS = 0.0


def with_extent(
    files: Sequence[pl.DataFrame], request: Request
) -> tuple[list[pl.DataFrame], list[Note]]:
    """Fill in `period_months` and `cell_size` for the entries of files with one kind of time.

    Also add `is_cell`: whether a line is the total of a cell and period, rather than a set.
    """
    placed = [entries.filter(IS_PLACED).select("time", "lon", "lat") for entries in files]
    all_placed = pl.concat(placed)
    is_periodic = has_one_time_a_month(all_placed["time"])
    sizes = _cell_sizes(placed, is_periodic, request)

    notes = []
    are_corners = False
    off_centre = [rows for rows, size in zip(placed, sizes, strict=True) if size == _SINGLE_SETS]
    if is_periodic and off_centre and files[0]["cell_size"].has_nulls():
        are_corners = _are_corners(pl.concat(off_centre), request)
        if request.for_pooling and not request.cell:
            notes.append(
                detail(
                    "The positions are not the centres of any grid, so they are taken for "
                    "single sets."
                )
            )

    period = period_from_spacing(all_placed["time"]) if is_periodic else 0
    finished = []
    for entries, size in zip(files, sizes, strict=True):
        entries = entries.with_columns(
            pl.col("cell_size").fill_null(size), pl.col("period_months").fill_null(period)
        )
        stands_for_period = (pl.col("period_months") > 0) | is_periodic
        entries = entries.with_columns(is_cell=(pl.col("cell_size") > 0) & stands_for_period)
        if are_corners and request.cell and size == _SINGLE_SETS:
            entries = entries.with_columns(
                pl.col("lon", "lat") + request.cell.size / 2, cell_size=request.cell.size
            )
        finished.append(entries)
    return finished, notes


def _cell_sizes(files: Sequence[pl.DataFrame], is_periodic: bool, request: Request) -> list[float]:
    together = Positions(pl.concat(files))
    shared_size = _size_of(together, is_periodic)
    sizes = []
    for rows in files:
        own = Positions(rows) if len(files) > 1 else together
        size = _size_of(own, is_periodic) if len(files) > 1 else shared_size
        if shared_size and size != shared_size:
            chance = own.chance_of_fitting(size, shared_size) if size > shared_size else 1
            if chance * len(files) > _MOST_FILES_BY_CHANCE:
                size = shared_size
        # Centres of large cells are also those of some smaller ones, and the user may settle it.
        differs_from_rest = own.are_many and size != shared_size
        if request.cell and own.are_centres_of(request.cell.size) and not differs_from_rest:
            size = request.cell.size
        sizes.append(size)
    return sizes


def _size_of(positions: Positions, is_periodic: bool) -> float:
    """A few sets may lie on cell centres by chance."""
    if is_periodic or positions.are_many:
        return float(positions.size_as_centres() or _SINGLE_SETS)
    return _SINGLE_SETS


def _are_corners(rows: pl.DataFrame, request: Request) -> bool:
    """Round positions could be any corner of a cell, so the user must confirm which."""
    positions = Positions(rows)
    names_no_day = positions.are_many or (rows["time"].dt.day() == 1).all()
    size = positions.size_as_corners() if names_no_day else None
    if size is None:
        return False
    if request.cell:
        return size == request.cell.size
    raise InputError(
        f"{request.source}: its positions are all multiples of {size:g} degrees, so they are not "
        f"the centres of cells. If they are south-west corners, add {Argument('cell', size)}. "
        "Otherwise give the centres of square cells counted from (0, 0), or a "
        f"{Argument('cell')} to pool them into."
    )
