"""The languages of notes and pages. English text is the key into each catalogue."""

import re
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
    """Translate `text`, then fill its {named} fields. Write it in the plural.

    >>> _("{rows:,} rows are set aside: {why}.", rows=1, why="no time")
    '1 row is set aside: no time.'
    """
    translated = catalogue(current_language.get()).get(text, text)
    return fill(translated, **values) if values else translated


def fill(template: str, /, **values: object) -> str:
    """Like `str.format`, but the words after a count of 1 take their singular form.

    >>> fill("{trips} trips of {vessels} vessels", trips=11, vessels=1)
    '11 trips of 1 vessel'
    """

    def agree(counted: re.Match[str]) -> str:
        field, words = counted.groups()
        is_one = field.format(**values) == "1"
        return f"{field} {singular_forms()[words]}" if is_one else counted[0]

    return _field_before_a_plural().sub(agree, template).format(**values)


@cache
def singular_forms() -> dict[str, str]:
    page = files("fishgrounds") / "locales" / "singular.toml"
    return tomllib.loads(page.read_text(encoding="utf-8"))


@cache
def _field_before_a_plural() -> re.Pattern[str]:
    longest_first = sorted(singular_forms(), key=len, reverse=True)
    plurals = "|".join(map(re.escape, longest_first))
    return re.compile(rf"(\{{[^{{}}]+\}}) ({plurals})\b")


@cache
def catalogue(language: str) -> dict[str, str]:
    """Every entry of the TOML files in locales/LANGUAGE."""
    folder = files("fishgrounds") / "locales" / language
    entries: dict[str, str] = {}
    if folder.is_dir():
        for page in folder.iterdir():
            entries |= tomllib.loads(page.read_text(encoding="utf-8"))
    return entries
