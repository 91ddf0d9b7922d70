"""Catch tables given as a URL are downloaded once and kept."""

import hashlib
import os
import re
import zipfile
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from fishgrounds.addresses import is_url
from fishgrounds.errors import OutputError
from fishgrounds.notes import Note, detail, warning
from fishgrounds.progress import Progress
from fishgrounds.tables import Source, describe_source
from fishgrounds.tables.sources import as_list
from fishgrounds.web import BusyError, download

LARGEST_DOWNLOAD_BYTES = 2 * 10**9
FRESH_FOR = timedelta(days=7)
"""A commission may put a new release at the old address, so a copy does not last for ever."""
_LONGEST_NAME = 100
_ZIP_SIGNATURE = b"PK\x03\x04"


def with_local_copies(source: Source, progress: Progress) -> tuple[list[Source], list[Note]]:
    """The sources with each URL replaced by its downloaded file, and a note of each one's age."""
    sources = []
    notes = []
    for one in as_list(source):
        if is_url(one):
            copy, note = _cached_copy(one, progress)
            sources.append(copy)
            notes.append(note)
        else:
            sources.append(one)
    return sources, notes


def _cached_copy(url: str, progress: Progress) -> tuple[Path, Note]:
    cache = os.environ.get("FISHGROUNDS_CACHE") or user_cache_path("fishgrounds", appauthor=False)
    folder = Path(cache) / "catch" / hashlib.sha256(url.encode()).hexdigest()[:16]
    address = describe_source(url)
    copy = max(folder.glob("[!.]*"), key=_saved_at, default=None)
    if copy is None or datetime.now() - _saved_at(copy) > FRESH_FOR:
        try:
            copy = _download(url, folder, progress)
        except BusyError:
            if copy is None:
                raise
            return copy, warning(
                "{address} cannot be reached, so the copy downloaded on {day:%Y-%m-%d} is used.",
                address=address,
                day=_saved_at(copy).date(),
            )
    return copy, detail(
        "{address} was downloaded on {day:%Y-%m-%d}.", address=address, day=_saved_at(copy).date()
    )


def _saved_at(copy: Path) -> datetime:
    return datetime.fromtimestamp(copy.stat().st_mtime)


def _download(url: str, folder: Path, progress: Progress) -> Path:
    last_part = PurePosixPath(describe_source(url).partition("://")[2]).name
    name = re.sub(r"[^\w.-]", "_", last_part)[-_LONGEST_NAME:].strip(".") or "catch"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=folder) as staging:
            whole = Path(staging) / name
            suffix = download(url, whole, LARGEST_DOWNLOAD_BYTES, _missing_suffix, progress)
            return whole.replace(folder / (name + suffix))
    except OSError as error:
        raise OutputError(
            f"{folder}: cannot be written ({error.strerror}). Set FISHGROUNDS_CACHE."
        ) from error


def _missing_suffix(path: Path) -> str:
    """An address such as `/file/123/download` does not say that it is a zip or a workbook."""
    with path.open("rb") as file:
        if file.read(len(_ZIP_SIGNATURE)) != _ZIP_SIGNATURE:
            return ""
    try:
        with zipfile.ZipFile(path) as archive:
            suffix = ".xlsx" if "xl/workbook.xml" in archive.namelist() else ".zip"
    except zipfile.BadZipFile as error:
        raise BusyError("the zip arrived cut short") from error
    return "" if path.suffix.lower() in (suffix, ".ods", ".xlsb") else suffix
