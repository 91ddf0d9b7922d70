import json
import shutil
import subprocess
from datetime import date

import polars as pl
import pytest
import shapely
import xarray as xr
from polars.testing import assert_frame_equal
from stocks import small_stock, with_another_future

from fishgrounds.api.demo import demo_forecast
from fishgrounds.api.forecast import forecast_cpue
from fishgrounds.cli.app import run
from fishgrounds.errors import InputError

SPECIES = "<b>$x$"
UNFISHED, NEW, WINTER = (177.5, -27.5), (-177.5, -22.5), (-172.5, -32.5)


def at(cell):
    return (pl.col("lon") == cell[0]) & (pl.col("lat") == cell[1])


@pytest.fixture(scope="module")
def catch():
    rows = small_stock(48).catch.with_columns(pl.col("species").replace("ALB", SPECIES))
    newest = pl.col("month") >= pl.col("month").filter(at(NEW)).unique().top_k(2).min()
    return rows.filter(
        ~at(UNFISHED), ~at(NEW) | newest, ~at(WINTER) | pl.col("month").dt.month().is_between(6, 8)
    )


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("forecast")


@pytest.fixture(scope="module")
def forecast(catch, out):
    return forecast_cpue(catch.to_pandas(), SPECIES, out, today=date(2021, 3, 15))


def test_every_cell_and_month_is_written_within_its_interval(forecast, out):
    written = pl.read_csv(out / "forecast.csv")
    assert written.columns[:7] == ["month", "lead", "lon", "lat", "predicted", "lower", "upper"]
    assert (len(written), written.row(0)[:2], written.row(-1)[:2]) == (
        16 * 12,
        ("2021-01", 1),
        ("2021-12", 12),
    )
    assert written.select(
        ((pl.col("lower") >= 0) & pl.col("predicted").is_between("lower", "upper")).all()
    ).item()


@pytest.mark.parametrize(
    ("cell", "flag"), [(UNFISHED, "no history"), (NEW, "little history"), (WINTER, "out of season")]
)
def test_a_thinly_known_cell_is_forecast_flagged_wider_and_not_ranked(forecast, cell, flag):
    january = forecast.table.filter(lead=1).with_columns(
        width=pl.col("upper").sqrt() - pl.col("lower").sqrt()
    )
    row, known = (
        january.row(by_predicate=at(cell), named=True),
        january.filter(pl.col("flag").is_null()),
    )
    assert (row["flag"], row["rank"]) == (flag, None)
    assert known["predicted"].min() / 2 < row["predicted"] < known["predicted"].max() * 1.5
    assert row["width"] > known.sort((pl.col("predicted") - row["predicted"]).abs())["width"][0]


def test_usual_and_recent_effort_by_hand(forecast, catch):
    cell = (172.5, -22.5)
    rows, row = (
        catch.filter(at(cell), species=SPECIES),
        forecast.table.filter(at(cell), lead=7).row(0, named=True),
    )
    july = rows.filter(pl.col("month").dt.month() == 7)
    assert row["usual"] == pytest.approx(1000 * july["fish"].sum() / july["hooks"].sum())
    assert row["anomaly"] == pytest.approx(row["predicted"] - row["usual"])
    assert row["recent_effort"] == pytest.approx(
        rows.filter(pl.col("month").dt.year() == 2020)["hooks"].sum() / 1000
    )
    assert forecast.table.filter(at(WINTER), lead=1)["usual"].item() is None


def test_the_report_opens_on_the_present_month_and_keeps_text_as_text(forecast, out):
    page = (out / "report.html").read_text(encoding="utf-8")
    assert '<div data-month="2021-03">' in page
    assert "already past" not in page
    assert SPECIES not in page
    assert "&lt;b&gt;$x$" in page


def test_the_netcdf_holds_the_same_numbers(forecast, out):
    with xr.open_dataset(out / "forecast.nc") as dataset:
        assert dataset["upper"].count() == len(forecast.table)
        for row in forecast.table.gather_every(17).iter_rows(named=True):
            value = dataset["upper"].sel(time=str(row["month"]), lon=row["lon"], lat=row["lat"])
            assert value.item() == pytest.approx(row["upper"])


@pytest.mark.skipif(not shutil.which("gdalinfo"), reason="GDAL's programs are not installed")
def test_gdal_places_the_netcdf(forecast, out):
    command = ["gdalinfo", "-json", f'NETCDF:"{out / "forecast.nc"}":predicted']
    info = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert info["geoTransform"] == [-180, 5, 0, -15, 0, -5]
    assert 'ID["EPSG",4326]' in info["coordinateSystem"]["wkt"]
    assert len(info["bands"]) == 12


def zone_file(path, **boxes):
    features = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": shapely.geometry.mapping(shapely.box(*box)),
        }
        for name, box in boxes.items()
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def test_only_cells_that_overlap_a_zone_are_ranked(catch, tmp_path):
    zones = zone_file(
        tmp_path / "zones.geojson",
        **{"=across": (175, -20, -175, -15), "<i>dot": (176, -17, 177, -16)},
    )
    table = forecast_cpue(
        catch, SPECIES, tmp_path / "out", zones=zones, model="climatology", end="2021-01"
    ).table
    ranked = table.drop_nulls("rank").sort("rank")
    assert set(ranked.select("lon", "lat", "zone").rows()) == {
        (177.5, -17.5, "<i>dot; =across"),
        (-177.5, -17.5, "=across"),
    }
    assert (len(table), ranked["rank"].to_list()) == (16, [1, 2])
    assert ranked["predicted"].is_sorted(descending=True)
    assert "&lt;i&gt;dot" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")

    with pytest.raises(InputError, match="none of its zones overlaps"):
        forecast_cpue(catch, SPECIES, zones=zone_file(tmp_path / "far.geojson", far=(0, 0, 1, 1)))


def test_a_cell_is_not_ranked_in_a_month_that_touches_its_closure(catch, tmp_path):
    zones = zone_file(
        tmp_path / "zones.geojson", nursery=(175, -20, 180, -15), licence=(170, -25, 180, -15)
    )
    dates = '"closed_from": "02-20", "closed_to": "03-31", "name": "nursery"'
    zones.write_text(zones.read_text().replace('"name": "nursery"', dates))
    result = forecast_cpue(catch, SPECIES, zones=zones, end="2021-04")
    nursery = result.table.filter(at((177.5, -17.5)))
    assert nursery["closed"].to_list() == [None, "nursery", "nursery", None]
    assert nursery["rank"].is_null().to_list() == [False, True, True, False]
    assert result.table.filter(lead=2)["rank"].count() > 0
    assert "2 cell-months are not ranked" in " ".join(result.summary)


def test_it_warns_when_every_zone_is_closed(catch, tmp_path):
    zones = zone_file(tmp_path / "zones.geojson", nursery=(175, -20, 180, -15))
    zones.write_text(zones.read_text().replace('"name"', '"closed_from": "2020-01-01", "name"'))
    out = tmp_path / "out"
    result = forecast_cpue(catch, SPECIES, out, zones=zones, model="climatology", end="2021-01")
    assert result.table["rank"].count() == 0
    assert "no cell of the zones is open" in " ".join(result.summary)


def test_starting_within_the_data_hides_the_rest(tmp_path):
    tables = []
    for number, stock in enumerate(
        [small_stock(), with_another_future(small_stock(), date(2020, 3, 1))]
    ):
        stock.ocean.to_netcdf(ocean := tmp_path / f"{number}.nc")
        tables.append(forecast_cpue(stock.catch, "ALB", ocean=ocean, start="2020-04").table)
    assert_frame_equal(*tables, check_exact=True)


def test_two_months_in_one_cell_are_enough_and_one_is_not(tmp_path):
    table = pl.DataFrame(
        {"month": ["2020-01", "2020-02"], "lon": 2.5, "lat": 2.5, "catch": 0, "effort": 3}
    )
    assert (
        forecast_cpue(table, "X", tmp_path, cell=5, end="2020-05").table["predicted"].to_list()
        == [0] * 3
    )
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "already past" in page
    assert "too short to test leads over 1" in page
    with pytest.raises(InputError, match="only one month"):
        forecast_cpue(table.head(1), "X", cell=5)


def test_the_backtest_command(catch, tmp_path, capsys):
    catch.write_csv(tmp_path / "catch.csv")
    command = [
        "backtest",
        str(tmp_path / "catch.csv"),
        "--species",
        SPECIES,
        "--out",
        str(tmp_path / "out"),
    ]
    assert (
        run(
            [
                *command,
                "--test-years",
                "2019-2020",
                "--leads",
                "1,36",
                "--region",
                "-180,-170,-35,-15",
            ]
        )
        == 0
    )
    assert "At lead 36" in capsys.readouterr().out

    predictions, scores = (
        pl.read_csv(tmp_path / "out" / name) for name in ("predictions.csv", "scores.csv")
    )
    columns = ["model", "lead", "month", "lon", "lat", "observed", "predicted", "lower", "upper"]
    assert predictions.columns[:9] == columns
    assert scores["model"].unique(maintain_order=True).to_list() == [
        "auto",
        "climatology",
        "last-value",
        "constant",
    ]
    error = (
        predictions.filter(model="auto", lead=1)
        .select(pl.col("predicted") - pl.col("observed"))
        .to_numpy()
    )
    assert scores["rmse"][0] == pytest.approx((error**2).mean() ** 0.5, abs=1e-5)
    assert SPECIES not in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")

    assert run([*command, "--test-years", "2020", "--model", "oracle"]) == 1
    assert "no forecast model called 'oracle'" in capsys.readouterr().err


def test_the_demo_forecasts_the_coming_year_better_than_climatology(tmp_path):
    result = demo_forecast(tmp_path)
    assert len(result.coming_months) == 12
    assert result.skill["skill"][0] > 0.05
    logbook = pl.read_csv(tmp_path / "inputs" / "simulated_longline_logbook.csv")
    assert len(logbook) == 24 * 3 * 20
    assert "are simulated" in (tmp_path / "forecast" / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "command", [["forecast", "--to", "2021-01"], ["backtest", "--test-years", "2020"]]
)
def test_ocean_variables_are_named_chosen_and_recorded(command, tmp_path, capsys):
    stock, catch, ocean = small_stock(), tmp_path / "catch.csv", tmp_path / "ocean.nc"
    stock.catch.write_csv(catch)
    stock.ocean.assign(uo=stock.ocean["sst"].drop_attrs(deep=False)).to_netcdf(ocean)
    command = [
        *command,
        str(catch),
        "--species",
        "ALB",
        "--model",
        "climatology",
        "--out",
        str(tmp_path / "out"),
    ]
    command += ["--name", "current=uo", "--variable", "current"]
    assert run(command) == 1
    assert "Add --ocean" in capsys.readouterr().err

    assert run([*command, "--ocean", str(ocean)]) == 0
    record = json.loads((tmp_path / "out" / "run.json").read_text(encoding="utf-8"))
    assert record["ocean"] == [str(ocean)]
    assert (record["variables"], record["names"]) == ({"current": "ocean.nc"}, {"current": "uo"})


def test_one_report_after_years_of_none_is_questioned_and_keeps_an_interval():
    rows = small_stock().catch.filter(species="ALB")
    result = forecast_cpue(
        pl.concat([rows, rows.tail(1).with_columns(month=date(2026, 1, 1))]), "ALB", end="2026-02"
    )
    assert any("between 2020-12 and the newest month, 2026-01" in line for line in result.summary)
    assert (result.table["upper"] > 1.2 * result.table["lower"]).all()
