"""Ocean grids and indices as monthly means over the cells of a catch table."""

from fishgrounds.ocean.matching import Ocean
from fishgrounds.ocean.quantities import STUDY_VARIABLES
from fishgrounds.ocean.read import read_ocean
from fishgrounds.ocean.variables import Variable

__all__ = ["STUDY_VARIABLES", "Ocean", "Variable", "read_ocean"]
