"""Web addresses as they may be shown and recorded: without passwords or tokens."""

import re
from urllib.parse import quote, unquote

_HIDDEN = "..."
_SHORTEST_SECRET = 4
# `Path` turns the two slashes after the scheme into one, or into a backslash.
_PARTS = re.compile(r"(?P<scheme>\w{2,}:[/\\]+|)(?P<authority>[^/\\?#]*)(?P<rest>.*)", re.DOTALL)
_ADDRESS_IN_TEXT = re.compile(r"\b(?:https?|ftps?|s3):[/\\]+[^\s\"']+", re.IGNORECASE)
_WORD = re.compile("[a-z]{,12}")
_PLAIN_NAME = re.compile(rf".*\.\w{{2,10}}|{_WORD.pattern}")  # a file's, or a word such as `erddap`


def is_url(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def public_address(url: str) -> str:
    """The address without its login, its folders and its query. Any of them may hold a token.

    >>> public_address("https://ann:secret@example.org/s/x7Gk/catch.zip?token=abc")
    'https://example.org/.../catch.zip'
    """
    parts = _PARTS.fullmatch(url)
    assert parts is not None
    if ":" in parts["authority"] and "@" in parts["rest"]:
        # A password may hold a slash or a question mark, and then nothing shows where it ends.
        return parts["scheme"] + _HIDDEN
    host = parts["authority"].rpartition("@")[2]
    hidden, name = _split_path(parts["rest"])
    shown = [host, _HIDDEN if hidden else "", name]
    return parts["scheme"] + "/".join(filter(None, shown))


def _split_path(rest: str) -> tuple[str, str]:
    """Of what follows the host: the part of the path that is hidden, and the name that is shown."""
    path = re.split(r"[?#;]", rest)[0].replace("\\", "/").strip("/")
    folders, _, name = path.rpartition("/")
    if _PLAIN_NAME.fullmatch(name):
        return folders, name
    return path, ""


def without_secrets(text: str, url: str = "") -> str:
    """The text with every address in it made public, and with no secret of `url` in it.

    >>> without_secrets("No key abc123 here", "https://example.org/a?key=abc123")
    'No key ... here'
    """
    text = _ADDRESS_IN_TEXT.sub(lambda found: public_address(found[0]), text)
    logins = re.findall(r"//([^/:@]*):?([^/@]*)@", url)
    hidden_path, _name = _split_path(url.partition("://")[2].partition("/")[2])
    secrets = {
        *(part for login in logins for part in login),
        *re.findall(r"=([^&;#]+)", url),
        *re.findall(r"=([^&;#/]+)", url),
        *re.findall(r"\?([\w.~-]+)$", url),
        # A server may quote any part of the path. Plain words are left, to keep its sense.
        *(part for part in hidden_path.split("/") if not _WORD.fullmatch(part)),
        hidden_path if "/" in hidden_path else "",
    }
    spellings = {spelt for one in secrets for spelt in (one, unquote(one), quote(one, safe=""))}
    for secret in sorted(spellings, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, _HIDDEN)
    return text
