"""What the ocean variables are called in files, which units they come in, and which values are possible."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

DEPTHS = (100, 125, 150, 200, 250, 300)
STUDY_VARIABLES = (
    *("sst", "chl", "nino34", "sss", "density", "ssh", "ssha"),
    *(f"{quantity}_{depth}" for quantity in ("temp", "salt") for depth in DEPTHS),
)
"""The 19 ocean inputs of the CNN-SA-XGBoost study."""

Conversion = tuple[float, float]
"""A scale, then an offset."""

SAME: Conversion = (1.0, 0.0)
NO_UNITS = r"|nounits?|none|unknown"


@dataclass(frozen=True)
class Quantity:
    """Something measured in the sea, at the surface or at any depth."""

    name: str
    surface_name: str
    units: str = ""
    usual_names: tuple[str, ...] = ()
    """In order of preference, for files that hold several."""
    standard_names: str = ""
    conversions: Mapping[str, Conversion] = field(default_factory=lambda: {".*": SAME})
    """By a pattern of the units, in lower case and without spaces or punctuation."""
    possible: tuple[float, float] = (-float("inf"), float("inf"))

    def conversion(self, units: str) -> Conversion | None:
        plain = re.sub(r"[\s_^*.()°]", "", units.lower())
        if re.fullmatch(NO_UNITS, plain):
            return SAME
        return next(
            (found for pattern, found in self.conversions.items() if re.fullmatch(pattern, plain)),
            None,
        )


LENGTHS = {
    r"m|met(er|re)s?": SAME,
    r"cm|centimet(er|re)s?": (0.01, 0.0),
    r"mm|millimet(er|re)s?": (0.001, 0.0),
}
DEGREES = r"(deg(rees?)?)?"

QUANTITIES = {
    quantity.name: quantity
    for quantity in (
        Quantity(
            "temp",
            "sst",
            "degree_C",
            (
                *(
                    "sst",
                    "analysed_sst",
                    "sea_surface_temperature",
                    "tos",
                    "sst4",
                    "thetao",
                    "temp",
                    "temperature",
                ),
                *("water_temp", "pottmp", "votemper", "t_an", "to"),
            ),
            r"sea_surface_(foundation_|skin_|subskin_)?temperature|sea_water_(potential_|conservative_)?temperature",
            {
                rf"{DEGREES}(c|cel[sc]ius|centigrade)": SAME,
                rf"{DEGREES}(k|kelvins?)": (1.0, -273.15),
                rf"{DEGREES}(f|fahrenheit)": (5 / 9, -160 / 9),
            },
            (-10, 60),
        ),
        Quantity(
            "salt",
            "sss",
            "1e-3",
            (
                "sss",
                "sos",
                "sea_surface_salinity",
                "so",
                "salt",
                "salinity",
                "sal",
                "psal",
                "vosaline",
                "s_an",
            ),
            r"sea_surface_salinity|sea_water_(practical_)?salinity",
            {
                r"1|1e-0?3|0?001|psu|pss(-?78)?|ppt|g/kg|gkg-1|practicalsalinity.*": SAME,
                r"kg/kg|kgkg-1": (1000.0, 0.0),
            },
            (-1, 70),
        ),
        Quantity(
            "chl",
            "chl",
            "mg m-3",
            (
                "chl",
                "chlor_a",
                "chlorophyll",
                "chla",
                "chl_a",
                "chlorophyll_a",
                "chl_oci",
                "chl1_mean",
            ),
            r"(mass_)?concentration_(of_)?(phytoplankton_expressed_as_)?chlorophyll(_a|_concentration)?_in_sea_water",
            {r"(mg|milligrams?)(m-3|/m3)|[uµμ]g(/l|l-1)": SAME, r"kg(m-3|/m3)": (1e6, 0.0)},
            (-1, 10_000),
        ),
        Quantity(
            "ssh",
            "ssh",
            "m",
            ("ssh", "zos", "sshg", "adt", "surf_el", "sossheig"),
            r"sea_surface_height(_above_geoid)?|sea_surface_elevation",
            LENGTHS,
            (-20, 20),
        ),
        Quantity(
            "ssha",
            "ssha",
            "m",
            ("ssha", "sla"),
            r"sea_surface_height_above_(mean_)?sea_level",
            LENGTHS,
            (-20, 20),
        ),
        Quantity(
            "density",
            "density",
            "kg m-3",
            ("density", "ssd", "dos", "rho"),
            r"sea_surface_density|sea_water_(potential_)?density",
            {r"kg(m-3|/m3)": SAME},
            (980, 1100),
        ),
    )
}

# A variable called `temp` or `sst` may describe itself as something else.
_SOMETHING_ELSE = re.compile(
    r"(?<![a-z])(air|bottom|floor|error|deviation|uncertainty|bias)(?![a-z])"
)


def parse_variable(name: str) -> tuple[Quantity, float | None]:
    """Split a variable's name into its quantity and its depth in metres, which is None at the surface.

    >>> quantity, depth = parse_variable("temp_100")
    >>> quantity.surface_name, depth
    ('sst', 100.0)
    """
    if (found := re.fullmatch(r"(temp|salt)_(\d+)", name)) is not None:
        return QUANTITIES[found[1]], float(found[2])
    known = (
        quantity
        for quantity in QUANTITIES.values()
        if name in (quantity.name, quantity.surface_name)
    )
    return next(known, Quantity(name, name)), None


def recognise(name: str, attributes: Mapping[str, Any]) -> tuple[Quantity, int] | None:
    """Say what a file's variable holds, and how strong its claim is (lowest first)."""
    standard_name = str(attributes.get("standard_name", "")).lower()
    description = f"{standard_name} {attributes.get('long_name', '')}".lower()
    if _SOMETHING_ELSE.search(description):
        return None
    candidates = [QUANTITIES["ssha"]] if "anomal" in description else list(QUANTITIES.values())
    key = name.lower().replace(" ", "_")
    for quantity in candidates:
        if key in quantity.usual_names:
            return quantity, quantity.usual_names.index(key)
    for quantity in candidates:
        if re.fullmatch(quantity.standard_names, standard_name):
            return quantity, len(quantity.usual_names)
    return None
