"""Web addresses as they may be shown and recorded: without passwords or tokens."""

import re
from urllib.parse import quote, unquote

_HIDDEN = "..."
_SHORTEST_SECRET = 4
# `Path` turns the two slashes after the scheme into one, or into a backslash.
_PARTS = re.compile(r"(?P<scheme>\w{2,}:[/\\]+|)(?P<authority>[^/\\?#]*)(?P<rest>.*)", re.DOTALL)
_ADDRESS_IN_TEXT = re.compile(r"\b(?:https?|ftps?|s3):[/\\]+[^\s\"']+", re.IGNORECASE)
_TOKEN_IN_PATH = re.compile(r"(?<=/)(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{24,}(?=/|$)", re.IGNORECASE)


def is_url(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def public_address(url: str) -> str:
    """The address without its login, its query, and any long random part of its path.

    >>> public_address("https://ann:secret@example.org/catch.zip?token=abc")
    'https://example.org/catch.zip'
    """
    parts = _PARTS.fullmatch(url)
    assert parts is not None
    if ":" in parts["authority"] and "@" in parts["rest"]:
        # A password may hold a slash or a question mark, and then nothing shows where it ends.
        return parts["scheme"] + _HIDDEN
    host = parts["authority"].rpartition("@")[2]
    path = re.split(r"[?#;]", parts["rest"])[0]
    return parts["scheme"] + host + _TOKEN_IN_PATH.sub(_HIDDEN, path)


def without_secrets(text: str, url: str = "") -> str:
    """The text with every address in it made public, and with no secret of `url` in it.

    >>> without_secrets("No key abc123 here", "https://example.org/a?key=abc123")
    'No key ... here'
    """
    text = _ADDRESS_IN_TEXT.sub(lambda found: public_address(found[0]), text)
    logins = re.findall(r"//([^/:@]*):?([^/@]*)@", url)
    secrets = {
        *(part for login in logins for part in login),
        *re.findall(r"=([^&;#]+)", url),
        *re.findall(r"=([^&;#/]+)", url),
        *re.findall(r"\?([\w.~-]+)$", url),
        *_TOKEN_IN_PATH.findall(url),
    }
    spellings = {spelt for one in secrets for spelt in (one, unquote(one), quote(one, safe=""))}
    for secret in sorted(spellings, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, _HIDDEN)
    return text
