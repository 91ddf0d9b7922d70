"""What `effort` measured."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import polars as pl

from fishgrounds.effort.calendar import Calendar
from fishgrounds.effort.output import Output
from fishgrounds.effort.outputs import all_outputs
from fishgrounds.effort.settings import EffortSettings
from fishgrounds.geo.zones import Zones
from fishgrounds.notes import Note

_Kind = TypeVar("_Kind", bound=Output)


@dataclass(kw_only=True, repr=False, eq=False)
class MeasuredEffort:
    """Each table is an attribute with the name of its file, or None if it was not asked for."""

    outputs: tuple[Output, ...]
    settings: EffortSettings
    calendar: Calendar
    timezone: str
    model: dict[str, Any]
    zone_shapes: Zones | None = None
    notes: tuple[Note, ...] = ()

    def __getattr__(self, name: str) -> Any:
        if name not in _table_names():
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        owner = self._owner_of(name)
        table = None if owner is None else owner.table(name)
        setattr(self, name, table)
        return table

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *_table_names()})

    def __getstate__(self) -> dict[str, Any]:
        """Tables are made again from the outputs when they are next asked for."""
        return {name: value for name, value in vars(self).items() if name not in _table_names()}

    def chunks(self, table: str) -> Iterator[pl.DataFrame]:
        """A table a piece at a time, for when the whole would not fit in memory."""
        owner = self._owner_of(table)
        if owner is None:
            raise KeyError(table)
        return owner.chunks(table)

    def output(self, kind: type[_Kind]) -> _Kind:
        """The output of that kind, for its totals and whatever else it knows."""
        return next(output for output in self.outputs if isinstance(output, kind))

    def _owner_of(self, table: str) -> Output | None:
        return next((output for output in self.outputs if table in output.names), None)


def _table_names() -> set[str]:
    return {name for kind in all_outputs() for name in kind.names}
