"""The gears.csv of `activity gears` as a vessel file: a named gear stands, and doubt is kept."""

import polars as pl

from fishgrounds.notes import Note, warning
from fishgrounds.tables import Column, Table, header_key, retype
from fishgrounds.tracks.gear_table import Family

CONFIDENT = 0.8
"""The probability from which a guess is used."""
IS_TRUSTED = (pl.col("probability") >= CONFIDENT) & pl.col("unfamiliar").ne_missing(True)

_IS_GUESS = "gear_is_guess"
_UNKNOWN = str(Family.UNKNOWN)
_LISTED_GEAR = header_key("listed_gear")
_TYPED = (Column("probability", "number"), Column("unfamiliar", "flag"))
_OPTIONAL = pl.Schema({"unfamiliar": pl.Boolean, _LISTED_GEAR: pl.String})


def holds_guesses(table: Table) -> bool:
    return {"named", "gear", "probability"} <= set(table.rows.columns)


def settle_gears(table: Table) -> pl.DataFrame:
    """The rows, with `gear` set to the gear that each vessel is to be judged by."""
    typed = retype(table, *(column for column in _TYPED if column.name in table.rows))
    rows = pl.concat([_OPTIONAL.to_frame(), typed.rows], how="diagonal")
    is_probability = rows["probability"].fill_null(0).is_between(0, 1)
    table.require(is_probability, "the probability is not 0 to 1")
    # The gear as first written is finer than its family: a beam trawl is no otter trawl.
    family = pl.when(pl.col("named").str.to_lowercase() != _UNKNOWN).then("named")
    named = pl.coalesce(_LISTED_GEAR, family)
    guessed = pl.when(IS_TRUSTED).then("gear")
    is_guess = named.is_null() & guessed.is_not_null()
    return rows.with_columns(is_guess.alias(_IS_GUESS), gear=pl.coalesce(named, guessed))


def without_guesses(register: pl.DataFrame) -> pl.DataFrame:
    if _IS_GUESS not in register:
        return register
    return register.with_columns(gear=pl.when(~pl.col(_IS_GUESS)).then("gear"))


def is_guessed(register: pl.DataFrame) -> pl.Series:
    """For each vessel, whether its gear in the register is a guess."""
    guesses = register.get_column(_IS_GUESS, default=None)
    return (
        pl.repeat(False, len(register), eager=True) if guesses is None else guesses.fill_null(False)
    )


def notes_on_guesses(register: pl.DataFrame) -> list[Note]:
    if _IS_GUESS not in register:
        return []
    is_guess = register[_IS_GUESS].drop_nulls()
    if not is_guess.any():
        return []
    return [
        warning(
            "In the vessel file, the gear of {guessed:,} of {vessels:,} vessels is a guess from "
            "their tracks, with a probability of at least {confident:.0%}. Weaker guesses count "
            "as unknown gear.",
            guessed=is_guess.sum(),
            vessels=len(is_guess),
            confident=CONFIDENT,
        )
    ]
