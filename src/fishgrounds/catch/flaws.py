"""Why a record is set aside. It keeps its row, with the flaw's name, until it has been counted."""

from enum import Enum

import polars as pl

from fishgrounds.notes import Note, Text, detail, warning


class Flaw(Enum):
    """Each value completes the sentence "These rows are set aside: ..."."""

    CONFIDENTIAL = Text("they are all zeros, which means confidential")
    IMPOSSIBLE = Text("they hold an impossible value, such as negative effort")
    REPEATED = Text("they repeat another row of their file")
    UNPLACED = Text("they have no date or position")
    MISSING_MARK = Text("their position is a mark for unknown, such as (0, 0)")
    NOT_A_SQUARE = Text("their area is not a square of 1 or 5 degrees")
    NOT_MONTHLY = Text("they span a quarter or a year, and only monthly rows are read")
    CELL_MISFIT = Text("their cells do not fit whole into cells of the size asked for")
    NO_EFFORT = Text("they have no effort")
    BLANK_CATCH = Text("their catch is blank, which is not zero")
    NO_NUMBER = Text("they give no number of fish")
    NO_WEIGHT = Text("they give no weight")
    NO_SPECIES = Text("they have a catch but name no species")
    OTHER_SPECIES_ONLY = Text("they list other species only. Add a row of 0 for a true zero")

    def where(self, applies: pl.Expr) -> pl.Expr:
        """This flaw where it applies, and null elsewhere. `pl.coalesce` takes a row's first."""
        return pl.when(applies).then(pl.lit(self.name, FLAW))


FLAW = pl.Enum([flaw.name for flaw in Flaw])
IS_USABLE = pl.col("flaw").is_null()
LACKS_MEASURE = {"number": Flaw.NO_NUMBER, "weight": Flaw.NO_WEIGHT}
_MISTAKES = (Flaw.IMPOSSIBLE, Flaw.REPEATED, Flaw.NO_SPECIES)


def with_flaws(rows: pl.DataFrame, *flaws: pl.Expr) -> pl.DataFrame:
    """Mark the rows. One that is already marked keeps its flaw."""
    return rows.with_columns(pl.coalesce("flaw", *flaws))


def flaw_notes(rows: pl.DataFrame) -> list[Note]:
    """How many rows are set aside for each reason."""
    counts = rows["flaw"].drop_nulls().value_counts().sort("flaw")
    notes = []
    for name, count in counts.iter_rows():
        flaw = Flaw[name]
        if flaw in _MISTAKES:
            note = warning("{count:,} rows are set aside: {why}.", count=count, why=flaw.value)
        else:
            note = detail("{count:,} rows are set aside: {why}.", count=count, why=flaw.value)
        notes.append(note)
    return notes
