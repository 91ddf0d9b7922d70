"""Lines that come in two of a user's files, as when each export holds the whole year so far.

Two vessels' files may also share a date and a cell, and then both count. So a line counts as
repeated only if it names its vessel, or if the two files agree on most of what they share. Files
that give other figures for nearly the same dates and positions could be either, and are refused.
"""

from collections.abc import Sequence

import polars as pl

from fishgrounds.catch.overlap import overlap_notes
from fishgrounds.catch.plain.entries import IS_PLACED, SET_LABELS
from fishgrounds.catch.records import CatchFile
from fishgrounds.catch.units import in_base_unit, quantity_of
from fishgrounds.errors import InputError
from fishgrounds.notes import Note

_LEAST_AGREEING_SHARE = 0.5
_DOUBTED_SHARE = 0.8
_LEAST_DOUBTED_LINES = 5
_DIGITS_COMPARED = 6


def without_repeats(
    entries: pl.DataFrame, files: Sequence[CatchFile]
) -> tuple[pl.DataFrame, list[Note]]:
    """Keep each repeated line only in the newest file, which is the one that runs latest."""
    if entries["file"].n_unique() == 1:
        return entries, []
    lines = _identify(entries)
    is_shared = pl.col("rank").min().over("identity") < pl.col("rank").max().over("identity")
    shared = lines.filter(IS_PLACED).filter(is_shared)
    if shared.is_empty():
        return entries, []

    newest_file = pl.col("file").get(pl.col("rank").arg_max())
    shared = shared.with_columns(
        newest=newest_file.over("identity"), newest_alike=newest_file.over("content")
    )
    is_older = pl.col("file") != pl.col("newest")
    repeats = [shared.filter(is_older, "names_vessel").select("index", "file", "newest")]
    repeats += _repeats_by_agreement(shared)
    repeated = pl.concat(repeats).unique("index", keep="first")
    further = shared.filter(is_older).join(repeated, on="index", how="anti")
    _refuse_revisions(further, entries, files)

    notes = overlap_notes(repeated.rename({"newest": "other"}), files)
    is_repeated = pl.int_range(pl.len()).is_in(repeated["index"].implode())
    return entries.filter(~is_repeated), notes


def _identify(entries: pl.DataFrame) -> pl.DataFrame:
    """For each line: what it is about, what it says of that, and how new its file is."""
    by_file = entries.group_by("file").agg(pl.max("time"), pl.len()).sort("time", "len", "file")
    rank = pl.col("file").replace_strict(by_file["file"], range(len(by_file)))
    labels = [name for name in (*SET_LABELS, "part") if _is_in_every_file(entries, name)]
    names_vessel = pl.col("vessel").is_not_null() if "vessel" in labels else pl.lit(False)
    # A later export may have corrected the position of a numbered set.
    names_set = names_vessel & pl.col("set").is_not_null() if "set" in labels else pl.lit(False)
    position = pl.when(~names_set).then(pl.struct(pl.col("lon", "lat").round(4) % 360).hash())
    identity = pl.struct("time", "species", *labels, position.alias("position")).hash()
    effort = in_base_unit(pl.col("effort"), entries["effort_unit"])
    amounts = [amount.round_sig_figs(_DIGITS_COMPARED) for amount in (pl.col("catch"), effort)]
    return entries.select(
        "file",
        "time",
        "lon",
        "lat",
        index=pl.int_range(pl.len()),
        rank=rank,
        identity=identity,
        content=pl.struct(identity.alias("identity"), *amounts).hash(),
        has_catch=pl.col("catch") > 0,
        names_vessel=names_vessel,
    )


def _is_in_every_file(entries: pl.DataFrame, column: str) -> bool:
    if column not in entries.columns:
        return False
    return entries.group_by("file").agg(pl.col(column).is_not_null().any())[column].all()


def _repeats_by_agreement(shared: pl.DataFrame) -> list[pl.DataFrame]:
    """Of two files that mostly agree, the older one's share of the lines, revised or not."""
    agreeing = shared.filter(pl.col("file") != pl.col("newest_alike"))
    # Empty sets of equal effort agree by chance.
    pairs = agreeing.filter("has_catch").select("file", "newest_alike").unique()
    by_file = shared.partition_by("file", as_dict=True)
    repeats = []
    for older, newer in pairs.sort(pl.all()).iter_rows():
        older_lines = by_file[older,]
        newer_lines = by_file[newer,]
        is_shared = older_lines["identity"].is_in(newer_lines["identity"].implode())
        agrees = older_lines["content"].is_in(newer_lines["content"].implode())
        if int(agrees.sum()) >= _LEAST_AGREEING_SHARE * int(is_shared.sum()):
            newest = pl.lit(newer, pl.Int32)
            repeats.append(older_lines.filter(is_shared).select("index", "file", newest=newest))
    return repeats


def _refuse_revisions(
    further: pl.DataFrame, entries: pl.DataFrame, files: Sequence[CatchFile]
) -> None:
    """A release in which every figure was revised cannot be told from another fleet's table."""
    lines = entries.select("file", "time", "effort_unit").partition_by("file", as_dict=True)
    counts = further.group_by("file", "newest").len().sort("file", "newest")
    for older, newer, shared_count in counts.iter_rows():
        older_efforts = set(map(quantity_of, lines[older,]["effort_unit"].unique()))
        newer_efforts = set(map(quantity_of, lines[newer,]["effort_unit"].unique()))
        if older_efforts.isdisjoint(newer_efforts):  # as hooks and days, which are never added
            continue
        compared = lines[older,]["time"]
        if shared_count >= _LEAST_DOUBTED_LINES:  # a later release may drop the first years
            compared = compared.filter(compared >= lines[newer,]["time"].min())
        if shared_count >= _DOUBTED_SHARE * len(compared):
            raise InputError(
                f"{files[older].name} and {files[newer].name} give different figures for the same "
                "dates and positions. If they are two releases of one table, give only the newer. "
                "If they are different fishing, add a column `fleet` or `vessel` to all the files, "
                "with a different name in each."
            )
