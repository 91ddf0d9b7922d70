import json
import shutil
import subprocess

import polars as pl
import pyogrio
import pytest
import shapely
from voyages import pings, trawl_day

from fishgrounds import map_effort
from fishgrounds.cli.app import run
from fishgrounds.effort import overview
from fishgrounds.geo import Grid


def an_hour(vessel, month, lon=123.05):
    return pings(
        (f"2021-{month:02}-10 00:00", lon, 36.05),
        (f"2021-{month:02}-10 01:00", lon, 36.05),
        vessel=vessel,
    )


def snapshot(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def test_public_hides_each_month_that_has_too_few_vessels(tmp_path):
    map_effort(
        [an_hour("A", 1), an_hour("B", 1), an_hour("B", 2), an_hour("C", 3)],
        tmp_path,
        model="labels",
    )
    assert (
        tmp_path / "public/effort.csv"
    ).read_text() == "month,lon,lat,fishing_hours,kw_hours,vessels\n"
    assert "No cell has enough vessels" in (tmp_path / "public/report.html").read_text(
        encoding="utf-8"
    )


def test_public_is_the_same_with_or_without_the_hidden_fishing(tmp_path):
    crowd = [an_hour(name, 1) for name in "ABC"]
    register = pl.DataFrame({"vessel": ["A", "D"], "power_kw": [123, 456]})
    map_effort(crowd, tmp_path / "crowd", model="labels", vessels=register)
    map_effort(
        [*crowd, an_hour("D", 1, 125.05), an_hour("A", 2)],
        tmp_path / "all",
        model="labels",
        vessels=register,
    )
    assert snapshot(tmp_path / "crowd/public") == snapshot(tmp_path / "all/public")
    assert pl.read_csv(tmp_path / "all/public/effort.csv").rows() == [
        ("2021-01", 123.05, 36.05, 3, None, 3)
    ]


def test_ids_are_text_everywhere(tmp_path):
    map_effort(
        [an_hour(name, 1) for name in ("007", "7", "=1+1", "<b>x")], tmp_path, model="labels"
    )
    assert pl.read_csv(tmp_path / "hours.csv", infer_schema=False)["vessel"].to_list() == [
        "007",
        "7",
        "<b>x",
        "'=1+1",
    ]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;x" in page
    assert "<b>x" not in page


def test_bad_input_gives_one_message_and_leaves_earlier_results(tmp_path, capsys):
    trawl_day().write_csv(tmp_path / "good.csv")
    (tmp_path / "bad.csv").write_text("vessel,time,lon,lat\nA,0918 23:59:50,123,36\n")
    assert (
        run(["effort", str(tmp_path / "good.csv"), "--out", str(tmp_path / "out"), "--keep-pings"])
        == 0
    )
    assert "Found 8.0 fishing hours" in capsys.readouterr().out
    before = snapshot(tmp_path / "out")
    assert run(["effort", str(tmp_path / "bad.csv"), "--out", str(tmp_path / "out")]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert "bad.csv, line 2" in message
    assert snapshot(tmp_path / "out") == before
    assert sorted(before) == sorted([*json.loads(before["run.json"])["outputs"], "run.json"])


def test_geopackage(tmp_path):
    across = pings(
        ("2021-09-01 00:00", 179.95, 0.05), ("2021-09-01 01:00", -179.95, 0.05), vessel="D"
    )
    map_effort([across, *(an_hour(name, 1) for name in "ABC")], tmp_path, model="labels", gis=True)
    meta, _, shapes, fields = pyogrio.raw.read(tmp_path / "effort.gpkg", "hauls")
    assert (meta["crs"], fields[0].tolist()) == ("EPSG:4326", list("ABCD"))
    assert shapely.from_wkb(shapes[3]).bounds == pytest.approx((179.95, 0.05, 180.05, 0.05))
    assert pyogrio.list_layers(tmp_path / "public/effort.gpkg").tolist() == [["cells", "Polygon"]]
    (cell,) = shapely.from_wkb(pyogrio.raw.read(tmp_path / "public/effort.gpkg")[2])
    assert cell.bounds == pytest.approx((123, 36, 123.1, 36.1))
    if shutil.which("ogrinfo"):
        described = subprocess.run(
            ["ogrinfo", "-so", tmp_path / "effort.gpkg", "cells"], capture_output=True, text=True
        )
        assert (
            "Feature Count: 3" in described.stdout,
            "WGS 84" in described.stdout,
            described.stderr,
        ) == (
            True,
            True,
            "",
        )


def test_hotspots_join_touching_cells_also_across_180(monkeypatch):
    rows = [
        (179.95, 0.05, 30.0),
        (-179.95, 0.15, 20.0),
        (10.05, 0.05, 25.0),
        *((50.05 + n, 0.05, 10.0) for n in range(7)),
    ]
    cells = pl.DataFrame(rows, ["lon", "lat", "fishing_hours"], orient="row")
    cells = cells.with_columns(month=pl.date(2021, 1, 1), kw_hours=pl.lit(None, pl.Float64))
    view = overview.Overview(Grid(0.1))
    view.add(cells)
    assert view.hotspots().select("lon", "fishing_hours", "peak", "cells").rows() == [
        (179.95, 50, 30, 2),
        (10.05, 25, 25, 1),
    ]
    monkeypatch.setattr(overview, "MAX_CELL_MONTHS", 8)
    view.add(cells)
    assert (view.grid.size > 1, view.cells["fishing_hours"].sum()) == (True, 290)
