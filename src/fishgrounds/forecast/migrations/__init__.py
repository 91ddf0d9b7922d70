"""From the arrays of an older model file to those of the next format version.

A step writes out the constants of the release that made the file. It takes none from the rest of
fishgrounds, whose defaults are free to change, and it is not edited once it is released.
"""

from collections.abc import Callable

from fishgrounds.forecast.migrations import from_format_1
from fishgrounds.forecast.state import State

MIGRATIONS: dict[int, Callable[[State], State]] = {1: from_format_1.migrate}
"""By the version that each one reads."""
