"""Downloading one file politely: one request at a time, patient with a busy server, and never past a refusal."""

import re
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import requests

from fishgrounds.errors import FishgroundsError
from fishgrounds.progress import Progress, silent

PAUSES = (1, 5, 20)
"""Seconds to wait before each further try."""
LONGEST_PAUSE = 120
TIMEOUT = (20, 300)
"""Seconds to connect, and seconds of silence. ERDDAP is silent until it has built the whole file."""

_BUSY = (408, 429, 500, 502, 503, 504)
_ADVICE = {
    403: "The server has blocked this computer or forbids this file. Wait, and run no other downloads from it.",
    404: "Check the address: data sets are renamed and retired.",
}
_T = TypeVar("_T")


class DownloadError(FishgroundsError):
    """A server did not deliver."""


class TooLargeError(DownloadError):
    """The server would answer a smaller request."""


class BusyError(DownloadError):
    """The server or the connection failed in a way that may pass."""

    def __init__(self, message: str, pause: float = 0) -> None:
        super().__init__(message)
        self.pause = pause


def is_url(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def public_address(url: str) -> str:
    """The address without its login or query, either of which may hold a secret."""
    return re.sub(r"^(\w+://)[^/]*@|[?#].*", r"\1", url)


def download(
    url: str, path: Path, limit: int, read: Callable[[Path], _T], progress: Progress = silent
) -> _T:
    """Save at most `limit` bytes to `path`, and return what `read` makes of them.

    `read` raises `BusyError` for a file that is not whole, which is then asked for again.
    """
    pauses = list(PAUSES)
    while True:
        try:
            _save(url, path, limit, progress)
            return read(path)
        except BusyError as error:
            if not pauses or error.pause > LONGEST_PAUSE:
                raise BusyError(
                    f"{public_address(url)}: {error}. Run the command again later.", error.pause
                ) from error
            time.sleep(max(pauses.pop(0), error.pause))


def _save(url: str, path: Path, limit: int, progress: Progress) -> None:
    address, headers = public_address(url), {"User-Agent": f"fishgrounds/{version('fishgrounds')}"}
    try:
        with (
            requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as reply,
            path.open("wb") as file,
        ):
            if reply.status_code != 200:
                raise _refusal(reply, address)
            promised = reply.headers.get("Content-Length", "")
            total = int(promised) if promised.isdigit() else 0
            for chunk in reply.iter_content(1 << 18):
                if not file.tell() and re.match(rb"\s*(<|Error \{)", chunk):
                    raise DownloadError(
                        f"{address}: sent a page instead of data ({_gist(chunk)}). Check the address."
                    )
                file.write(chunk)
                if max(file.tell(), total) > limit:
                    raise DownloadError(
                        f"{address}: is larger than the limit of {limit / 1e6:,.0f} MB for this file."
                    )
                progress("Downloading", file.tell(), total)
    except requests.exceptions.SSLError as error:
        raise DownloadError(
            f"{address}: its certificate is not trusted. Check the address and any proxy."
        ) from error
    except ValueError as error:
        raise DownloadError(
            f"{address}: is not a web address. It should start with https://."
        ) from error
    except requests.RequestException as error:
        host = urlsplit(url).hostname
        raise BusyError(
            f"the connection to {host} failed or was cut ({type(error).__name__})"
        ) from error


def _refusal(reply: requests.Response, address: str) -> DownloadError:
    status = reply.status_code
    said = f"the server answered {status} ({_gist(next(reply.iter_content(4096), b''))})"
    if status in _BUSY:
        pause = reply.headers.get("Retry-After", "")
        return BusyError(said, int(pause) if pause.isdigit() else 0)
    kind = TooLargeError if status == 413 else DownloadError
    return kind(f"{address}: {said}. {_ADVICE.get(status, '')}".strip())


def _gist(body: bytes) -> str:
    """The words of ERDDAP's `Error {...}` text or of an HTML page."""
    text = body[:4096].decode(errors="replace")
    message = re.search(r'message="(.*)"', text, re.DOTALL)
    words = (
        message[1] if message else re.sub(r"(?is)<(style|script).*?(</\1>|$)|<[^>]*>?", " ", text)
    )
    return "".join(filter(str.isprintable, " ".join(words.split())))[:200] or "no reason given"
