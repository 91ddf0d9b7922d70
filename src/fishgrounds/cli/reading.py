"""The options of every command that reads positions."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

from fishgrounds.errors import InputError

if TYPE_CHECKING:
    from fishgrounds.tables import ReadOptions


@Parameter(name="*", group=Group("Reading", sort_key=9))
@dataclass(kw_only=True)
class Reading:
    timezone: str | None = None
    """The zone of months, and of times that name none. By default UTC, but Asia/Shanghai for BeiDou exports."""
    assume_year: int | None = None
    """For times without a year, such as 0918 23:59:50."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """For dates such as 02-01-19."""
    column: Annotated[list[str], Parameter(show_default=False)] = field(default_factory=list)
    """Name a column that is not recognised, as in vessel=BOAT_NO. Repeat for more."""

    def options(self) -> "ReadOptions":
        from fishgrounds.tables import ReadOptions

        return ReadOptions(self.timezone, self.assume_year, self.date_order, parse_columns(self.column))


def parse_columns(pairs: list[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"--column {pair} needs our name and the file's header, as in lon=X_DEG.")
    return dict(pair.split("=", 1) for pair in pairs)
