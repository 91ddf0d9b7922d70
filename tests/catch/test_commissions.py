"""The commissions' layouts."""

import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from fishgrounds.catch import read_catch
from fishgrounds.errors import InputError

WCPFC = "YY,MM,LAT5,LON5,HHOOKS,ALB_C,ALB_N,YFT_C,YFT_N"
IATTC = "Year,Month,Flag,LatC5,LonC5,Hooks,SWOn,BETn,SWOmt,BETmt"
IOTC = "Fleet,Gear,Year,MonthStart,MonthEnd,iGrid,Grid,Effort,EffortUnits,Source,YFT-NO,YFT-MT,BILL-NO,BILL-MT"
JANUARY = date(2020, 1, 1)


def iotc(grid=6120060, catches="10,,,", unit="HOOKS", months="1,1", fleet="JPN", gear="LL"):
    return f"{fleet},{gear},2020,{months},{grid},{grid},1000,{unit},LO,{catches}"


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize(
    "header", [WCPFC, "yy,mm,lat_short,lon_short,hhooks,alb_c,alb_n,yft_c,yft_n"]
)
def test_wcpfc_labels_are_corners_and_hooks_are_hundreds(table, header):
    catch = read_catch(table(header, "2020,1,05S,180W,100,3.5,200,1,30"), "alb")
    assert catch.rows.rows() == [(JANUARY, -177.5, -2.5, 200, 10, 20)]
    assert catch.others.rows() == [(JANUARY, -177.5, -2.5, "YFT", 30)]
    assert (catch.grid.size, catch.species, catch.cpue_unit) == (5, "ALB", "fish per 1000 hooks")


def test_wcpfc_zeros_are_confidential_but_zero_catch_is_observed(table):
    catch = read_catch(
        table(WCPFC, "2020,1,05S,175E,0,0,0,0,0", "2020,1,00N,175E,50,0,0,0,0"), "ALB"
    )
    assert catch.rows.select("lat", "cpue").rows() == [(2.5, 0)]
    assert "confidential" in str(catch.notes[0])


def test_weights_and_coarser_cells_on_request(table):
    path = table(WCPFC, "2020,1,00N,170E,10,1,200,0,0", "2020,1,05N,175E,30,2,200,0,0")
    catch = read_catch(path, "ALB", measure="weight", cell=10)
    assert (catch.rows.rows(), catch.cpue_unit) == (
        [(JANUARY, 175, 5, 3, 4, 0.75)],
        "tonnes per 1000 hooks",
    )
    with pytest.raises(InputError, match="do not fit whole into those of --cell 1"):
        read_catch(path, "ALB", cell=1)


def test_the_wcpfc_zip(tmp_path):
    members = {
        "A_Coverage.csv": "yy,hks_reported\n2020,5\n",
        "A.pdf": "%PDF",
        "B.csv": f"{WCPFC}\n2020,1,05S,180W,100,0,200,0,0",
    }
    assert read_catch(zipped(tmp_path / "wcpfc.zip", members), "ALB").rows["cpue"].item() == 20


def test_purse_seine_adds_its_kinds_of_set(table):
    catch = read_catch(
        table("YY,MM,LAT5,LON5,DAYS,SETS_UNA,SKJ_C_UNA,SKJ_C_DFAD", "2020,1,03S,151E,4,9,30,50"),
        "SKJ",
    )
    assert (catch.rows.rows(), catch.cpue_unit) == (
        [(JANUARY, 151.5, -2.5, 80, 4, 20)],
        "tonnes per day",
    )


def test_iattc_drops_a_flag_that_only_weighed_and_pools_the_rest(tmp_path, table):
    flags = [
        "2020,1,JPN,7.5,-142.5,1000,10,0,0,0",
        "2020,1,KOR,7.5,-142.5,9000,10,0,0,0",
        "2020,1,ESP,7.5,-142.5,5000,0,7,3,0",
    ]
    weights = [IATTC, "2020,1,JPN,7.5,-142.5,1000,0,0,0.5,0", *flags[1:]]
    members = {"TunaMt.csv": "\n".join(weights), "TunaNum.csv": "\n".join([IATTC, *flags])}
    path = zipped(tmp_path / "iattc.zip", members)
    assert read_catch(path, "SWO").rows.rows() == [(JANUARY, -142.5, 7.5, 20, 10, 2)]
    assert read_catch(path, "SWO", measure="weight").rows.rows()[0][3:5] == (3.5, 6)
    with pytest.raises(InputError, match="Mt table"):
        read_catch(table(*weights, name="TunaMt.csv"), "SWO")


@pytest.mark.parametrize(
    ("grid", "centre"),
    [
        (6120060, (62.5, 22.5)),
        (5220060, (60.5, -20.5)),
        (6320060, (-62.5, -22.5)),
        (5400000, (-0.5, 0.5)),
    ],
)
def test_iotc_grid_codes(table, grid, centre):
    assert read_catch(table(IOTC, iotc(grid)), "YFT").rows.select("lon", "lat").row(0) == centre


def test_iotc_blanks_are_zeros_only_from_fleets_that_count(table):
    counting = [iotc(), iotc(catches=",,4,"), iotc(5121061, "20,,,")]
    weighing = [iotc(catches=",2,,", fleet="ESP"), iotc(catches=",,,1", fleet="ESP")]
    catch = read_catch(table(IOTC, *counting, *weighing, iotc(months="1,3"), iotc(3120060)), "YFT")
    assert catch.rows.rows() == [(JANUARY, 62.5, 22.5, 30, 3, 10)]
    assert len(catch.notes) == 3


def test_mixed_units_need_a_choice(table):
    path = table(IOTC, iotc(), iotc(unit="FDAYS", gear="HAND"))
    with pytest.raises(InputError, match=r"fdays \(1 rows\), hooks \(1 rows\).*--effort-unit"):
        read_catch(path, "YFT")
    assert read_catch(path, "YFT", effort_unit="fdays").rows["cpue"].item() == 0.01
    assert read_catch(path, "YFT", gear="ll").rows["cpue"].item() == 10


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (
            (WCPFC.replace("MM", "QQ"), "2020,1,05S,180W,100,0,200,0,0"),
            "yearly or quarterly.*BY_YY_MM",
        ),
        ((IOTC, iotc(months="1,3")), "span a quarter or a year"),
        ((IOTC, iotc(6520060)), "line 2.*quadrant"),
        ((WCPFC, "2020,1,05W,180W,100,0,200,0,0"), "line 2.*corner"),
        ((WCPFC, "2020,13,05S,180W,100,0,200,0,0"), "line 2.*not a month"),
        ((WCPFC, "2020,1,05S,180W,100,0,200,0,-1"), "line 2.*negative"),
        ((IATTC, "2020,1,JPN,7.5,-142.5,1000,10,0,0,0"), "no species 'YFT'. It has: BET, SWO"),
    ],
)
def test_refusals(table, lines, message):
    with pytest.raises(InputError, match=message):
        read_catch(table(*lines), "YFT")


def test_real_wcpfc_longline(real_data):
    path = real_data / "catch/WCPFC_L_PUBLIC_BY_YY_MM.zip"
    rows = read_catch(path, "ALB", "110,-130,-40,0").rows
    raw = pd.read_csv(zipfile.Path(path, "WCPFC_L_PUBLIC_BY_YY_MM.csv").open())
    raw = raw[raw.LAT5.str.match("([0-3].|40)S") & (raw.LON5 != "105E") & (raw.HHOOKS > 0)]
    assert (len(rows), rows["catch"].sum(), rows["effort"].sum()) == approx(
        (len(raw), raw.ALB_N.sum(), raw.HHOOKS.sum() / 10)
    )
    assert rows["month"].dt.year().is_between(2005, 2015).sum() == 8383


def test_real_iattc(real_data):
    path = real_data / "catch/PublicLLTunaBillfish.zip"
    raw = pd.read_csv(zipfile.Path(path, "PublicLLTunaBillfishNum.csv").open())
    cells = raw[((raw.SWOn > 0) | (raw.SWOmt == 0)) & (raw.Hooks > 0)].groupby(
        ["Year", "Month", "LonC5", "LatC5"]
    )
    np.testing.assert_allclose(
        read_catch(path, "SWO").rows["cpue"], 1000 * cells.SWOn.sum() / cells.Hooks.sum()
    )


def test_real_excerpts(real_data):
    folder = real_data / "catch/layouts"
    seine = read_catch(folder / "WCPFC_S_PUBLIC_BY_YY_MM.csv", "SKJ").rows
    assert seine.filter(month=date(2009, 1, 1), lon=127.5, lat=2.5)["cpue"].item() == approx(
        (153.489 + 557.277) / 63
    )
    longline = read_catch(folder / "IOTC-DATASETS-2023-04-24-CE-Longline_1950-2021.csv", "YFT").rows
    assert longline.rows()[:2] == [
        (date(1992, 2, 1), 142.5, -37.5, 3, 0.6, 5),
        (date(1992, 3, 1), 132.5, -37.5, 0, 0.9, 0),
    ]
    coastal = read_catch(
        path := folder / "IOTC-2019-DATASETS-CECoastal.csv", "YFT", effort_unit="hooks"
    )
    raw = pd.read_csv(path).query("EffortUnits == 'HOOKS'")
    assert coastal.rows.select("catch", "effort").sum().row(0) == approx(
        (raw["YFT-MT"].sum(), raw.Effort.sum() / 1000)
    )
    assert coastal.cpue_unit == "tonnes per 1000 hooks"


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("IOTC-2019-DATASETS-CECoastal.csv", "--effort-unit"),
        ("WCPFC_L_PUBLIC_BY_FLAG_YR.CSV", "yearly"),
        ("t2ce_noSchool.csv", "ICCAT"),
    ],
)
def test_real_refusals(real_data, file, cause):
    with pytest.raises(InputError, match=cause):
        read_catch(real_data / "catch/layouts" / file, "YFT")
