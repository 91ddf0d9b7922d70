"""The options of everything that reads a catch table."""

from collections.abc import Mapping
from typing import Literal, TypedDict

from fishgrounds.geo import Grid
from fishgrounds.tables import ReadOptions

Measure = Literal["number", "weight"]


class CatchOptions(TypedDict, total=False):
    """Keyword arguments that say how to read a catch table. Each may be left out, or be None."""

    cell: float | str | Grid | None
    """The size to pool into. By default a table keeps its cells, and sets go into 1 degree."""
    effort_unit: str | None
    """Which rows to use where a table mixes units, or the unit of a table that names none."""
    gear: str | None
    """Which rows to use where a table has several gears."""
    fleet: str | None
    """Which rows to use where a table has several fleets or flags."""
    set_type: str | None
    """Which kind of purse seine set to use, such as `DFAD`. Effort is then counted in sets."""
    inland: bool | None
    """The fishery is in rivers or small lakes, so positions on land are no mistake."""
    measure: Measure | None
    """`number` or `weight`, where a table gives both. By default, the one that most rows have."""
    options: ReadOptions | None
    """The time zone, the order of day and month, and headers of other names."""


def check_option_names(reading: Mapping[str, object]) -> None:
    """Refuse a mistyped keyword, as Python would if each were in the signature."""
    for name in reading:
        if name not in CatchOptions.__annotations__:
            raise TypeError(f"got an unexpected keyword argument {name!r}")
