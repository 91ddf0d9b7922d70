"""The options of every command that reads a catch table and ocean data."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

from fishgrounds.cli.reading import parse_pairs


@Parameter(name="*", group=Group("Reading", sort_key=9))
@dataclass(kw_only=True)
class CatchOptions:
    region: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    """west,east,south,north in degrees, as in 110,-135,-40,-5. It may cross 180."""
    cell: str | None = None
    """Pool into cells of this size, such as 1 or 30min. By default a table keeps its own."""
    effort_unit: str | None = None
    """Which rows to use where the table mixes units, or the unit of a table that names none."""
    gear: str | None = None
    """Which rows to use where the table has several gears."""
    measure: Literal["number", "weight"] | None = None
    """Where the table gives both."""
    column: list[str] | None = None
    """Name a column of the catch table that is not recognised, as in catch=KILOS. Repeat for more."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """For dates such as 02-01-19."""
    timezone: str | None = None
    """The zone in which sets' times fall into months. By default UTC."""
    variable: list[str] | None = None
    """Use only this ocean variable, such as sst or temp_100. Repeat for more. By default all that are found."""
    name: list[str] | None = None
    """Name an ocean variable that is not recognised, as in sst=WTMP or current=uo. Repeat for more."""

    def for_catch(self) -> dict[str, Any]:
        from fishgrounds.tables import ReadOptions

        columns = parse_pairs(self.column, "--column catch=KILOS")
        options = ReadOptions(timezone=self.timezone, date_order=self.date_order, columns=columns)
        return {
            name: getattr(self, name)
            for name in ("region", "cell", "effort_unit", "gear", "measure")
        } | {"options": options}

    def for_ocean(self) -> dict[str, Any]:
        return {"variables": self.variable, "names": parse_pairs(self.name, "--name sst=WTMP")}
