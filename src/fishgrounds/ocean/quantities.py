"""What the ocean variables are called in files, their units, and their possible values."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fishgrounds.errors import InputError

DEPTHS_M = (100, 125, 150, 200, 250, 300)
STUDY_VARIABLES = (
    *("sst", "chl", "nino34", "sss", "density", "ssh", "ssha"),
    *(f"{quantity}_{depth}" for quantity in ("temp", "salt") for depth in DEPTHS_M),
)
"""The 19 ocean inputs of the CNN-SA-XGBoost study."""

ABSOLUTE_ZERO_C = -273.15


@dataclass(frozen=True)
class Conversion:
    """From a file's values to ours: undo a logarithm, then scale, then add the offset."""

    scale: float = 1.0
    offset: float = 0.0
    log_base: float | None = None

    def apply(self, values: np.ndarray) -> None:
        """Convert an array in place."""
        if self.log_base:
            with np.errstate(over="ignore"):
                np.power(self.log_base, values, out=values)
        if self.scale != 1:
            values *= self.scale
        if self.offset:
            values += self.offset


SAME = Conversion()
Conversions = Mapping[str, Conversion]
"""By a pattern of the units, in lower case and without spaces or punctuation."""


@dataclass(frozen=True, kw_only=True)
class Quantity:
    """Something measured in the sea, at the surface or at any depth."""

    name: str
    surface_name: str
    units: str = ""
    usual_names: tuple[str, ...] = ()
    """In order of preference, for files that hold several."""
    standard_names: str = ""
    """A pattern of the CF standard names that mean it."""
    conversions: Conversions = field(default_factory=lambda: {".*": SAME})
    lowest: float = -math.inf
    highest: float = math.inf
    """The sea has no value beyond these."""
    near_zero: float | None = None
    """Where zero is a true value, others lie this close to it. None if any zero may be true."""


LENGTHS = {
    r"m|met(er|re)s?": SAME,
    r"cm|centimet(er|re)s?": Conversion(0.01),
    r"mm|millimet(er|re)s?": Conversion(0.001),
}
_DEGREES = r"(deg(rees?)?)?"

TEMPERATURE = Quantity(
    name="temp",
    surface_name="sst",
    units="degree_C",
    usual_names=(
        *("sst", "analysed_sst", "sea_surface_temperature", "tos", "sst4", "thetao", "temp"),
        *("temperature", "water_temp", "pottmp", "votemper", "t_an", "to"),
    ),
    standard_names=(
        r"sea_surface_(foundation_|skin_|subskin_)?temperature"
        r"|sea_water_(potential_|conservative_)?temperature"
    ),
    conversions={
        rf"{_DEGREES}(c|cel[sc]ius|centigrade)": SAME,
        rf"{_DEGREES}(k|kelvins?)": Conversion(offset=ABSOLUTE_ZERO_C),
        rf"{_DEGREES}(f|fahrenheit)": Conversion(5 / 9, -160 / 9),
    },
    lowest=-10,
    highest=60,
    near_zero=1.0,
)
SALINITY = Quantity(
    name="salt",
    surface_name="sss",
    units="1e-3",
    usual_names=(
        *("sss", "sos", "sea_surface_salinity", "so", "salt", "salinity", "sal", "psal"),
        *("vosaline", "s_an"),
    ),
    standard_names=r"sea_surface_salinity|sea_water_(practical_)?salinity",
    conversions={
        r"1|1e-0?3|0?001|psu|pss(-?78)?|ppt|g/kg|gkg-1|practicalsalinity.*": SAME,
        r"kg/kg|kgkg-1": Conversion(1000.0),
    },
    lowest=-1,
    highest=70,
    near_zero=0.0,
)
CHLOROPHYLL = Quantity(
    name="chl",
    surface_name="chl",
    units="mg m-3",
    usual_names=(
        *("chl", "chlor_a", "chlorophyll", "chla", "chl_a", "chlorophyll_a", "chl_oci"),
        "chl1_mean",
    ),
    standard_names=(
        r"(mass_)?concentration_(of_)?(phytoplankton_expressed_as_)?"
        r"chlorophyll(_a|_concentration)?_in_sea_water"
    ),
    conversions={
        r"(mg|milligrams?)(m-3|/m3)|[uµμ]g(/l|l-1)": SAME,
        r"kg(m-3|/m3)": Conversion(1e6),
    },
    lowest=-1,
    highest=10_000,
    near_zero=0.0,
)
HEIGHT = Quantity(
    name="ssh",
    surface_name="ssh",
    units="m",
    usual_names=("ssh", "zos", "sshg", "adt", "surf_el", "sossheig"),
    standard_names=r"sea_surface_height(_above_geoid)?|sea_surface_elevation",
    conversions=LENGTHS,
    lowest=-20,
    highest=20,
    near_zero=0.02,
)
HEIGHT_ANOMALY = replace(
    HEIGHT,
    name="ssha",
    surface_name="ssha",
    usual_names=("ssha", "sla"),
    standard_names=r"sea_surface_height_above_(mean_)?sea_level",
)
DENSITY = Quantity(
    name="density",
    surface_name="density",
    units="kg m-3",
    usual_names=("density", "ssd", "dos", "rho"),
    standard_names=r"sea_surface_density|sea_water_(potential_)?density",
    conversions={r"kg(m-3|/m3)": SAME},
    lowest=980,
    highest=1100,
    near_zero=0.0,
)
QUANTITIES = {
    quantity.name: quantity
    for quantity in (TEMPERATURE, SALINITY, CHLOROPHYLL, HEIGHT, HEIGHT_ANOMALY, DENSITY)
}

# A variable called `temp` or `sst` may describe itself as something else.
_SOMETHING_ELSE = re.compile(
    r"(?<![a-z])(air|bottom|floor|error|deviation|uncertainty|bias)(?![a-z])"
)
_LOGARITHM = re.compile(r"(?<![a-z])(log(arithm(ic)?)?[ _]?(10|e(?![a-z]))?|ln|lg)(?![a-z])|^log")
_NO_LOGARITHM = re.compile(r"\b(not|non|no|anti)[- ]?log|back[- ]?transform")
_LOG_BASES = {
    10.0: re.compile(r"log[ _(]?10|base[ -]?10|(?<![a-z])lg(?![a-z])|(common|decimal) log"),
    math.e: re.compile(r"(?<![a-z])(ln|log_?e)(?![a-z])|natural[ _]log|base[ -]e\b"),
}


@dataclass(frozen=True)
class Recognised:
    quantity: Quantity
    rank: int
    """Among a file's variables of one quantity, the lowest rank is read."""


def parse_variable(name: str) -> tuple[Quantity, float | None]:
    """Split one of our names into its quantity and its depth in metres, or None at the surface.

    >>> quantity, depth = parse_variable("temp_100")
    >>> quantity.surface_name, depth
    ('sst', 100.0)
    """
    if found := re.fullmatch(r"(temp|salt)_(\d+)", name):
        return QUANTITIES[found[1]], float(found[2])
    for quantity in QUANTITIES.values():
        if name in (quantity.name, quantity.surface_name):
            return quantity, None
    return Quantity(name=name, surface_name=name), None


def quantity_of(name: str) -> Quantity:
    return parse_variable(name)[0]


def depth_of(name: str) -> float | None:
    return parse_variable(name)[1]


def recognise(name: str, attributes: Mapping[str, Any]) -> Recognised | None:
    """Say what a file's variable holds.

    >>> recognise("analysed_sst", {}).quantity.surface_name
    'sst'
    """
    standard_name = str(attributes.get("standard_name", "")).lower()
    description = f"{standard_name} {attributes.get('long_name', '')}".lower()
    if _SOMETHING_ELSE.search(description):
        return None
    candidates = [HEIGHT_ANOMALY] if "anomal" in description else list(QUANTITIES.values())
    key = name.lower().replace(" ", "_")
    for quantity in candidates:
        if key in quantity.usual_names:
            return Recognised(quantity, quantity.usual_names.index(key))
    for quantity in candidates:
        if re.fullmatch(quantity.standard_names, standard_name):
            return Recognised(quantity, len(quantity.usual_names))
    return None


def is_unitless(units: str) -> bool:
    return bool(re.fullmatch(r"|nounits?|none|unknown", _plain(units)))


def find_conversion(units: str, conversions: Conversions) -> Conversion | None:
    """Values without units are taken to be in ours.

    >>> find_conversion("cm", LENGTHS).scale
    0.01
    """
    if is_unitless(units):
        return SAME
    for pattern, conversion in conversions.items():
        if re.fullmatch(pattern, _plain(units)):
            return conversion
    return None


def conversion_of(
    quantity: Quantity, name: str, attributes: Mapping[str, Any], source: str
) -> Conversion:
    """How to turn the values of a file's variable into our units."""
    units = str(attributes.get("units", ""))
    log_base = _log_base(name, attributes, source) if quantity is CHLOROPHYLL else None
    linear_units = _without_logarithm(units) if log_base else units
    conversion = find_conversion(linear_units, quantity.conversions)
    if conversion is None:
        raise InputError(
            f"{source}: {name} is in {units!r}, which is not understood. "
            f"Save it in {quantity.units}."
        )
    return replace(conversion, log_base=log_base)


def _log_base(name: str, attributes: Mapping[str, Any], source: str) -> float | None:
    """The base, if a variable says that it holds logarithms."""
    texts = [name, *(attributes.get(key, "") for key in ("units", "long_name", "standard_name"))]
    statements = [str(text).lower() for text in texts]
    statements = [
        text for text in statements if _LOGARITHM.search(text) and not _NO_LOGARITHM.search(text)
    ]
    if not statements:
        return None
    bases = [base for base, words in _LOG_BASES.items() if words.search(" ".join(statements))]
    if len(bases) != 1:
        raise InputError(
            f"{source}: {name} says that it is a logarithm ({statements[0]!r}), but not to which "
            "base. Give it the units 'log10(mg m-3)' or 'ln(mg m-3)'. If it is linear, correct "
            "that text."
        )
    return bases[0]


def _without_logarithm(units: str) -> str:
    """UDUNITS writes `lg(re 1 mg m-3)`, and people write `log10(mg m-3)`."""
    linear = re.sub(r"\bre 1\b|[\[\]]", "", _LOGARITHM.sub("", units.lower()))
    return "" if _plain(linear) == "1" else linear


def _plain(units: str) -> str:
    spelt_out = unicodedata.normalize("NFKC", units).replace("\N{MINUS SIGN}", "-")  # ℃, m⁻³
    return re.sub(r"[\s_^*.()°]", "", spelt_out.lower())
