"""From gear names as users write them to our codes and families."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fishgrounds.tracks.gear_table import (
    CODE_OF_1980_NUMBER,
    FAMILY_NAMES,
    FISHING_SHIP_TYPES,
    GEARS,
    NO_GEAR,
    NO_INFORMATION,
    UNKNOWN_GEAR,
    Family,
    Gear,
)

UNNAMED = 0
"""The place of the empty name in every `GearNames`."""

_BY_CODE = {code.lower(): gear for gear in GEARS for code in (*gear.other_codes.split(), gear.code)}
_FAO_NUMBER = re.compile(r"0\d|\d\d?\.([1-9]\d?|\d\.\d)")  # 03, 03.12, or 03.1.2
_WHOLE_NUMBER = re.compile(r"\d+(\.0+)?")
_NEGATION = re.compile(r"^(non|not) (?!fishing)|^非")


@dataclass(frozen=True)
class GearNames:
    """Every gear name in a run, in order. Pings and vessels refer to a name by its place here."""

    names: pl.Series
    """As the user wrote them."""
    gears: tuple[Gear, ...]
    families: NDArray[np.int8]

    @classmethod
    def among(cls, names: pl.Series, numbers_are_ship_types: bool = False) -> Self:
        distinct = pl.concat([pl.Series([""]), names.drop_nulls()]).unique().sort()
        gears = tuple(recognise_gear(name, numbers_are_ship_types) for name in distinct)
        return cls(distinct, gears, np.array([gear.family for gear in gears], np.int8))

    def places(self, names: pl.Series) -> NDArray[np.int32]:
        return names.fill_null("").cast(pl.Enum(self.names)).to_physical().to_numpy().astype("i4")

    def has_code(self, *codes: str) -> NDArray[np.bool_]:
        """For each name, whether it stands for one of those gears."""
        return np.array([gear.code in codes for gear in self.gears])

    def unrecognised(self) -> list[str]:
        """The names that may mean a gear, but none that we know."""
        unknown = self.names.filter(self.families == Family.UNKNOWN)
        return [name for name in unknown if not _says_nothing(name)]


def family_names(families: NDArray[np.integer]) -> pl.Series:
    return pl.Series("family", FAMILY_NAMES).gather(families)


def recognise_gear(name: str, numbers_are_ship_types: bool = False) -> Gear:
    """The gear that a code, a metier, an FAO number or a description stands for.

    A name that fits several families, or none, is unknown.

    >>> [recognise_gear(name).code for name in ("OTB_MCF_>=70_0_0", "03.11", "Central gillnet")]
    ['OTB', 'TBB', 'GNS']
    >>> print(recognise_gear("Australian longline").family, recognise_gear("GPS").family)
    longline unknown
    """
    name = name.strip()
    if _FAO_NUMBER.fullmatch(name):
        return _by_fao_number(name)
    if _WHOLE_NUMBER.fullmatch(name):
        # National logbooks number their gears too, each in its own way.
        cannot_fish = numbers_are_ship_types and int(float(name)) not in FISHING_SHIP_TYPES
        return NO_GEAR if cannot_fish else UNKNOWN_GEAR
    words = _words_of(name)
    if re.fullmatch(NO_INFORMATION, words) or _NEGATION.search(words):
        return UNKNOWN_GEAR
    first_word = words.partition(" ")[0]
    is_metier = "_" in name and first_word in _BY_CODE
    if is_metier or words in _BY_CODE:
        return _BY_CODE[first_word]
    return _by_description(words)


def _by_fao_number(number: str) -> Gear:
    """The most particular gear that has the number: 03.19 falls back on 03.1, and then on 03."""
    group, _, subgroups = number.partition(".")
    group = group.zfill(2)  # a spreadsheet drops the leading zero
    if code := CODE_OF_1980_NUMBER.get(f"{group}.{subgroups}"):
        return _BY_CODE[code.lower()]
    digits = subgroups.replace(".", "")
    codes = (f"{group}.{digits}", f"{group}.{digits[:1]}", group)
    return next((_BY_CODE[code] for code in codes if code in _BY_CODE), UNKNOWN_GEAR)


def _by_description(words: str) -> Gear:
    codes = [_BY_CODE[word] for word in words.split() if len(word) == 3 and word in _BY_CODE]
    described = [gear for gear in GEARS if _describes(words, gear)]
    certain = codes + [gear for gear in described if not gear.is_vague]
    fitting = certain or described
    families = {gear.family for gear in fitting}
    return fitting[0] if len(families) == 1 else UNKNOWN_GEAR


def _describes(words: str, gear: Gear) -> bool:
    if gear.words and re.search(rf"\b({gear.words})\b", words):
        return True
    return bool(gear.chinese and re.search(gear.chinese, words))


def _words_of(name: str) -> str:
    """The letters of a name, in lower case and without accents, with one space between words."""
    decomposed = unicodedata.normalize("NFKD", name).casefold()
    plain = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W\d_]+", plain))


def _says_nothing(name: str) -> bool:
    if _WHOLE_NUMBER.fullmatch(name.strip()):
        return int(float(name)) in FISHING_SHIP_TYPES
    return bool(re.fullmatch(NO_INFORMATION, _words_of(name)))
