"""The layouts in which positions arrive."""

from dataclasses import replace

from fishgrounds.geo.sphere import KM_PER_NAUTICAL_MILE
from fishgrounds.tables import Column, Schema
from fishgrounds.tables.schema import LATITUDE_SPELLINGS, LONGITUDE_SPELLINGS

_CHINESE_IDS = (
    "渔船ID",
    "渔船编号",
    "终端号",
    "终端号码",
    "终端ID",
    "北斗ID",
    "北斗卡号",
    "船名",
    "渔船名称",
    "船名号",
)
_CHINESE_TIMES = ("定位时间", "时间", "报位时间", "上报时间", "北京时间", "时刻")
_KNOTS_PER_UNIT = dict.fromkeys(["kn", "kt", "kts", "knot", "knots", "nmh", "节", "nudos"], 1.0) | {
    **dict.fromkeys(["kmh", "kph", "公里小时", "千米小时"], 1 / KM_PER_NAUTICAL_MILE),
    **dict.fromkeys(["ms", "米秒"], 3.6 / KM_PER_NAUTICAL_MILE),
}

VESSEL = Column(
    "vessel",
    "id",
    (
        "vessel_id",
        "VE_REF",
        "mmsi",
        "ssvid",
        "boat_id",
        "ship_id",
        "cfr",
        *_CHINESE_IDS,
        "vessel_name",
        "boat",
    ),
)
LONGITUDE = Column("lon", "longitude", (*LONGITUDE_SPELLINGS, "SI_LONG"))
LATITUDE = Column("lat", "latitude", (*LATITUDE_SPELLINGS, "SI_LATI"))
GEAR = Column(
    "gear",
    "text",
    ("gear_type", "LE_GEAR", "作业类型", "作业方式", "type", "ship_type", "VesselType"),
    False,
)
FISHING = Column("fishing", "flag", ("is_fishing", "是否捕捞"), required=False)

_PLAIN = Schema(
    "table of positions",
    (
        VESSEL,
        Column(
            "time",
            "time",
            (
                *(
                    "timestamp",
                    "datetime",
                    "BaseDateTime",
                    "SI_DATIM",
                    "SI_TIME",
                    "time_utc",
                    "timestamp_utc",
                ),
                *(
                    "datetime_utc",
                    "position_time",
                    "fecha_posicion",
                    "fecha_hora",
                    "hora",
                    *_CHINESE_TIMES,
                ),
            ),
            date_spellings=("date", "SI_DATE", "日期", "fecha"),
        ),
        LONGITUDE,
        LATITUDE,
        Column(
            "speed",
            "number",
            ("sog", "SI_SP", "speed_kn", "speed_knots", "速度", "航速"),
            False,
            _KNOTS_PER_UNIT,
        ),
        Column("course", "number", ("cog", "SI_HE", "方向", "航向", "heading"), required=False),
        GEAR,
        FISHING,
    ),
    advice="Name the header that holds it with --column, as in --column vessel=HEADER.",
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
        signs=(*_CHINESE_IDS, *_CHINESE_TIMES, "经度"),
        default_timezone="Asia/Shanghai",
    ),
    _PLAIN,
)
