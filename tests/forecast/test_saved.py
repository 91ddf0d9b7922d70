import json
import pickle
import zipfile
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from stocks import small_stock

from fishgrounds.api.forecast import backtest_cpue, forecast_cpue
from fishgrounds.errors import InputError

SAMPLES = Path(__file__).parent / "samples"
CATCH = small_stock(24).catch
EARLIER = CATCH.filter(pl.col("month") < date(2020, 10, 1))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "albacore.model"
    return path, forecast_cpue(EARLIER, "ALB", save_model=path)


def test_it_repeats_the_forecast_exactly(saved):
    path, original = saved
    again = forecast_cpue(EARLIER, "ALB", model=path)
    assert_frame_equal(again.table, original.table, check_exact=True)
    assert_frame_equal(again.skill, original.skill, check_dtypes=False)


def test_the_same_run_saves_the_same_bytes(saved, tmp_path):
    forecast_cpue(EARLIER, "ALB", save_model=tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved[0].read_bytes()


def test_it_takes_in_newer_catch(saved):
    boom = CATCH.with_columns(
        fish=pl.col("fish") * pl.when(pl.col("month") >= date(2020, 10, 1)).then(2).otherwise(1)
    )
    usual, high = (
        forecast_cpue(table, "ALB", model=saved[0], end="2021-01") for table in (CATCH, boom)
    )
    assert usual.fitted_to == date(2020, 9, 1)
    assert high.table["predicted"].mean() > 1.3 * usual.table["predicted"].mean()


@pytest.mark.parametrize(
    ("catch", "options", "message"),
    [
        (CATCH, {"species": "YFT"}, "species ALB, but this run has YFT"),
        (CATCH, {"cell": 10}, "cell size 5.0, but this run has 10"),
        (CATCH, {"start": "2020-06"}, "after this forecast's origin"),
        (CATCH, {"level": 0.9}, "holds 80% intervals"),
        (CATCH.with_columns(pl.col("lat") + 40), {}, "other waters"),
        (CATCH.rename({"fish": "kg"}), {}, "kg per 1000 hooks"),
    ],
)
def test_it_refuses_other_data(saved, catch, options, message):
    with pytest.raises(InputError, match=message):
        forecast_cpue(catch, model=saved[0], **{"species": "ALB"} | options)


def test_a_table_in_hundreds_of_hooks_is_converted_to_the_model_s_unit(saved):
    hundreds = EARLIER.with_columns(pl.col("hooks") / 100).rename({"hooks": "hooks (100)"})
    assert_frame_equal(forecast_cpue(hundreds, "ALB", model=saved[0]).table, saved[1].table)


@pytest.mark.parametrize("label", ["gear", "fleet"])
def test_it_refuses_another_gear_or_fleet(label, tmp_path):
    both = pl.concat(CATCH.with_columns(pl.lit(name).alias(label)) for name in ("deep", "shallow"))
    path = tmp_path / "deep.model"
    forecast_cpue(both, "ALB", model="climatology", save_model=path, **{label: "deep"})
    assert forecast_cpue(both, "ALB", model=path, **{label: "DEEP"}).model == "climatology"
    for choice in ({label: "shallow"}, {}):
        with pytest.raises(InputError, match=f"{label} deep, but this run has"):
            forecast_cpue(both, "ALB", model=path, **choice)


def test_ocean_variables_may_come_in_another_order():
    stored = SAMPLES / "stored"
    forecast = partial(forecast_cpue, stored / "catch.parquet", "ALB", ocean=stored / "ocean.nc")
    for name in ("auto", "bp"):
        model = stored / "format_1" / f"{name}.model"
        usual = forecast(model=model, end="2021-01")
        backwards = usual.basis.ocean["variable"].reverse().to_list()
        reordered = forecast(model=model, end="2021-01", variables=backwards)
        assert reordered.basis.ocean["variable"].to_list() == backwards
        assert_frame_equal(reordered.table, usual.table)


def test_a_unit_may_be_spelt_in_another_way(saved, tmp_path):
    with np.load(saved[0]) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].item())
    header["subject"]["cpue_unit"] = "no per thousand hooks"
    np.savez(tmp_path / "spelt.npz", **arrays | {"header": json.dumps(header)})
    table = forecast_cpue(EARLIER, "ALB", model=tmp_path / "spelt.npz").table
    assert_frame_equal(table, saved[1].table)


def test_it_cannot_be_backtested(saved):
    with pytest.raises(InputError, match="may have seen the test years"):
        backtest_cpue(CATCH, "ALB", 2020, models=str(saved[0]))


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:900] + bytes(20) + content[920:],
        lambda content: pickle.dumps({"model": "auto"}),
    ],
)
def test_a_damaged_file(saved, tmp_path, damage):
    (tmp_path / "bad").write_bytes(damage(saved[0].read_bytes()))
    with pytest.raises(InputError, match="bad: is damaged"):
        forecast_cpue(CATCH, "ALB", model=tmp_path / "bad")


@pytest.mark.parametrize(("version", "message"), [(3, "format 3"), (2, "the model 'next'")])
def test_a_file_from_a_newer_version(tmp_path, version, message):
    header = {"format": "fishgrounds forecast model", "format_version": version, "model": "next"}
    np.savez(tmp_path / "new.npz", header=json.dumps(header))
    with pytest.raises(InputError, match=f"{message}, from a newer fishgrounds"):
        forecast_cpue(CATCH, "ALB", model=tmp_path / "new.npz")


def test_a_file_that_lacks_a_setting_is_not_given_today_s_default(saved, tmp_path):
    with np.load(saved[0]) as archive:
        arrays = dict(archive)
    setup = json.loads(arrays["state.setup"].item())
    del setup["channels"]["settings"]["cpue_offset"]
    np.savez(tmp_path / "short.npz", **arrays | {"state.setup": json.dumps(setup)})
    with pytest.raises(InputError, match="is damaged"):
        forecast_cpue(CATCH, "ALB", model=tmp_path / "short.npz")


def test_a_file_that_claims_more_than_memory_holds(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "vast", "w") as archive,
        archive.open("header.npy", "w") as member,
    ):
        np.lib.format.write_array_header_1_0(
            member, {"descr": "<f8", "fortran_order": False, "shape": (10**17,)}
        )
    with pytest.raises(InputError, match="vast: is damaged"):
        forecast_cpue(CATCH, "ALB", model=tmp_path / "vast")


def test_it_replaces_only_an_earlier_model(saved, tmp_path):
    CATCH.write_csv(catch := tmp_path / "catch.csv")
    for taken in (catch, tmp_path, tmp_path / "out" / "forecast.csv"):
        with pytest.raises(InputError, match="`save_model`"):
            forecast_cpue(
                catch, "ALB", tmp_path / "out", model="climatology", end="2021-01", save_model=taken
            )
    assert len(pl.read_csv(catch)) == len(CATCH)
    assert "predicted" in pl.read_csv(tmp_path / "out" / "forecast.csv")

    (earlier := tmp_path / "earlier").write_bytes(saved[0].read_bytes())
    forecast_cpue(catch, "ALB", model="climatology", save_model=earlier)
    assert forecast_cpue(catch, "ALB", model=earlier).model == "climatology"


def test_a_file_of_format_1_still_gives_its_forecast():
    """Users keep such files, so the samples are never made again."""
    model, catch, ocean = (
        SAMPLES / name for name in ("format_1.model", "format_1_catch.csv", "format_1_sst.nc")
    )
    expected = pl.read_csv(SAMPLES / "format_1_forecast.csv")
    table = forecast_cpue(catch, "ALB", ocean=ocean, model=model, end="2021-03").table
    assert_frame_equal(table.select(expected.columns), expected, check_dtypes=False, abs_tol=1e-3)
