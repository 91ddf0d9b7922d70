"""Forecasts and backtests as plain objects, and the notes that they carry."""

import html
import json
import pickle
import re
from datetime import date

import polars as pl
import pytest
import xarray as xr
from folders import files_in
from stocks import small_stock

from fishgrounds import InputError, backtest_cpue, forecast_cpue
from fishgrounds.cli.app import run

STOCK = small_stock(months=20)
QUICK = {"model": "climatology", "today": date(2021, 1, 15)}


@pytest.fixture(scope="module", params=["forecast", "backtest"])
def written(request, tmp_path_factory):
    """A result whose ocean file is gone, and the folder that it was written to."""
    folder = tmp_path_factory.mktemp(request.param)
    ocean = folder / "sst.nc"
    STOCK.ocean.to_netcdf(ocean)
    shared = {"out": folder / "out", "ocean": ocean, "progress": lambda *stage: None}
    if request.param == "forecast":
        result = forecast_cpue(STOCK.catch, "ALB", end="2021-2", notice="A {x}", **shared, **QUICK)
    else:
        result = backtest_cpue(STOCK.catch, "ALB", 2020, 1, models="last-value", **shared)
    ocean.unlink()
    return result, folder / "out"


def test_an_unpickled_result_saves_the_same_files(written, tmp_path):
    result, out = written
    pickle.loads(pickle.dumps(result)).save(tmp_path)
    assert files_in(tmp_path) == files_in(out)


def test_a_notebook_shows_the_summary_and_a_figure(written):
    shown = written[0]._repr_html_()
    assert "There are only 20 months" in shown
    assert shown.count("<img") == 1


def test_the_dataset_is_that_of_the_file(tmp_path):
    forecast = forecast_cpue(STOCK.catch, "ALB", tmp_path, end="2021-02", **QUICK)
    dataset = forecast.to_xarray()
    xr.testing.assert_identical(dataset, xr.load_dataset(tmp_path / "forecast.nc"))
    best = forecast.table.filter(lead=2, rank=1).row(0, named=True)
    value = dataset["predicted"].sel(time="2021-02-01", lon=best["lon"], lat=best["lat"])
    assert value.item() == pytest.approx(best["predicted"])


def test_a_vast_grid_is_left_out_and_not_loaded(tmp_path):
    far_apart = pl.DataFrame({"lon": [-30.005, 60.005], "lat": [-40.005, 5.005]})
    months = pl.DataFrame({"month": ["2020-11", "2020-12"], "catch": 1, "effort": 1})
    catch = months.join(far_apart, how="cross")
    forecast = forecast_cpue(catch, "X", cell=0.01, **QUICK)
    assert "forecast.nc is left out" in forecast.summary[-1]
    with pytest.raises(InputError, match="Use its `table`"):
        forecast.to_xarray()


@pytest.mark.parametrize("command", [["forecast", "--from=2020-9", "--to=2020-9"], ["backtest"]])
def test_the_terminal_the_report_and_the_record_have_the_same_chinese_notes(
    command, tmp_path, capsys
):
    STOCK.catch.write_csv(tmp_path / "catch.csv")
    out = tmp_path / "out"
    options = ["--species=ALB", "--model=climatology", "--language=zh", f"--out={out}"]
    assert run([*command, str(tmp_path / "catch.csv"), *options]) == 0

    printed = capsys.readouterr().out
    page = html.unescape((out / "report.html").read_text(encoding="utf-8"))
    notes = json.loads((out / "run.json").read_bytes())["notes"]
    assert {"finding", "warning"} <= {note["severity"] for note in notes}
    for note in notes:
        assert note["text"] in printed
        assert note["text"] in page
        assert re.search("[一-鿿]", note["text"])


def test_a_note_keeps_its_numbers():
    forecast = forecast_cpue(STOCK.catch, "ALB", start=2021, **QUICK)
    (best,) = [note for note in forecast.notes if note.values.get("rank") == 1]
    assert best.values["predicted"] == forecast.table.filter(lead=1, rank=1)["predicted"].item()


def test_a_table_in_two_files_gives_the_same_forecast(tmp_path):
    paths = [tmp_path / "2019.csv", tmp_path / "2020.csv"]
    for path in paths:
        STOCK.catch.filter(pl.col("month").dt.year() == int(path.stem)).write_csv(path)
    options = ["--species=ALB", "--model=climatology", "--to=2021-01", f"--out={tmp_path / 'out'}"]
    assert run(["forecast", *map(str, paths), *options]) == 0

    whole = forecast_cpue(STOCK.catch, "ALB", end="2021-01", **QUICK).table
    predicted = pl.read_csv(tmp_path / "out" / "forecast.csv")["predicted"]
    assert predicted.to_list() == pytest.approx(whole["predicted"].to_list(), abs=1e-6)
    assert "2019.csv, 2020.csv" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
