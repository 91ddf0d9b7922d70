"""Each real download's totals, against plain sums that share no code with the reader."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from fishgrounds.catch import read_catch, read_catch_records
from fishgrounds.errors import InputError


@pytest.fixture
def folder(real_data):
    return real_data / "catch"


def raw_table(path, member=None):
    raw = pd.read_csv(zipfile.Path(path, member).open() if member else path)
    return raw.rename(columns=str.upper)


def totals(catch):
    return catch.rows.select("catch", "effort").sum().row(0)


def warnings_of(catch):
    return [line for line in catch.summary if line.startswith("Warning")]


@pytest.mark.parametrize(
    ("file", "member"),
    [
        ("WCPFC_L_PUBLIC_BY_YY_MM.zip", "WCPFC_L_PUBLIC_BY_YY_MM.csv"),
        ("WCPFC_L_PUBLIC_BY_YY_QTR_FLAG.zip", "WCPFC_L_PUBLIC_BY_YY_QTR_FLAG.csv"),
        ("layouts/WCPFC_L_PUBLIC_BY_FLAG_YR.CSV", None),
    ],
)
def test_wcpfc_longline(folder, file, member):
    raw = raw_table(folder / file, member).query("HHOOKS > 0")
    records = read_catch_records(folder / file, "ALB")
    assert totals(records) == approx((raw.ALB_N.sum(), raw.HHOOKS.sum() / 10))
    assert (len(records.rows), warnings_of(records)) == (len(raw), [])
    flags = raw.filter(like="FLAG")
    assert set(records.rows["fleet"].drop_nulls()) == set(flags.to_numpy().ravel())


def test_wcpfc_longline_in_a_region(folder):
    path = folder / "WCPFC_L_PUBLIC_BY_YY_MM.zip"
    rows = read_catch(path, "ALB", "110,-130,-40,0").rows
    raw = raw_table(path, "WCPFC_L_PUBLIC_BY_YY_MM.csv")
    raw = raw[raw.LAT5.str.match("([0-3].|40)S") & (raw.LON5 != "105E") & (raw.HHOOKS > 0)]
    assert (len(rows), rows["catch"].sum()) == (len(raw), raw.ALB_N.sum())
    assert rows["month"].dt.year().is_between(2005, 2015).sum() == 8383


@pytest.mark.parametrize(
    ("file", "member", "size"),
    [
        ("WCPFC_S_PUBLIC_BY_YY_MM_1x1.zip", "WCPFC_S_PUBLIC_BY_YY_MM_1x1.csv", 1),
        ("layouts/WCPFC_S_PUBLIC_BY_YY_MM.csv", None, 5),
        ("layouts/WCPFC_S_PUBLIC_BY_YY_MM_2012-2014.csv", None, 5),
    ],
)
def test_wcpfc_purse_seine(folder, file, member, size):
    raw = raw_table(folder / file, member).query("DAYS > 0")
    skipjack = raw.filter(like="SKJ_C").sum().sum()
    per_day = read_catch(folder / file, "SKJ")
    assert (*totals(per_day), per_day.grid.size) == approx((skipjack, raw.DAYS.sum(), size))
    if size == 5:
        per_set = read_catch(folder / file, "SKJ", effort_unit="sets")
        with_sets = raw[raw.filter(like="SETS").sum(axis=1) > 0]
        sums = [with_sets.filter(like=name).sum().sum() for name in ("SKJ_C", "SETS")]
        assert totals(per_set) == approx(sums)
        on_devices = read_catch(folder / file, "SKJ", set_type="DFAD")
        assert totals(on_devices) == approx(
            raw.query("SETS_DFAD > 0")[["SKJ_C_DFAD", "SETS_DFAD"]].sum().tolist()
        )
    else:  # the coverage table has 36,743.34 of 59,539.05 days
        assert "withholds 38% of the effort of 2018" in per_day.summary[0]


@pytest.mark.parametrize(("measure", "column"), [(None, "ALB_C"), ("number", "ALB_N")])
def test_wcpfc_driftnet(folder, measure, column):
    path = folder / "layouts/WCPFC_G_PUBLIC_BY_YR_MON_2.zip"
    raw = raw_table(path, "WCPFC_G_PUBLIC_BY_YR_MON.CSV").query("DAYS > 0")
    catch = read_catch(path, "ALB", measure=measure)
    assert totals(catch) == approx((raw[column].sum(), raw.DAYS.sum()))


def counted_by_iattc(folder, species):
    raw = raw_table(folder / "PublicLLTunaBillfish.zip", "PublicLLTunaBillfishNum.csv")
    return raw[((raw[f"{species}N"] > 0) | (raw[f"{species}MT"] == 0)) & (raw.HOOKS > 0)]


def test_iattc_longline(folder):
    cells = counted_by_iattc(folder, "SWO").groupby(["YEAR", "MONTH", "LONC5", "LATC5"])
    catch = read_catch(folder / "PublicLLTunaBillfish.zip", "SWO")
    np.testing.assert_allclose(catch.rows["cpue"], 1000 * cells.SWON.sum() / cells.HOOKS.sum())
    assert warnings_of(catch) == []


def test_wcpfc_and_iattc_together_count_each_cell_month_once(folder):
    wcpfc = folder / "WCPFC_L_PUBLIC_BY_YY_MM.zip"
    west = raw_table(wcpfc, "WCPFC_L_PUBLIC_BY_YY_MM.csv").query("HHOOKS > 0")

    def centre(labels):
        return labels.str[:-1].astype(int) * np.where(labels.str.contains("[SW]"), -1, 1) + 2.5

    west_hooks = (
        100 * west.groupby([west.YY, west.MM, centre(west.LON5), centre(west.LAT5)]).HHOOKS.sum()
    )
    east_hooks = (
        counted_by_iattc(folder, "ALB").groupby(["YEAR", "MONTH", "LONC5", "LATC5"]).HOOKS.sum()
    )
    largest = pd.concat([west_hooks, east_hooks]).groupby(level=[0, 1, 2, 3]).max()
    both = read_catch([wcpfc, folder / "PublicLLTunaBillfish.zip"], "ALB")
    np.testing.assert_allclose(both.rows["effort"], largest / 1000, rtol=1e-5)


def test_iattc_pole_and_line(folder):
    path = folder / "layouts/PublicLPTuna.zip"
    raw = raw_table(path, "PublicLPTunaFlag.csv").query("NUMSETS > 0")
    catch = read_catch(path, "SKJ")
    assert totals(catch) == approx((raw.SKJ.sum(), raw.NUMSETS.sum()))
    assert (catch.cpue_unit, catch.grid.size, warnings_of(catch)) == ("tonnes per set", 1, [])


def test_ccsbt(folder):
    catch = read_catch(folder / "layouts/CCSBT_CEData_Longline_2014-2018.xlsx", "SBT")
    assert totals(catch) == approx((790_525, 392_825.822))
    # The labels run from 10 S to 50 S.
    assert (catch.rows["lat"].max(), catch.rows["lat"].min()) == (-12.5, -52.5)


def test_iotc_longline(folder):
    path = folder / "layouts/IOTC-DATASETS-2023-04-24-CE-Longline_1950-2021.csv"
    raw = raw_table(path)
    catch = read_catch(path, "YFT")
    assert totals(catch) == approx((raw["YFT.NO"].sum(), raw.EFFORT.sum() / 1000))
    assert catch.rows.row(0)[1:] == (142.5, -37.5, 3, 0.6, 5)


@pytest.mark.parametrize(("unit", "divisor"), [("HOOKS", 1000), ("FDAYS", 1), ("TRIPS", 1)])
def test_iotc_coastal(folder, unit, divisor):
    path = folder / "layouts/IOTC-2019-DATASETS-CECoastal.csv"
    raw = raw_table(path)
    tonnes = raw.filter(like="-MT").sum(axis=1)
    fleet_weighs = tonnes.groupby([raw.FLEET, raw.GEAR, raw.YEAR]).transform("sum") > 0
    only_counted = (raw["YFT-NO"] > 0) & raw["YFT-MT"].isna()
    raw = raw[fleet_weighs & ~only_counted].query("EFFORTUNITS == @unit")
    catch = read_catch(path, "YFT", effort_unit=unit)
    assert totals(catch) == approx((raw["YFT-MT"].sum(), raw.EFFORT.sum() / divisor))


def test_iccat(folder):
    path = folder / "layouts/t2ce_noSchool.csv"
    raw = raw_table(path).query("EFF1TYPE == 'NO.TRAPS' and CATCHUNIT == 'kg'")
    records = read_catch_records(path, "BFT", effort_unit="NO.TRAPS", measure="weight")
    assert totals(records) == (raw.BFT.sum(), raw.EFF1.sum())
    # Spain's traps stand west of Gibraltar.
    assert records.rows.select("fleet", "lon", "lat").row(0) == ("EU-ESP", -5.5, 36.5)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("IOTC-2019-DATASETS-CECoastal.csv", "effort_unit='hooks'"),
        ("WCPFC_L_PUBLIC_BY_FLAG_YR.CSV", "yearly.*BY_YY_MM"),
        ("t2ce_noSchool.csv", "yearly.*TimePeriodID"),
    ],
)
def test_what_cannot_be_pooled_by_month(folder, file, cause):
    with pytest.raises(InputError, match=cause):
        read_catch(folder / "layouts" / file, "YFT")


@pytest.mark.parametrize(
    ("name", "keep", "period_months", "cell_size"),
    [
        ("pcod", "depth", 12, 0),
        ("dogfish", "depth", 12, 0),
        ("scallop", "vessel", 0, 0),
        ("albacore", "flag", 3, 5),
    ],
)
def test_surveys_and_logbooks(real_data, name, keep, period_months, cell_size):
    path = real_data / "index" / f"{name}.csv.gz"
    raw = pd.read_csv(path, dtype={"vessel": str})
    records = read_catch_records(path, keep=[keep])
    assert totals(records) == approx((raw["catch"].sum(), raw.effort.sum()))
    assert warnings_of(records) == []
    assert records.rows[keep].to_list() == raw[keep].tolist()
    assert records.rows.select("period_months", "cell_size").unique().rows() == [
        (period_months, cell_size)
    ]
