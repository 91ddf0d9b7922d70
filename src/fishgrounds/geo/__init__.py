"""The sphere, grids, regions and the coast."""

from fishgrounds.geo.grid import Grid
from fishgrounds.geo.region import Region

__all__ = ["Grid", "Region"]
