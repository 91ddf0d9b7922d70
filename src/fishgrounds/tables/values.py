"""Numbers, coordinates, yes-or-no flags and ids, as people type them. What cannot be read becomes null."""

from collections.abc import Iterable

import polars as pl

_BLANKS = ["", "na", "n/a", "nan", "null", "none", "-", "--", "#n/a", "\\n", "nat", "无", "未知"]
_WORDS = dict.fromkeys(["true", "t", "yes", "y", "fishing", "是"], "1")
_WORDS |= dict.fromkeys(["false", "f", "no", "n", "not fishing", "否"], "0")

_GROUPED = r"^[-+]?[1-9]\d{{0,2}}(?:{mark}\d{{3}})+$"
_ANGLE = (
    r"^(?<before>[NSEW]|[东西]经|[南北]纬)?\s*(?<sign>[-+])?(?<degrees>\d{1,3}(?:\.\d+)?)"
    r"(?:(?:\s*[°O度D:-]\s*|\s+)(?<minutes>[0-5]?\d(?:\.\d+)?)(?:(?:\s*['′’分M:-]\s*|\s+)(?<seconds>[0-5]?\d(?:\.\d+)?))?)?"
    r"""[\s°O度'′’"”分秒]*(?<after>[NSEW])?$"""
)


class UnclearValueError(ValueError):
    """A value has two readings. The reader adds the file and line."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


def tidy(text: pl.Series) -> pl.Series:
    """Plain-width text without padding, and null for the usual marks of an empty cell."""
    text = (
        text.cast(pl.String)
        .str.normalize("NFKC")
        .str.strip_chars()
        .str.replace("−", "-", literal=True)
    )
    return text.set(text.str.to_lowercase().is_in(_BLANKS).fill_null(False), None)


def find_decimal_mark(numbers: Iterable[pl.Series], angles: Iterable[pl.Series]) -> str | None:
    """The mark that a table's own values show to be its decimal one, if they show just one."""
    texts = [(tidy(cells.head(5000)), False) for cells in numbers]
    texts += [(tidy(cells.head(5000)), True) for cells in angles]
    marks = {
        mark
        for mark in ".,"
        for text, is_angle in texts
        if (text.str.contains(rf"\d[{mark}]\d+\D*$") & (is_angle | ~_is_grouped(text, mark))).any()
    }
    return marks.pop() if len(marks) == 1 else None


def parse_numbers(text: pl.Series, decimal_mark: str | None, separator: str) -> pl.Series:
    text = tidy(text).str.replace_all(r"(\d)[ '’](\d{3})", "${1}${2}")
    if decimal_mark is None:
        # 1,234 in a file that commas separate was grouped; 1.234 is plain unless semicolons hint otherwise.
        doubtful = [
            mark for mark, applies in ((",", separator != ","), (".", separator == ";")) if applies
        ]
        for mark in doubtful:
            unclear = text.str.contains(rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$").arg_true()
            if len(unclear):
                cause = (
                    f"in {text[unclear[0]]!r}, the mark could be a decimal or a thousands separator"
                )
                raise UnclearValueError(
                    unclear[0], f"{cause}. Save the file without thousands separators"
                )
    cell = pl.first()
    grouped = pl.any_horizontal(
        cell.str.contains(_GROUPED.format(mark=f"[{mark}]"))
        & (pl.lit(mark != (decimal_mark or ".")) | (cell.str.count_matches(mark, literal=True) > 1))
        for mark in ".,"
    )
    plain = (
        pl.when(grouped)
        .then(cell.str.replace_all("[.,]", ""))
        .when(cell.str.contains(r"^[-+]?\d{1,3}(,\d{3})+\.\d+$"))
        .then(cell.str.replace_all(",", "", literal=True))
        .when(cell.str.contains(r"^[-+]?\d{1,3}(\.\d{3})+,\d+$"))
        .then(cell.str.replace_all(".", "", literal=True))
        .otherwise(cell)
    )
    return (
        text.to_frame()
        .select(plain.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False))
        .to_series()
    )


def parse_angles(text: pl.Series, hemispheres: str) -> pl.Series:
    """Decimal degrees, or degrees with minutes and seconds. `hemispheres` is "EW" or "NS"."""
    text = text.str.replace(",", ".", literal=True)
    degrees = text.cast(pl.Float64, strict=False)
    spelled = (degrees.is_null() & text.is_not_null()).arg_true()
    if spelled.is_empty():
        return degrees
    parts = tidy(text.gather(spelled)).str.to_uppercase().str.extract_groups(_ANGLE).struct.unnest()
    side = pl.coalesce("before", "after").replace(
        {"东经": "E", "西经": "W", "北纬": "N", "南纬": "S"}
    )
    whole, minutes, seconds = (
        pl.col(name).cast(pl.Float64) for name in ("degrees", "minutes", "seconds")
    )
    size = whole + minutes.fill_null(0) / 60 + seconds.fill_null(0) / 3600
    signed = (
        pl.when(side.eq_missing(hemispheres[1]) | pl.col("sign").eq_missing("-"))
        .then(-size)
        .otherwise(size)
    )
    fits = side.is_null() | side.is_in(list(hemispheres))
    return degrees.scatter(spelled, parts.select(pl.when(fits).then(signed)).to_series())


def parse_flags(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """True, false or null, and which cells were none of these. A share of votes counts as true above one half."""
    distinct = cells.unique().drop_nulls()
    text = tidy(distinct).str.to_lowercase().replace(_WORDS)
    share = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    is_open = text.is_null() | share.is_in(
        [-1.0, 0.5]
    )  # -1 is Global Fishing Watch's mark for unlabelled
    decided = (share.is_between(0, 1) & ~is_open).fill_null(False)
    flags = cells.replace_strict(
        distinct.filter(decided), share.filter(decided) > 0.5, default=None, return_dtype=pl.Boolean
    )
    return flags, cells.is_in(
        distinct.filter(~decided & ~is_open.fill_null(False)).implode()
    ).fill_null(False)


def parse_ids(cells: pl.Series) -> pl.Series:
    """Ids stay text, so 007 is not 7. Only what software adds is taken off: padding, `.0` and a formula guard."""
    distinct = cells.unique(maintain_order=True).drop_nulls()
    text = distinct.cast(pl.String).str.strip_chars("\0").str.strip_chars().str.normalize("NFC")
    mangled = text.str.contains(r"^\d[.,]\d+[eE]\+\d+$").arg_true()
    if len(mangled):
        cause = (
            f"the id {text[mangled[0]]!r} was rounded by a spreadsheet, which merges different ids"
        )
        raise UnclearValueError(
            cells.index_of(distinct[mangled[0]]) or 0, f"{cause}. Export the column as text"
        )
    text = text.str.replace(r"^(\d+)\.0$", "${1}").str.replace(r"^'([=+\-@])", "${1}")
    text = text.set(text.is_in(["", "NaN", "NA", "NULL", "null", "#N/A"]), None)
    if cells.dtype == pl.String and text.equals(distinct):
        return cells
    return cells.replace_strict(distinct, text, default=None, return_dtype=pl.String)


def _is_grouped(text: pl.Series, mark: str) -> pl.Series:
    return text.str.contains(_GROUPED.format(mark=f"[{mark}]"))
