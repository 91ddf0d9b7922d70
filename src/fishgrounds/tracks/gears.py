"""What a gear's name says about whether it is a trawl."""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fishgrounds.tables import header_key

GEAR_KINDS = UNNAMED, TRAWL, OTHER = range(3)

# Words in several languages, and FAO's codes.
_TRAWL = re.compile(
    r"trawl|拖网|拖網|[单双桁底对虾]拖|拖虾|arrast|chalut|tral|strascico|^(ot[bmtp]?|pt[bm]?|tb[bns]?|tms?|tx|tsp)(cru|def|spf|mol|cep|dws|mcd|mpd|\d|$)"
)
# AIS says only that a ship fishes: type 30, or 1001 and 1002 in older MarineCadastre files.
_UNNAMED = re.compile(
    r"|0+|300?|100[12]0?|fishing(vessel|boat)?|unknown|undefined|na|nk|none|null|未知|渔船|捕捞船?"
)


def gear_kinds(names: pl.Series) -> NDArray[np.int8]:
    keys = [header_key(name.replace("(", " ").replace("（", " ")) for name in names.fill_null("")]
    return np.array(
        [
            UNNAMED
            if _UNNAMED.fullmatch(key)
            else TRAWL
            if _TRAWL.search(key) and not key.startswith(("非", "non"))
            else OTHER
            for key in keys
        ],
        np.int8,
    )
