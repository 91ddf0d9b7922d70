"""Boxes of longitude and latitude that may cross 180."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fishgrounds.errors import InputError


@dataclass(frozen=True)
class Region:
    """A box that runs eastward from `west` to `east`.

    >>> Region.parse("110,-135,-40,-5").width
    115.0
    """

    west: float
    east: float
    south: float
    north: float

    def __post_init__(self) -> None:
        longitudes_fit = -360 <= self.west <= 360 and -360 <= self.east <= 720
        latitudes_fit = -90 <= self.south < self.north <= 90
        if not (longitudes_fit and latitudes_fit) or self.west == self.east:
            raise InputError(
                f"The region {self} is not west,east,south,north in degrees, as in 110,-135,-40,-5."
            )

    def __str__(self) -> str:
        return f"{self.west:g},{self.east:g},{self.south:g},{self.north:g}"

    @classmethod
    def parse(cls, region: "str | Sequence[float] | Region") -> Self:
        if isinstance(region, Region):
            return cls(region.west, region.east, region.south, region.north)
        parts = region.split(",") if isinstance(region, str) else region
        try:
            west, east, south, north = map(float, parts)
        except ValueError:
            raise InputError(
                f"The region {region!r} is not four numbers: west,east,south,north."
            ) from None
        return cls(west, east, south, north)

    @classmethod
    def around(cls, lon: ArrayLike, lat: ArrayLike, margin: float) -> Self:
        """The narrowest box that holds the positions, with a margin in degrees on each side."""
        meridians = np.unique(np.asarray(lon) % 360)
        gaps = np.diff(meridians, append=meridians[0] + 360)
        width = min(360 - gaps.max() + 2 * margin, 360)
        after_widest_gap = meridians[(gaps.argmax() + 1) % len(gaps)]
        west = (after_widest_gap - margin + 180) % 360 - 180
        south = max(np.asarray(lat).min() - margin, -90)
        north = min(np.asarray(lat).max() + margin, 90)
        return cls(float(west), float(west + width), float(south), float(north))

    @property
    def width(self) -> float:
        return (self.east - self.west) % 360 or 360.0

    def unwrap(self, lon: Any) -> Any:
        """Longitudes counted on from `west`, with no jump at 180.

        It takes numbers, arrays or Polars expressions.

        >>> Region(110, -135, -40, -5).unwrap(-170)
        190
        """
        return self.west + (lon - self.west) % 360

    def contains(self, lon: Any, lat: Any) -> Any:
        """Like a cell, a region owns its south and west edges."""
        return ((lon - self.west) % 360 < self.width) & (lat >= self.south) & (lat < self.north)
