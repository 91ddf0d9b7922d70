"""What both tables of the data call say of metiers and vessels."""

import polars as pl

from fishgrounds.effort.disclosure import LEAST_VESSELS
from fishgrounds.effort.ices.benthis import benthis_class, with_width
from fishgrounds.tracks.gear_table import Family
from fishgrounds.tracks.gears import recognise_gear

ICES_FOLDER = "ices"
CLASS_COLUMNS = ("MetierL4", "MetierL5", "MetierL6", "VesselLengthRange")

_LENGTH_CLASS_FROM_M = {
    0: "VL0006",
    6: "VL0608",
    8: "VL0810",
    10: "VL1012",
    12: "VL1215",
    15: "VL1518",
    18: "VL1824",
    24: "VL2440",
    40: "VL40XX",
}
_LEAST_ID_DIGITS = 3
_VAGUE_CODES = ("TX", "SX", "SV")


def with_classes(rows: pl.DataFrame) -> pl.DataFrame:
    """Add CLASS_COLUMNS to entries or spells. Without a metier, level 4 is the gear's code."""
    codes = {name: _gear_code(name) for name in rows["gear"].drop_nulls().unique()}
    metier = without_commas(pl.col("metier"))
    gear_code = pl.col("gear").replace_strict(codes, default=None, return_dtype=pl.String)
    return rows.with_columns(
        MetierL4=pl.coalesce(metier.str.extract("^([^_]+)_").str.to_uppercase(), gear_code),
        MetierL5=metier.str.extract("^[^_]+_([^_]+)").str.to_uppercase(),
        MetierL6=metier,
        VesselLengthRange=length_class(pl.col("length_m")),
    )


def with_seabed_contact(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the `benthis` class, the columns of `with_width`, and `may_touch_seabed`.

    The last is true for a gear that has no class because it is too vaguely named.
    """
    rows = with_classes(rows)
    gears = {name: recognise_gear(name) for name in rows["MetierL4"].drop_nulls().unique()}
    codes = {name: gear.code for name, gear in gears.items()}
    known = [
        name
        for name, gear in gears.items()
        if gear.family != Family.UNKNOWN and gear.code not in _VAGUE_CODES
    ]
    written = pl.col("MetierL4")
    usual_code = written.replace_strict(codes, default=None, return_dtype=pl.String)
    # Other codes for the same gear, such as PUL for a beam trawl with pulses, take its class.
    is_by_hand = written == "DRH"
    benthis = pl.coalesce(
        benthis_class(written, pl.col("MetierL5")),
        pl.when(~is_by_hand).then(benthis_class(usual_code, pl.col("MetierL5"))),
    )
    is_known = written.is_in(known).fill_null(False)
    return with_width(rows.with_columns(benthis=benthis, may_touch_seabed=~is_known))


def length_class(length_m: pl.Expr) -> pl.Expr:
    """A class includes its lower bound.

    >>> pl.select(length_class(pl.lit(24.0))).item()
    'VL2440'
    """
    longest_first = reversed(_LENGTH_CLASS_FROM_M.items())
    return pl.coalesce(
        pl.when(length_m >= least).then(pl.lit(name)) for least, name in longest_first
    )


def anonymous_ids(entries: pl.DataFrame, country: str) -> pl.DataFrame:
    """`vessel, AnonymizedVesselID`. Entries without a vessel share one id.

    Vessels are numbered by their first departure, which a public register does not reveal.
    """
    vessels = entries.group_by("vessel").agg(pl.min("departure")).sort("departure", "vessel")
    digits = max(len(str(len(vessels))), _LEAST_ID_DIGITS)
    serial = pl.int_range(1, pl.len() + 1).cast(pl.String).str.zfill(digits)
    return vessels.select("vessel", AnonymizedVesselID=country + serial)


def vessels_in_row() -> list[pl.Expr]:
    """Aggregations of `AnonymizedVesselID`: a row with few vessels must name them."""
    ids = pl.col("AnonymizedVesselID")
    is_few = ids.n_unique() < LEAST_VESSELS
    # Where there are at most two, they are the least and the greatest.
    both = pl.when(ids.min() == ids.max()).then(ids.min()).otherwise(ids.min() + ";" + ids.max())
    return [
        ids.n_unique().cast(pl.Int64).alias("NoDistinctVessels"),
        pl.when(is_few).then(both).otherwise(pl.lit("not_required")).alias("AnonymizedVesselID"),
    ]


def known_sum(name: str) -> pl.Expr:
    """The sum of the values that are known, which is empty if none is."""
    return pl.when(pl.col(name).count() > 0).then(pl.sum(name))


def without_commas(text: pl.Expr) -> pl.Expr:
    """The call's files have no quotes, so their text can hold nothing that needs them."""
    return text.str.replace_all(r'\s*[,"\r\n]+\s*', " ").str.strip_chars().replace("", None)


def _gear_code(name: str) -> str | None:
    """As written if it is a code, and else FAO's code for the description."""
    if name.isascii() and name.isalpha() and len(name) <= 3:
        return name.upper()
    gear = recognise_gear(name)
    return gear.code if gear.code.isupper() and gear.family != Family.UNKNOWN else None
