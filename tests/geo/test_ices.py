import polars as pl
import pytest

from fishgrounds.geo.ices import C_SQUARES, c_square, c_square_km2, off_c_square_edges, rectangle

KNOWN = [
    (3.583731, 51.447724, "1500:113:245:2", "31F3", 19.2738),
    (-1.675, 46.075, "7400:361:206:4", "21E8", 21.4430),
    (-6.338148, 36.805162, "7300:466:383:1", "02E3", 24.7428),
    (0.0, 54.0, "1500:140:100:1", "37F0", 18.1577),
    (-0.01, 54.0, "7500:140:100:1", "37E9", 18.1577),
    (-1.0, 54.05, "7500:141:100:3", "37E9", 18.1359),
    (31.2, 70.7, "1703:101:372:1", "70J1", 10.2036),
    (147.31, -42.88, "3414:227:383:3", None, 22.6524),
    (-57.93, -38.02, "5305:487:209:1", None, 24.3494),
    (122.55, 38.15, "1312:382:215:4", None, 24.2995),
]


@pytest.mark.parametrize(("lon", "lat", "square", "code", "km2"), KNOWN)
def test_codes_and_areas(lon, lat, square, code, km2):
    assert pl.select(c_square(pl.lit(lon), pl.lit(lat))).item() == square
    assert pl.select(rectangle(pl.lit(lon), pl.lit(lat))).item() == code
    centre_lon, centre_lat = C_SQUARES.snap(off_c_square_edges(lon), off_c_square_edges(lat))
    assert pl.select(c_square(pl.lit(centre_lon), pl.lit(centre_lat))).item() == square
    assert c_square_km2(centre_lat) == pytest.approx(km2, abs=1e-4)


def test_the_first_and_last_rectangles():
    places = pl.DataFrame({"lon": [-44.0, -40, 68.4, 68.5, 0], "lat": [36.0, 36, 85.4, 60, 35.9]})
    codes = places.select(rectangle(pl.col("lon"), pl.col("lat"))).to_series()
    assert codes.to_list() == ["01A0", "01B0", "99M8", None, None]
