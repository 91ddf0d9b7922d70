"""Naming an argument as its caller wrote it: a keyword in Python, a flag in a shell."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar

# Other flags are the Python name with hyphens.
_FLAGS = {
    "start": "--from",
    "end": "--to",
    "columns": "--column",
    "variables": "--variable",
    "names": "--name",
    "factors": "--factor",
    "covariates": "--covariate",
    "sources": "--source",
    "models": "--model",
    "methods": "--method",
    "max_gap_hours": "--max-gap",
    "min_segment_pings": "--min-pings",
}
# In Python these are fields of an object, not keywords of the function.
_HOLDERS = {
    "timezone": "ReadOptions",
    "assume_year": "ReadOptions",
    "date_order": "ReadOptions",
    "columns": "ReadOptions",
    "max_gap_hours": "TrackRules",
    "min_segment_pings": "TrackRules",
}


@dataclass(frozen=True)
class Argument:
    """An argument by its Python name, with a value to suggest. Put it in an f-string or a note.

    >>> year = Argument("assume_year", 2019)
    >>> f"Give {year}, or another {Argument('start')}."
    'Give ReadOptions(assume_year=2019), or another `start`.'
    >>> with named_as_flags():
    ...     f"Give {year}, or another {Argument('start')}."
    'Give --assume-year 2019, or another --from.'
    """

    name: str
    value: object = None

    as_flags: ClassVar[bool] = False

    def __str__(self) -> str:
        return self._flag() if self.as_flags else self._keyword()

    def _flag(self) -> str:
        flag = _FLAGS.get(self.name, "--" + self.name.replace("_", "-"))
        if self.value is None or self.value is True:
            return flag
        if isinstance(self.value, Mapping):
            return " ".join(f"{flag} {key}={value}" for key, value in self.value.items())
        return f"{flag} {self.value}"

    def _keyword(self) -> str:
        holder = _HOLDERS.get(self.name)
        if self.value is None:
            return f"`{holder}.{self.name}`" if holder else f"`{self.name}`"
        keyword = f"{self.name}={self.value!r}"
        return f"{holder}({keyword})" if holder else keyword


@contextmanager
def named_as_flags() -> Iterator[None]:
    """For the command line. It holds for the whole process, since threads raise errors too."""
    Argument.as_flags = True
    try:
        yield
    finally:
        Argument.as_flags = False
