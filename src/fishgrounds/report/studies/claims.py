"""A paper's claims, each set against what this run found."""

from fishgrounds.language import _

Claim = tuple[str, str, str, str]


def claim(text: str, published: str, ours: str, holds: bool) -> Claim:
    return text, published, ours, _("holds") if holds else _("does not hold")
