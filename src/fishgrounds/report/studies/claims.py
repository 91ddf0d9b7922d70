"""A paper's claims, each set against what this run found."""

from collections.abc import Iterable
from typing import NamedTuple

from fishgrounds.language import _


class Claim(NamedTuple):
    """A row of the report's table of claims."""

    text: str
    published: str
    found: str
    verdict: str


def claim(text: str, published: str, found: str, signs: Iterable[int]) -> Claim:
    """`signs` come from `clear_sign`, with 1 for the claim. They must agree to give a verdict."""
    verdicts = {frozenset({1}): _("holds"), frozenset({-1}): _("does not hold")}
    verdict = verdicts.get(frozenset(signs), _("no clear difference"))
    return Claim(text, published, found, verdict)
