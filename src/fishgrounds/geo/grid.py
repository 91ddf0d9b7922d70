"""Square cells of longitude and latitude."""

import re
from dataclasses import dataclass
from typing import Any, Self

from fishgrounds.errors import InputError
from fishgrounds.geo.sphere import wrap_longitude

SMALLEST_CELL_DEGREES = 0.001
LARGEST_CELL_DEGREES = 30.0
EDGE_TOLERANCE = 1e-9  # in cells: 38.15 / 0.05 is a hair under 763 in floating point

_SIZE = re.compile(
    r"\s*(?P<number>\d*\.?\d+)\s*"
    r"(?:(?P<minutes>m|min|minutes?|'|′|分)|deg|degrees?|°)?\s*"
)


@dataclass(frozen=True)
class Grid:
    """Cells of `size` degrees, counted from (0, 0).

    A cell is named by its centre, and owns its south and west edges. The methods take numbers,
    arrays or Polars expressions.

    >>> Grid(0.05).snap(120.1, 38.15)
    (120.125, 38.175)
    """

    size: float

    def __post_init__(self) -> None:
        if not SMALLEST_CELL_DEGREES <= self.size <= LARGEST_CELL_DEGREES:
            raise InputError(
                f"A cell of {self.size:g} degrees is outside {SMALLEST_CELL_DEGREES} to "
                f"{LARGEST_CELL_DEGREES:g} degrees."
            )
        if abs(180 / self.size - round(180 / self.size)) > 1e-6:
            raise InputError(
                f"Cells of {self.size:g} degrees do not fit evenly around the globe. "
                "Use a size that divides 180, such as 0.1, 0.25 or 10min."
            )

    @classmethod
    def parse(cls, size: "float | str | Grid") -> Self:
        """Read degrees (`0.1`) or minutes of arc (`10min`, `10m`, `10'`)."""
        if isinstance(size, Grid):
            return cls(size.size)
        match = _SIZE.fullmatch(str(size).lower())
        if not match:
            raise InputError(
                f"The cell size {size!r} is neither degrees, as in 0.1, nor minutes, as in 10min."
            )
        return cls(float(match["number"]) / (60 if match["minutes"] else 1))

    def index(self, degrees: Any) -> Any:
        """The number of the row or column that holds a latitude or longitude, as a whole float."""
        return (degrees / self.size + EDGE_TOLERANCE) // 1

    def centre(self, index: Any) -> Any:
        return _tidy((index + 0.5) * self.size)

    def snap(self, lon: Any, lat: Any) -> tuple[Any, Any]:
        """The centre of the cell that holds each position, with longitude in [-180, 180)."""
        centre_lon = self.centre(self.index(lon))
        centre_lat = self.centre(self.index(lat))
        return _tidy(wrap_longitude(centre_lon)), centre_lat


def _tidy(degrees: Any) -> Any:
    """Round, so that one cell has one name however it was reached."""
    return degrees.round(6) if hasattr(degrees, "round") else round(degrees, 6)
