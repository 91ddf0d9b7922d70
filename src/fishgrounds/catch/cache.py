"""Catch tables given as a URL are downloaded once and kept."""

import hashlib
import os
import re
import zipfile
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from platformdirs import user_cache_path

from fishgrounds.errors import OutputError
from fishgrounds.progress import Progress
from fishgrounds.web import BusyError, download

LARGEST_DOWNLOAD = 2 * 10**9
FRESH_FOR = timedelta(days=7)
"""A commission may put a new release at the old address, so a copy does not last for ever."""


def cached_copy(url: str, progress: Progress) -> tuple[Path, str]:
    """The file, and a note of its age."""
    cache = Path(
        os.environ.get("FISHGROUNDS_CACHE") or user_cache_path("fishgrounds", appauthor=False)
    )
    folder = cache / "catch" / hashlib.sha256(url.encode()).hexdigest()[:16]
    copy = max(folder.glob("[!.]*"), key=_saved, default=None)
    excuse = ""
    if copy is None or datetime.now() - _saved(copy) > FRESH_FOR:
        try:
            copy = _download(url, folder, progress)
        except BusyError:
            if copy is None:
                raise
            excuse = ", since the server cannot be reached"
    return copy, f"The catch table is the copy downloaded on {_saved(copy):%Y-%m-%d}{excuse}."


def _saved(copy: Path) -> datetime:
    return datetime.fromtimestamp(copy.stat().st_mtime)


def _download(url: str, folder: Path, progress: Progress) -> Path:
    name = (
        re.sub(r"[^\w.-]", "_", PurePosixPath(urlsplit(url).path).name)[-100:].strip(".") or "catch"
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=folder) as staging:
            whole = Path(staging) / name
            suffix = download(url, whole, LARGEST_DOWNLOAD, _missing_suffix, progress)
            return whole.replace(folder / (name + suffix))
    except OSError as error:
        raise OutputError(
            f"{folder}: cannot be written ({error.strerror}). Set FISHGROUNDS_CACHE."
        ) from error


def _missing_suffix(path: Path) -> str:
    """An address such as `/file/123/download` does not say that it is a zip or a workbook."""
    with path.open("rb") as file:
        if file.read(4) != b"PK\x03\x04":
            return ""
    try:
        with zipfile.ZipFile(path) as archive:
            suffix = ".xlsx" if "xl/workbook.xml" in archive.namelist() else ".zip"
    except zipfile.BadZipFile as error:
        raise BusyError("the zip arrived cut short") from error
    return "" if path.suffix.lower() in (suffix, ".ods", ".xlsb") else suffix
