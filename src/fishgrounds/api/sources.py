"""Reading catch and ocean data for a public function, and recording it for run.json."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fishgrounds.arguments import Argument
from fishgrounds.catch import CatchOptions, read_catch
from fishgrounds.errors import InputError
from fishgrounds.forecast.basis import Sources
from fishgrounds.geo import Region
from fishgrounds.progress import Progress
from fishgrounds.results.base import paths_among
from fishgrounds.tables import ReadOptions, Source, describe_source
from fishgrounds.tables.sources import as_list

if TYPE_CHECKING:
    from fishgrounds.index.pipeline import IndexInputs
    from fishgrounds.ocean import Ocean

PathLike = str | os.PathLike[str]
Box = str | Sequence[float] | Region


@dataclass(frozen=True, kw_only=True, eq=False)
class SourceRequest:
    """The arguments that say which catch and ocean data to read, as the caller gave them."""

    catch: Source
    species: str
    region: Box | None
    reading: CatchOptions
    ocean: "PathLike | Sequence[PathLike] | Ocean | None"
    variables: Sequence[str] | None
    names: Mapping[str, str] | None

    @property
    def paths(self) -> tuple[Path, ...]:
        return paths_among(self.catch, self.ocean)

    def read(self, progress: Progress) -> Sources:
        ocean = self.read_ocean(progress)  # first, since it is quick and may hold a mistake
        catch = read_catch(self.catch, self.species, self.region, progress=progress, **self.reading)
        return Sources(replace(catch, source=self.file_names), ocean)

    @property
    def file_names(self) -> str:
        """Reports are passed on, and their readers need the files' names but not their folders."""
        return describe_source([Path(name).name for name in self._catch_names])

    def record(self, sources: "Sources | IndexInputs") -> dict[str, Any]:
        """For run.json. `sources` is what was read."""
        variables = sources.ocean.variables if sources.ocean else {}
        was_already_read = self.ocean is sources.ocean
        return {
            "catch": ", ".join(self._catch_names),
            "species": self.species,
            "region": self.region,
            **self.reading,
            "options": asdict(self.reading.get("options") or ReadOptions()),
            "ocean": None if was_already_read else self.ocean,
            "variables": {name: variable.source for name, variable in variables.items()},
            "names": dict(self.names or {}),
        }

    @property
    def _catch_names(self) -> list[str]:
        """A URL loses its login and its query, which may be secret."""
        return [describe_source(source) for source in as_list(self.catch)]

    def read_ocean(self, progress: Progress) -> "Ocean | None":
        if self.ocean:
            from fishgrounds.ocean import read_ocean

            return read_ocean(self.ocean, self.variables, self.names, progress)
        if self.variables or self.names:
            raise InputError(
                f"{Argument('variables')} and {Argument('names')} choose among ocean data, and "
                f"there is none. Add {Argument('ocean')}."
            )
        return None
