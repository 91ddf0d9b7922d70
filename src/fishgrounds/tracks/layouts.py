"""The layouts in which positions arrive."""

from dataclasses import replace

from fishgrounds.tables import Column, Schema, vocabulary

GEAR = vocabulary.GEAR.also("type", "ship_type", "VesselType").optional()

_PLAIN = Schema(
    "table of positions",
    (
        vocabulary.VESSEL,
        vocabulary.TIME,
        vocabulary.LONGITUDE,
        vocabulary.LATITUDE,
        vocabulary.SPEED.optional(),
        vocabulary.COURSE.optional(),
        GEAR,
        vocabulary.FISHING.optional(),
        Column("ais_class", "text", ("Type of mobile", "station_class"), required=False),
    ),
    can_name_columns=True,
    may_be_pasted=True,
)

POSITION_LAYOUTS = (
    replace(_PLAIN, name="TACSAT table", signs=("SI_LATI",), timezone="UTC", date_order="dmy"),
    replace(_PLAIN, name="MarineCadastre table", signs=("BaseDateTime",), timezone="UTC"),
    replace(
        _PLAIN,
        name="Danish AIS table",
        signs=("Type of mobile", "Navigational status"),
        timezone="UTC",
        date_order="dmy",
    ),
    replace(
        _PLAIN,
        name="Global Fishing Watch table",
        signs=("distance_from_shore", "ssvid"),
        timezone="UTC",
    ),
    replace(
        _PLAIN,
        name="BeiDou export",
        signs=(*vocabulary.CHINESE_VESSEL_IDS, *vocabulary.CHINESE_TIMES, "经度"),
        default_timezone="Asia/Shanghai",
    ),
    _PLAIN,
)
