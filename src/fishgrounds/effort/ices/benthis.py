"""The Benthis model of gear width, and the area of seabed that a gear sweeps.

The parameters are those of Eigaard and others (2016), ICES Journal of Marine Science 73,
supplement 1, as printed in 2023 in the README of ICES's R package sfdSAR.
"""

import math
from typing import Literal, NamedTuple

import polars as pl

from fishgrounds.geo.sphere import KM_PER_NAUTICAL_MILE


class Benthis(NamedTuple):
    """Width in metres is a x + b if linear, and else a x^b, where x is kW or length in metres."""

    benthis: str
    form: Literal["linear", "power"]
    x: Literal["power_kw", "length_m"]
    a: float
    b: float
    default_km: float
    usual_knots: float | None
    subsurface_percent: float


CLASSES = (
    Benthis("OT_SPF", "linear", "length_m", 0.9652, 68.3890, 0.1015789, 2.9, 2.8),
    Benthis("OT_DMF", "power", "power_kw", 9.6054, 0.4337, 0.1054698, 3.064286, 7.8),
    Benthis("OT_MIX_DMF_BEN", "linear", "length_m", 3.2141, 77.9812, 0.1563055, 2.911111, 8.6),
    Benthis("OT_MIX", "power", "power_kw", 10.6608, 0.2921, 0.0613659, 2.788636, 14.7),
    Benthis("OT_MIX_DMF_PEL", "power", "length_m", 6.6371, 0.7706, 0.0762053, 3.410385, 22.0),
    Benthis("OT_MIX_CRU_DMF", "linear", "length_m", 3.9273, 35.8254, 0.1139591, 2.629, 22.9),
    Benthis("OT_MIX_CRU", "power", "power_kw", 37.5272, 0.1490, 0.1051172, 3.008889, 29.2),
    Benthis("OT_CRU", "power", "power_kw", 5.1039, 0.4690, 0.0789228, 2.47963, 32.1),
    Benthis("TBB_CRU", "power", "power_kw", 1.4812, 0.4578, 0.0171507, 2.975, 52.2),
    Benthis("TBB_DMF", "power", "power_kw", 0.6601, 0.5078, 0.0202760, 5.230851, 100.0),
    Benthis("TBB_MOL", "power", "length_m", 0.9530, 0.7094, 0.0049306, 2.428571, 100.0),
    Benthis("DRB_MOL", "power", "length_m", 0.3142, 1.2454, 0.0169653, 2.5, 100.0),
    Benthis("SDN_DMF", "power", "power_kw", 1948.8347, 0.2363, 6.5366439, None, 0.0),
    Benthis("SSC_DMF", "power", "length_m", 4461.2700, 0.1176, 6.4542120, None, 5.0),
)
DANISH_SEINE = "SDN_DMF"
SCOTTISH_SEINE = "SSC_DMF"

_OTTER_TRAWLS = ("OTB", "OTT", "PTB")
_OTTER_TRAWL_BY_TARGET = {
    "CEP": "OT_MIX",
    "CRU": "OT_CRU",
    "DEF": "OT_DMF",
    "DWS": "OT_MIX_DMF_BEN",
    "FWS": "OT_DMF",
    "MCD": "OT_MIX_CRU_DMF",
    "MCF": "OT_MIX_DMF_BEN",
    "MDD": "OT_MIX_DMF_BEN",
    "MOL": "OT_MIX",
    "MPD": "OT_MIX_DMF_PEL",
    "SPF": "OT_SPF",
}
_BY_METIER = {
    **{
        f"{gear}_{target}": benthis
        for gear in _OTTER_TRAWLS
        for target, benthis in _OTTER_TRAWL_BY_TARGET.items()
    },
    "TBB_CRU": "TBB_CRU",
    "TBB_MOL": "TBB_MOL",
}
_BY_GEAR = {
    **dict.fromkeys(_OTTER_TRAWLS, "OT_MIX"),
    "TBB": "TBB_DMF",
    "DRB": "DRB_MOL",
    "HMD": "DRB_MOL",
    "SDN": DANISH_SEINE,
    "SPR": DANISH_SEINE,
    "SSC": SCOTTISH_SEINE,
}

_DANISH_HAUL_HOURS = 2.591234
_SCOTTISH_HAUL_HOURS = 1.9125
_SCOTTISH_SPLITTING = 1.5  # the vessel moves ahead while hauling, and so sweeps more than a circle


def benthis_class(gear: pl.Expr, target: pl.Expr) -> pl.Expr:
    """Null for a gear that does not drag over the seabed. Any other target takes the gear's usual.

    >>> pl.select(benthis_class(pl.lit("OTB"), pl.lit("CRU"))).item()
    'OT_CRU'
    """
    by_metier = (gear + "_" + target).replace_strict(_BY_METIER, default=None)
    return pl.coalesce(by_metier, gear.replace_strict(_BY_GEAR, default=None))


def with_width(rows: pl.DataFrame) -> pl.DataFrame:
    """Add `width_km, usual_knots, subsurface_share` to rows with a `benthis` class.

    The width is the rows' own `gear_width_km`, or else the model's, or else the class's default.
    """
    classes = pl.DataFrame(CLASSES, Benthis._fields, orient="row")
    joined = rows.join(classes, on="benthis", how="left", maintain_order="left")
    x = pl.when(pl.col("x") == "power_kw").then("power_kw").otherwise("length_m")
    a = pl.col("a")
    b = pl.col("b")
    modelled_m = pl.when(pl.col("form") == "linear").then(a * x + b).otherwise(a * x**b)
    return joined.select(
        *rows.columns,
        "usual_knots",
        width_km=pl.coalesce("gear_width_km", modelled_m / 1000, "default_km"),
        subsurface_share=pl.col("subsurface_percent") / 100,
    )


def swept_km2(benthis: pl.Expr, hours: pl.Expr, width_km: pl.Expr, knots: pl.Expr) -> pl.Expr:
    """A towed gear sweeps a strip. Each haul of a seine sweeps the circle within its rope."""
    circle_km2 = width_km**2 / (4 * math.pi)
    return (
        pl.when(benthis == DANISH_SEINE)
        .then(hours / _DANISH_HAUL_HOURS * circle_km2)
        .when(benthis == SCOTTISH_SEINE)
        .then(_SCOTTISH_SPLITTING * hours / _SCOTTISH_HAUL_HOURS * circle_km2)
        .otherwise(hours * width_km * knots * KM_PER_NAUTICAL_MILE)
    )
