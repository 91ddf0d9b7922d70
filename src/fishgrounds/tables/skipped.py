"""Naming the files and sheets that were given but not used."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import PurePosixPath

from fishgrounds.notes import Note, detail, warning

_MAX_NAMES_SHOWN = 20
_DOCUMENT = re.compile(
    r"(read_?me|licen[cs]e|说明).*|.*\.(pdf|docx?|rtf|md|png|jpe?g|gif|svg)", re.IGNORECASE
)


class Cause(Enum):
    OTHER_TABLE = auto()
    OTHER_FORMAT = auto()


@dataclass(frozen=True)
class Skipped:
    name: str
    cause: Cause

    @property
    def is_document(self) -> bool:
        """Downloads come with these, and they hold no rows to lose."""
        return bool(_DOCUMENT.fullmatch(PurePosixPath(self.name.replace("\\", "/")).name))


def notes_on_skipped(skipped: Sequence[Skipped]) -> list[Note]:
    """Each note shows the first names, and holds all of them as its value `files`."""
    data_files = [one for one in skipped if not one.is_document]
    documents = [one.name for one in skipped if one.is_document]
    other_tables = [one.name for one in data_files if one.cause is Cause.OTHER_TABLE]
    other_formats = [one.name for one in data_files if one.cause is Cause.OTHER_FORMAT]
    notes = []
    if documents:
        notes.append(detail("Documents that were not read: {names}", **_listed(documents)))
    if other_tables:
        notes.append(
            warning(
                "{count:,} files or sheets lack the columns needed, and were not used: {names}",
                **_listed(other_tables),
            )
        )
    if other_formats:
        notes.append(
            warning(
                "{count:,} files are not named as CSV, Excel or Parquet, and were not used: "
                "{names}",
                **_listed(other_formats),
            )
        )
    return notes


def _listed(names: list[str]) -> dict[str, object]:
    shown = names[:_MAX_NAMES_SHOWN]
    if len(names) > len(shown):
        shown.append("…")
    return {"count": len(names), "names": ", ".join(shown), "files": names}
