"""A paper's claims, each set against what this run found."""

from typing import NamedTuple

from fishgrounds.language import _


class Claim(NamedTuple):
    """A row of the report's table of claims."""

    text: str
    published: str
    found: str
    verdict: str


def claim(text: str, published: str, found: str, holds: bool) -> Claim:
    return Claim(text, published, found, _("holds") if holds else _("does not hold"))
