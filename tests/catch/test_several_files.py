"""Each file is interpreted alone, and no fishing counts twice."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from fishgrounds.catch import read_catch, read_catch_records
from fishgrounds.errors import InputError

WCPFC = "YY,MM,LAT5,LON5,HHOOKS,ALB_C,ALB_N"
IATTC = "Year,Month,Flag,LatC5,LonC5,Hooks,ALBn,ALBmt"
CELLS = "month,lon,lat,catch,hooks"


@pytest.fixture
def folder(table, tmp_path):
    def write(**files):
        for name, lines in files.items():
            table(*lines, name=f"{name}.csv")
        return tmp_path

    return write


def one_set(header, values, year=2020):
    return [f"date,lon,lat,{header}", f"{year}-01-03,60.21,5.31,{values}"]


@pytest.mark.parametrize(
    ("first", "second", "cpue", "unit"),
    [
        (("kg,hours", "1000,1"), ("tonnes,hours", "1,1"), 1, "tonnes per hour"),
        (
            ("catch (lb),hours", "1000,2"),
            ("kg,effort (min)", "453.59237,120"),
            226.796185,
            "kg per hour",
        ),
        (("fish,hooks", "6,2000"), ("fish,hooks (1000)", "6,2"), 3, "fish per 1000 hooks"),
        (("catch,unit,days", "2,t,1"), ("catch,catch_unit,days", "2000,KG,1"), 2, "tonnes per day"),
    ],
)
def test_units_that_differ_by_file_are_converted(folder, first, second, cpue, unit):
    catch = read_catch(folder(a=one_set(*first), b=one_set(*second, 2021)), "COD")
    assert (catch.rows["cpue"].to_list(), catch.cpue_unit) == (approx([cpue, cpue]), unit)
    assert any("converted" in line for line in catch.summary)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("kg,days", r"days \(1 row\), hooks"),
        ("kg,effort", "no unit.*effort_unit='hooks'"),
        ("fish,hooks", r"fish \(.*b.csv\) and kg \(.*a.csv\).*measure="),
        ("catch,hooks", r"no unit \(.*b.csv\) and kg"),
    ],
)
def test_units_that_cannot_be_converted_are_refused(folder, second, message):
    with pytest.raises(InputError, match=message):
        read_catch(folder(a=one_set("kg,hooks", "5,9"), b=one_set(second, "5,9", 2021)), "COD")


@pytest.mark.parametrize(
    ("second", "choice"),
    [("kg,days", {"effort_unit": "hooks"}), ("fish,hooks", {"measure": "weight"})],
)
def test_a_file_that_a_choice_leaves_out_is_named(folder, second, choice):
    path = folder(a=one_set("kg,hooks", "5,1000"), b=one_set(second, "7,9", 2021))
    catch = read_catch(path, "COD", **choice)
    assert catch.rows["cpue"].to_list() == [5]
    assert catch.summary[-1].endswith("b.csv.")


def test_cells_of_two_sizes_are_pooled_into_the_larger(folder):
    large = [CELLS, "2020-01,162.5,-22.5,6,1000", "2020-01,167.5,-22.5,6,1000"]
    small = [CELLS, "2021-01,160.5,-21.5,2,1000", "2021-01,161.5,-21.5,4,1000"]
    path = folder(large=large, small=small)
    assert read_catch_records(path).rows["cell_size"].to_list() == [5, 5, 1, 1]
    assert read_catch(path, "ALB").rows["lon", "cpue"].rows() == [
        (162.5, 6),
        (167.5, 6),
        (162.5, 3),
    ]


def test_cells_that_do_not_nest_need_a_size_that_holds_both(folder):
    path = folder(a=[CELLS, "2020-01,162.5,-22.5,6,1000"], b=[CELLS, "2021-01,161,-21,2,1000"])
    with pytest.raises(InputError, match=r"b\.csv: its cells of 2 degrees.*multiple of both"):
        read_catch(path, "ALB")
    assert read_catch(path, "ALB", cell=10).rows["cpue"].to_list() == [6, 2]


def test_one_small_file_among_many_does_not_change_the_cell_size(folder):
    months = {f"m{n}": [CELLS, f"2020-0{n},16{n}.5,-22.5,6,1000"] for n in range(1, 6)}
    assert read_catch(folder(**months), "ALB").grid.size == 1


def test_a_download_and_a_logbook_join_in_the_logbooks_measure(folder):
    public = [WCPFC, "2018,1,05N,060E,20,3,150"]
    catch = read_catch(folder(public=public, own=one_set("ALB (kg),hooks", "500,1000")), "ALB")
    assert (catch.rows["cpue"].to_list(), catch.cpue_unit) == ([1.5, 0.5], "tonnes per 1000 hooks")


def test_a_logbook_inside_a_commissions_cell_month_is_not_added_to_it(folder):
    path = folder(public=[WCPFC, "2020,1,05N,060E,20,3,150"], own=one_set("fish,hooks", "9,1000"))
    catch = read_catch(path, "ALB")
    assert catch.rows.row(0)[3:] == (150, 2, 75)
    assert "own.csv is set aside" in catch.summary[-1]


def test_the_newer_release_has_each_stratum_even_if_it_was_revised_down(folder):
    old = [WCPFC, "2017,12,20S,175E,10,1,5", "2018,1,20S,175E,30,1,300"]
    new = [WCPFC, "2018,1,20S,175E,20,1,100", "2018,2,20S,175E,20,1,200"]
    assert read_catch(folder(a=new, b=old), "ALB").rows["catch"].to_list() == [5, 100, 200]


def test_the_same_file_twice_counts_once(table):
    for lines in ([WCPFC, "2018,1,20S,175E,20,1,100"], one_set("fish,hooks", "100,2000")):
        assert read_catch([table(*lines)] * 2, "ALB").rows.row(0)[3:] == (100, 2, 50)


def test_the_commission_with_more_effort_has_a_shared_cell_month(folder):
    west = [WCPFC, "2018,1,20S,140W,30,1,30", "2018,2,20S,140W,10,1,10"]
    east = [IATTC, *(f"2018,{m},{flag},-17.5,-137.5,1000,7,0" for m in (1, 2) for flag in "AB")]
    catch = read_catch(folder(west=west, east=east), "ALB")
    assert catch.rows["catch", "effort"].rows() == [(30, 3), (14, 2)]


def test_tables_of_one_fishery_by_month_and_by_quarter_count_once(folder):
    monthly = [WCPFC, "2018,1,20S,175E,20,1,1", "2018,2,20S,175E,20,1,1"]
    quarterly = ["YY,QTR,flag_code,LAT5,LON5,HHOOKS,ALB_C,ALB_N", "2018,1,JP,20S,175E,30,1,1"]
    assert read_catch_records(folder(a=monthly, b=quarterly)).rows["effort"].sum() == 4


def test_files_of_other_flags_or_gears_are_added(table):
    flags = [table(IATTC, f"2018,1,{f},-17.5,-137.5,1000,7,0", name=f"{f}.csv") for f in "AB"]
    assert read_catch(flags, "ALB").rows["effort"].item() == 2
    seine = table("YY,MM,LAT5,LON5,DAYS,SETS_UNA,SKJ_C_UNA", "2018,1,00N,150E,4,3,40", name="s.csv")
    poles = table("YY,MM,LAT5,LON5,DAYS,SKJ_C", "2018,1,00N,150E,2,5", name="p.csv")
    assert read_catch([seine, poles], "SKJ").rows["effort"].item() == 6


def test_a_later_export_corrects_a_numbered_set(folder):
    header = "date,lon,lat,vessel,set,kg,hours"
    old = [header, "2020-01-03,60.21,5.31,A,1,900,1"]
    new = [header, "2020-01-03,60.71,5.31,A,1,90,1", "2020-01-04,60.71,5.31,A,2,10,1"]
    assert read_catch(folder(a=new, b=old), "COD").rows.row(0)[3:] == (100, 2, 50)


def test_two_fleets_files_that_share_a_cell_are_added_once_they_are_named(folder):
    rows = {"a": "2020-01,2.5,2.5,6,1000", "b": "2020-01,2.5,2.5,2,1000"}
    with pytest.raises(InputError, match=r"two releases.*add a column `fleet`"):
        read_catch(folder(**{name: [CELLS, row] for name, row in rows.items()}), "ALB")
    named = {name: [f"{CELLS},fleet", f"{row},{name}"] for name, row in rows.items()}
    assert read_catch(folder(**named), "ALB").rows.row(0)[3:] == (8, 2, 4)


def test_a_revised_release_that_starts_later_is_not_added(folder):
    old = [f"2020-{month:02},2.5,2.5,6,1000" for month in range(1, 11)]
    new = [f"2020-{month:02},2.5,2.5,7,1100" for month in range(6, 13)]
    with pytest.raises(InputError, match="two releases"):
        read_catch(folder(a=[CELLS, *old], b=[CELLS, *new]), "ALB")


def test_files_that_share_few_cells_are_added(folder):
    first = ["2020-01,2.5,2.5,6,1000", "2020-01,-2.5,2.5,1,1000"]
    second = ["2020-01,2.5,2.5,2,1000", "2020-01,-7.5,2.5,1,1000"]
    catch = read_catch(folder(a=[CELLS, *first], b=[CELLS, *second]), "ALB")
    assert catch.rows["catch"].sum() == 10


def test_the_day_that_databases_write_for_none_is_no_date(table):
    lines = ["2020-01-03,60.21,5.31,30,1", "2020-01-04,60.21,5.31,10,1", "1900-01-01,60.2,5.3,9,1"]
    catch = read_catch(table("date,lon,lat,kg,hours", *lines), "COD")
    assert catch.rows["cpue"].to_list() == [20]
    assert any("no date or position" in line for line in catch.summary)


def test_a_logbook_and_its_own_monthly_summary_count_once(folder):
    sets = ["date,lon,lat,catch,hooks", "2020-01-03,2.61,2.12,2,1000", "2020-01-04,2.7,2.2,4,1000"]
    catch = read_catch(folder(sets=sets, summary=[CELLS, "2020-01,2.5,2.5,6,2000"]), "ALB")
    assert catch.rows.row(0)[3:] == (6, 2, 3)


def test_a_file_for_each_species_gives_each_set_once(folder):
    header = "date,lon,lat,species,kg,hours"
    cod = [header, "2020-01-03,60.21,5.31,COD,30,1"]
    hake = [header, "2020-01-03,60.21,5.31,HKE,1,1", "2020-01-04,60.42,5.64,HKE,1,1"]
    assert read_catch(folder(cod=cod, hake=hake), "COD").rows.row(0)[3:] == (30, 2, 15)


@settings(max_examples=15, deadline=None)
@given(seed=st.integers(0, 999), has_vessels=st.booleans())
def test_exports_that_overlap_in_any_way_give_the_whole_logbook(seed, has_vessels):
    random = np.random.default_rng(seed)
    numbers = random.uniform([60, 0, 1, 1], [63, 3, 9, 5], (40, 4)).round(3)
    days = np.datetime64("2020-01-01") + np.sort(random.integers(0, 90, 40))
    logbook = pl.DataFrame(numbers, ["lon", "lat", "kg", "hours"]).with_columns(date=days)
    if has_vessels:
        logbook = logbook.with_columns(vessel=random.choice(["A", "B"], 40))
    start, middle, end = sorted(random.choice(range(1, 40), 3, replace=False))
    exports = [logbook[start:end], logbook[:middle], logbook[middle:], logbook[:end]]
    assert read_catch(exports, "COD").rows.equals(read_catch(logbook, "COD").rows)


def test_files_with_one_header_are_still_judged_alone(folder):
    header = "date,lon,lat,catch,catch_unit,hours"
    in_kg = [header, "2020-01-03,60.21,5.31,500,kg,1", "2020-01-04,60.21,5.31,500,,1"]
    in_tonnes = [header, "2020-01-05,60.21,5.31,1,t,1", "2020-01-06,60.21,5.31,2,,1"]
    assert read_catch(folder(a=in_kg, b=in_tonnes), "COD").rows["catch"].item() == 4

    header = "date,lon,lat,kg,hours"
    day_first = [header, "13/01/2020,60.21,5.31,1,1", "02/01/2020,60.21,5.31,1,1"]
    month_first = [header, "01/14/2020,60.21,5.31,1,1", "01/03/2020,60.21,5.31,1,1"]
    assert read_catch(folder(a=day_first, b=month_first), "COD").rows["catch"].item() == 4


def test_a_fault_in_one_of_many_files_is_placed(folder):
    header = "date,lon,lat,kg,hours"
    bad = [header, "2020-01-04,60.21,5.31,1,1", "", "2020-01-05,60.21,5.31,-1,1"]
    with pytest.raises(InputError, match=r"b\.csv, line 4: 'kg' is negative"):
        read_catch(folder(a=[header, "2020-01-03,60.21,5.31,1,1"], b=bad), "COD")


def test_hooks_and_days_in_one_cell_are_not_two_releases(folder):
    path = folder(a=one_set("kg,hooks", "5,1000"), b=one_set("kg,days", "7,9"))
    with pytest.raises(InputError, match="Different units cannot be added"):
        read_catch(path, "COD")
    assert read_catch(path, "COD", effort_unit="days").rows.row(0)[3:5] == (7, 9)
