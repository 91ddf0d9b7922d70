"""The languages of notes and pages. English text is the key into each catalogue."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError

LANGUAGES = ("en", "zh")
current_language: ContextVar[str] = ContextVar("language", default="en")


@contextmanager
def use_language(language: str) -> Iterator[None]:
    if language not in LANGUAGES:
        raise InputError(f"{Argument('language')} is {' or '.join(LANGUAGES)}, not {language!r}.")
    token = current_language.set(language)
    try:
        yield
    finally:
        current_language.reset(token)


def _(text: str, /, **values: object) -> str:
    """Translate `text`, then fill its {named} fields."""
    translated = catalogue(current_language.get()).get(text, text)
    return translated.format(**values) if values else translated


@cache
def catalogue(language: str) -> dict[str, str]:
    """Every entry of the TOML files in locales/LANGUAGE."""
    folder = files("fishgrounds") / "locales" / language
    entries: dict[str, str] = {}
    if folder.is_dir():
        for page in folder.iterdir():
            entries |= tomllib.loads(page.read_text(encoding="utf-8"))
    return entries
