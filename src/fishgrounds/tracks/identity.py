"""Which ids are one vessel, and which are no vessel at all."""

import polars as pl

# The maritime identities of Recommendation ITU-R M.585 that no ship has: coast stations (00),
# aircraft (111), craft that belong to a parent ship (98), aids to navigation (99) and distress
# beacons (97). All but the last go on with a country, from 2xx to 7xx, so disguised ids such as
# 999000001 stay.
_BEACON_MMSI = r"^((00|98|99)[2-7]\d{6}|111[2-7]\d{5}|97[024]\d{6})$"
_BEACON_CLASS = r"(?i)aton|aid.{0,3}to.nav|base.?station|airborne|\bsart?\b|rescue|overboard|pirb"
MMSI_HEADERS = ("mmsi", "ssvid")


def spelling_keys(ids: pl.Series) -> pl.Series:
    """Equal for ids that differ only in letter case, width, spaces or punctuation.

    >>> spelling_keys(pl.Series(["Lu Yu 7", "LU-YU７", "1-23", "12-3", "007"])).to_list()
    ['luyu7', 'luyu7', '1 23', '12 3', '007']
    """
    words = ids.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[\s_.·-]+", " ")
    # A break between two digits means something, and so does a minus sign before a number.
    joined = words.str.replace_all(r"(\D) ", "${1}").str.replace_all(r" (\D|$)", "${1}")
    return joined.set(joined == "", None).fill_null(ids)


def respell(ids: pl.Series, tracked: pl.Series) -> pl.Series:
    """Another table's ids, spelt as in the positions, or else one way for each vessel."""
    distinct = ids.drop_nulls().unique().sort()
    known = pl.concat([tracked, distinct])
    spellings = pl.DataFrame({"id": known, "key": spelling_keys(known)})
    chosen = spellings.select(pl.first("id").over("key")).to_series().tail(len(distinct))
    return ids if chosen.equals(distinct) else ids.replace_strict(distinct, chosen, default=None)


def is_beacon_mmsi(ids: pl.Series) -> pl.Series:
    """Whether an id, if it is an MMSI, belongs to something other than a ship.

    >>> is_beacon_mmsi(pl.Series(["412000001", "994120001", "999000001"])).to_list()
    [False, True, False]
    """
    return _matches(ids, _BEACON_MMSI)


def is_beacon_class(classes: pl.Series) -> pl.Series:
    """Whether a class of AIS station, such as `AtoN`, is other than a ship's."""
    return _matches(classes, _BEACON_CLASS)


def _matches(texts: pl.Series, pattern: str) -> pl.Series:
    """A long column has few distinct values, and only those are searched."""
    distinct = texts.unique()
    matching = distinct.filter(distinct.str.contains(pattern))
    return texts.is_in(matching.implode()).fill_null(False)
