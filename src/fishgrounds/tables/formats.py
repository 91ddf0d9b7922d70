"""Saying what a file really is, when it is not a table that can be read."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from fishgrounds.errors import InputError

START_BYTES = 512


@dataclass(frozen=True)
class Format:
    name: str
    advice: str
    extensions: str = ""
    """Separated by spaces."""
    start: bytes | None = None
    """A regular expression for its first bytes."""


_AS_CSV = "Export its table as CSV."
_AS_POINTS = "Export its table as CSV, with columns of longitude and latitude."
_UNPACK = "Unpack it and give the folder."
_FORMATS = (
    Format(
        "R data",
        "In R, open it with load() or readRDS(), and save the table with write.csv().",
        ".rdata .rda .rds",
        rb"RD[ABX][23]\n|X\n\0\0\0[\x02\x03]",
    ),
    Format(
        "raw NMEA messages",
        "Decode them into a table of vessel, time, lon and lat. For AIS, pyais does that.",
        ".nmea .nm4",
        rb"(?s).*[!$][A-Z]{2}(VD[MO]|GGA|RMC|GLL),",
    ),
    Format(
        "a web page",
        "If a download failed, get the file again. If Excel opens it, save it there as CSV.",
        ".html .htm",
        rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|table)",
    ),
    Format("a Git LFS pointer", "Run `git lfs pull`.", start=rb"version https://git-lfs"),
    Format("a PDF document", "Ask for the table as CSV or Excel.", ".pdf", rb"%PDF-"),
    Format("a Word document", "Copy its table into a workbook.", ".doc .docx"),
    Format("a shapefile", _AS_POINTS, ".shp .shx", rb"\0\0\x27\x0a"),
    Format("a dBase table", _AS_CSV, ".dbf"),
    Format("a GeoPackage or SQLite database", _AS_POINTS, ".gpkg .sqlite", rb"SQLite format 3"),
    Format("an Access database", _AS_CSV, ".mdb .accdb", rb"\0\x01\0\0Standard (Jet|ACE)"),
    Format("a MATLAB file", _AS_CSV, ".mat", rb"MATLAB \d"),
    Format("a NetCDF or HDF5 file", _AS_CSV, ".nc .nc4 .h5", rb"CDF[\x01\x02\x05]|\x89HDF"),
    Format("a SAS, SPSS or Stata file", _AS_CSV, ".sas7bdat .sav .dta"),
    Format("an Arrow file", "Save it as Parquet.", ".feather .arrow", rb"ARROW1"),
    Format("a Python pickle", "Save its table as Parquet or CSV.", ".pkl .pickle"),
    Format("GPX, KML or other XML", _AS_POINTS, ".gpx .kml .kmz .xml", rb"\s*<(\?xml|gpx|kml)"),
    Format("JSON", _AS_CSV, ".json .geojson .jsonl .ndjson", rb'\s*(\[\s*)?\{\s*"'),
    Format("a tar archive", _UNPACK, ".tar .tgz", rb"(?s).{257}ustar"),
    Format("a 7-Zip or RAR archive", _UNPACK, ".7z .rar", rb"7z\xbc\xaf|Rar!"),
)
_MISNAMED = (
    Format("compressed with gzip", "Add .gz to its name.", start=rb"\x1f\x8b"),
    Format("compressed with Zstandard", "Add .zst to its name.", start=rb"\x28\xb5\x2f\xfd"),
    Format("compressed with bzip2", "Add .bz2 to its name.", start=rb"BZh\d1AY"),
    Format("compressed with xz", "Add .xz to its name.", start=rb"\xfd7zXZ"),
    Format("a workbook", "End its name in .xlsx.", start=rb"(?s)PK\x03\x04.*(Content_Types|xl/)"),
    Format("a zip", "End its name in .zip.", start=rb"PK\x03\x04"),
    Format("a workbook", "End its name in .xls.", start=rb"\xd0\xcf\x11\xe0"),
    Format("a Parquet file", "End its name in .parquet.", start=rb"PAR1"),
    Format("binary data", _AS_CSV, start=rb"(?s).*\0\0\0"),
)


def identify(name: str, start: bytes, *, is_named_as_text: bool) -> Format | None:
    """By a file's extension, or else by its first bytes.

    >>> identify("a.txt", b"!AIVDM,1,1,,A,13aG,0*5C", is_named_as_text=True).name
    'raw NMEA messages'
    """
    extensions = set(PurePosixPath(name.lower()).suffixes[-2:])
    for known in _FORMATS:
        if extensions & set(known.extensions.split()):
            return known
    for known in (*_FORMATS, *_MISNAMED) if is_named_as_text else _FORMATS:
        if known.start and re.match(known.start, start):
            return known
    return None


def damaged(name: str, error: Exception) -> InputError:
    """The message for a file whose bytes could not be unpacked, decoded or split into cells."""
    if isinstance(error, UnicodeError) or "utf-8" in str(error).lower():
        return InputError(f"{name}: is not text in one encoding. Save it as CSV in UTF-8.")
    lines = str(error).strip().splitlines()
    cause = lines[0][:120] if lines else type(error).__name__
    return InputError(
        f"{name}: cannot be read ({cause}). Check that it is whole and its quotes are closed."
    )
