import json
import pickle
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from voyages import sail, trawl_day

from fishgrounds import map_effort
from fishgrounds.cli.app import run
from fishgrounds.effort import outputs

FLEET = pl.concat(trawl_day(vessel=name, seed=ord(name)) for name in "ABC")
VESSELS = pl.DataFrame(
    {"vessel": ["A", "B"], "power_kw": [100, 200], "gear": ["OTB", "TBB"], "home": ["X", None]}
)
LANDINGS = pl.DataFrame({"vessel": ["A"], "date": ["2021-09-01"], "species": ["cod"], "kg": [80]})
EVERYTHING = {
    "vessels": VESSELS,
    "landings": LANDINGS,
    "by": "gear",
    "keep_pings": True,
    "gis": True,
}


def files_in(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


@pytest.mark.parametrize("first_out", [None, "first"])
def test_a_pickled_result_saves_the_files_that_out_gives(tmp_path, first_out):
    map_effort(FLEET, tmp_path / "at once", **EVERYTHING)
    result = map_effort(FLEET, first_out and tmp_path / first_out, **EVERYTHING)
    assert len(result.pings.collect()) == len(FLEET)
    stored = pickle.dumps(result)
    (tmp_path / "first" / "pings.parquet").unlink(missing_ok=True)
    pickle.loads(stored).save(tmp_path / "later")

    at_once, later = (files_in(tmp_path / name) for name in ("at once", "later"))
    assert at_once.keys() == later.keys()
    differing = {path.suffix for path in at_once if at_once[path] != later[path]}
    assert differing <= {".parquet", ".gpkg"}  # which hold times of writing, or other row groups
    pings = (pl.read_parquet(tmp_path / name / "pings.parquet") for name in ("at once", "later"))
    assert_frame_equal(*pings)


def test_a_notebook_shows_the_map_and_the_notes():
    page = map_effort(FLEET, notice="<b>{x}")._repr_html_()
    assert "Map of fishing effort" in page
    assert "Warning: &lt;b&gt;{x}" in page


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_same_notes_everywhere(tmp_path, capsys, language):
    FLEET.write_csv(tmp_path / "pings.csv")
    command = ["effort", tmp_path / "pings.csv", "--language", language, "--out", tmp_path / "out"]
    assert run(list(map(str, command))) == 0
    printed = capsys.readouterr().out.splitlines()
    assert tuple(printed[:-2]) == map_effort(tmp_path / "pings.csv", language=language).summary

    notes = json.loads((tmp_path / "out/run.json").read_bytes())["notes"]
    page = (tmp_path / "out/report.html").read_text("utf-8").replace("&#39;", "'")
    assert {note["severity"] for note in notes} == {"finding", "detail", "warning"}
    assert len(notes) == len(printed) - 2
    for note in notes:
        assert note["text"] in page
        assert any(line.endswith(note["text"]) for line in printed)
        assert note["text"].isascii() == (language == "en")


def test_effort_by_several_things():
    table = map_effort(FLEET, vessels=VESSELS, by=["family", "Home", "gear"], cell=5).effort_by
    rows = table.select("family", "Home", "gear", pl.col("fishing_hours").round()).rows()
    assert rows == [("trawl", "X", "OTB", 8), ("trawl", None, "TBB", 8), ("trawl", None, None, 8)]


NEW_TABLE = """
import polars as pl
from fishgrounds.effort.ledger import IS_FISHING
from fishgrounds.effort.output import RowsOutput

class Towed(RowsOutput):
    names = ("towed",)

    def measure(self, batch):
        by_cell = batch.ledger.filter(IS_FISHING).group_by("vessel", "column").agg(pl.sum("km"))
        return batch.with_names(by_cell)
"""


def test_a_new_table_is_one_new_file_and_the_ledger_shares_distance(tmp_path, monkeypatch):
    (tmp_path / "towed.py").write_text(NEW_TABLE)
    monkeypatch.setattr(outputs, "__path__", [*outputs.__path__, str(tmp_path)])
    outputs.all_outputs.cache_clear()
    try:
        track = sail((2, 6, 90, 1), at=(0.95, 0.0), minutes=60)
        result = map_effort(track, tmp_path / "out", model="labels", cell=1)
        # Twelve miles along the equator, of which 0.05 degrees lie west of 1 degree east.
        assert result.towed["km"].to_list() == pytest.approx([5.56, 22.224 - 5.56], abs=0.01)
        assert len(pl.read_csv(tmp_path / "out/towed.csv")) == 2
    finally:
        outputs.all_outputs.cache_clear()
        sys.modules.pop(f"{outputs.__name__}.towed")
