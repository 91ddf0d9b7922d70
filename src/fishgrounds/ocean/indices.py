"""NOAA's text files of El Niño indices: one value a month for the whole ocean."""

import re
from dataclasses import dataclass

import numpy as np

from fishgrounds.errors import InputError

SEASONS = ("DJF", "JFM", "FMA", "MAM", "AMJ", "MJJ", "JJA", "JAS", "ASO", "SON", "OND", "NDJ")
DELAYS = {"nino34": 0, "oni": 1}
"""Months until a value is known. The ONI is a centred three-month mean, so it waits for the month after."""

LARGEST_ANOMALY = 6.0
MISSING_BELOW = -9.0


@dataclass(frozen=True, eq=False)
class Index:
    source: str
    name: str
    values: dict[int, float]
    """By month, counted from January 1970."""


def parse_index(text: str, source: str, file_name: str) -> Index | None:
    """Read the Climate Prediction Center's two layouts and the Physical Sciences Laboratory's; None for other text."""
    lines = [
        (number, line.upper().split())
        for number, line in enumerate(text.splitlines(), start=1)
        if line.strip()
    ]
    if not lines:
        return None
    (_, header), *rows = lines
    if header[:2] == ["YR", "MON"] and "NINO3.4" in header[:-1]:
        name, width, column = "nino34", len(header), header.index("NINO3.4") + 1
    elif header == ["SEAS", "YR", "TOTAL", "ANOM"]:
        name, width, column = "oni", 4, 3
    elif len(header) == 2 and all(re.fullmatch(r"\d{4}", year) for year in header):
        years = int(header[1]) - int(header[0]) + 1
        rows, footer = rows[:years], " ".join(word for _, words in rows[years:] for word in words)
        if not footer:
            raise InputError(
                f"{source}: the file ends before the notes that follow {header[1]}. Download it again."
            )
        name, width, column = _named(f"{footer} {file_name.upper()}", source), 13, None
    else:
        return None

    values: dict[int, float] = {}
    for number, words in rows:
        try:
            if len(words) != width:
                raise ValueError(f"{len(words)} entries instead of {width}")
            values |= _row(words, column)
        except ValueError as error:
            raise InputError(
                f"{source}, line {number}: {error}. Download the file again."
            ) from error
    values = {month: value for month, value in values.items() if value > MISSING_BELOW}
    if not values or np.abs(list(values.values())).max() > LARGEST_ANOMALY:
        raise InputError(
            f"{source}: it holds no temperature anomalies. Use NOAA's nina34.anom.data."
        )
    return Index(source, name, values)


def _row(words: list[str], column: int | None) -> dict[int, float]:
    if column is None:
        return {
            (int(words[0]) - 1970) * 12 + month: float(word) for month, word in enumerate(words[1:])
        }
    year, month = (
        (words[1], SEASONS.index(words[0]))
        if words[0] in SEASONS
        else (words[0], int(words[1]) - 1)
    )
    return {(int(year) - 1970) * 12 + month: float(words[column])}


def _named(description: str, source: str) -> str:
    """The Laboratory keeps dozens of indices in one layout, and only the notes or the file name tell them apart."""
    if re.search(r"\bONI\b", description):
        return "oni"
    if re.search(r"NIN[OA]\D{0,8}3\.?4", description):
        return "nino34"
    raise InputError(
        f"{source}: neither its notes nor its name say that this index is Niño 3.4 or the ONI. Leave it out."
    )
