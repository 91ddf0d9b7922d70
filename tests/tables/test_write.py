import errno
import json
import sys
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import shapely
import xarray as xr

from fishgrounds import map_effort
from fishgrounds.effort.gis import add_to_layer, as_wkb
from fishgrounds.errors import InputError, OutputError
from fishgrounds.netcdf import write_netcdf
from fishgrounds.tables import output_file, output_folder, spill, write, write_csv


def publish(out, files, command="effort", inputs=()):
    with output_folder(out, command, {}, inputs) as folder:
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)


def contents(out):
    return {
        p.relative_to(out).as_posix(): p.read_text()
        for p in out.rglob("*")
        if p.is_file() and p.stem != "run"
    }


def test_text_stays_text_and_chinese_is_marked_for_excel(tmp_path):
    table = pl.DataFrame(
        {"vessel": ["=1+1", "鲁荣渔"], "month": [date(2021, 9, 1)] * 2, "hours": [-1.23456, 1e-7]}
    )
    write_csv(table, tmp_path / "a.csv", decimals=2)
    assert (
        tmp_path / "a.csv"
    ).read_bytes().decode() == "\ufeffvessel,month,hours\n'=1+1,2021-09,-1.23\n鲁荣渔,2021-09,0\n"


def test_a_rerun_replaces_only_its_own_files_and_leaves_none_stale(tmp_path):
    publish(tmp_path, {"a.csv": "1", "public/stale.csv": "1"})
    (tmp_path / "mine.txt").write_text("keep")
    publish(tmp_path, {"a.csv": "2"})
    assert contents(tmp_path) == {"a.csv": "2", "mine.txt": "keep"}
    assert json.loads((tmp_path / "run.json").read_text())["outputs"] == ["a.csv"]


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), OutputError)],
)
def test_a_failure_leaves_earlier_results(tmp_path, failure, seen):
    publish(tmp_path, {"a.csv": "1"})
    with pytest.raises(seen), output_folder(tmp_path, "effort", {}) as folder:
        (folder / "a.csv").write_text("half")
        raise failure
    assert contents(tmp_path) == {"a.csv": "1"}


def test_a_failed_rename_is_undone(tmp_path, monkeypatch):
    publish(tmp_path, {"a.csv": "1", "b.csv": "1"})
    replace = Path.replace

    def locked(source, target):
        if source.parent.name == "new" and source.name == "b.csv":
            raise PermissionError(errno.EACCES, "in use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(OutputError, match="in use"):
        publish(tmp_path, {"a.csv": "2", "b.csv": "2"})
    assert contents(tmp_path) == {"a.csv": "1", "b.csv": "1"}


def test_users_files_inputs_and_other_commands_results_are_never_replaced(tmp_path):
    publish(tmp_path, {"a.csv": "1"})
    (tmp_path / "mine.csv").write_text("keep")
    with pytest.raises(InputError, match="not written by fishgrounds"):
        publish(tmp_path, {"mine.csv": "2"})
    with pytest.raises(InputError, match="results of `fishgrounds effort`"):
        publish(tmp_path, {}, command="forecast")
    with pytest.raises(InputError, match="is an input"):
        publish(tmp_path, {}, inputs=[tmp_path / "a.csv"])
    assert contents(tmp_path) == {"a.csv": "1", "mine.csv": "keep"}


def test_one_run_at_a_time(tmp_path):
    with output_folder(tmp_path, "effort", {}), pytest.raises(OutputError, match="another run"):
        publish(tmp_path, {})


@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX modes and links")
def test_a_replaced_file_keeps_its_link_and_stays_private(tmp_path):
    target = tmp_path / "private.csv"
    target.write_text("old")
    target.chmod(0o600)
    link = tmp_path / "link.csv"
    link.symlink_to(target)
    with output_file(link) as draft:
        draft.write_text("new")
    assert link.is_symlink()
    assert target.read_text() == "new"
    assert target.stat().st_mode & 0o777 == 0o600


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "final.csv"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(OutputError, match="read-only"), output_file(path) as draft:
        draft.write_text("new")
    assert path.read_text() == "old"


def test_on_windows_finished_files_are_made_anew_outside_the_private_folder(tmp_path, monkeypatch):
    """The owner-only mode stands in for the access list that a draft inherits on Windows."""
    monkeypatch.setattr(write, "_RENAME_KEEPS_PRIVATE", True)
    (tmp_path / "usual").touch()
    usual_mode = (tmp_path / "usual").stat().st_mode
    out = tmp_path / "out"
    publish(out, {"stale.csv": "0"})

    def write_privately(draft):
        draft.parent.mkdir(exist_ok=True)
        draft.touch(0o600)
        draft.write_text("1")

    with output_folder(out, "effort", {}) as folder:
        write_privately(folder / "public" / "a.csv")
        assert folder.parent.stat().st_mode & 0o077 == 0
    with output_file(out / "b.csv") as draft:
        write_privately(draft)
        assert draft.parent.stat().st_mode & 0o077 == 0

    assert contents(out) == {"public/a.csv": "1", "b.csv": "1"}
    assert {(out / name).stat().st_mode for name in contents(out)} == {usual_mode}
    assert not list(out.glob(".*"))


@pytest.fixture
def full_disk():
    """No file may grow past 1 kB within the block. Python ignores the signal that this sends."""
    resource = pytest.importorskip("resource")

    @contextmanager
    def limited():
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    return limited


WRITERS = {
    "csv": write_csv,
    "parquet": pl.DataFrame.write_parquet,
    "lazy parquet": lambda table, path: table.lazy().sink_parquet(path),
    "geopackage": lambda table, path: add_to_layer(path, "cells", "Point", table),
    "netcdf": lambda table, path: write_netcdf(xr.Dataset({"n": ("n", table["n"])}), path),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_full_disk_is_explained_for_every_kind_of_file(tmp_path, full_disk, kind):
    table = pl.DataFrame({"n": np.random.default_rng(0).random(1000)})
    if kind == "geopackage":
        table = table.with_columns(as_wkb(shapely.points(table["n"], table["n"])))
    publish(tmp_path, {"a": "earlier"})
    with (
        pytest.raises(OutputError, match="cannot be written"),
        full_disk(),
        output_folder(tmp_path, "effort", {}) as folder,
    ):
        WRITERS[kind](table, folder / "a")
    assert contents(tmp_path) == {"a": "earlier"}


def test_a_full_disk_for_scratch_files_is_explained(full_disk, monkeypatch):
    monkeypatch.setattr(spill, "_IN_MEMORY_BYTES", 1)
    track = pl.DataFrame({"time": pl.date_range(date(2021, 1, 1), date(2021, 12, 1), eager=True)})
    track = track.with_columns(pl.col("time").cast(pl.Datetime), vessel=1, lon=124.0, lat=35.0)
    with pytest.raises(OutputError, match="no room for scratch files"), full_disk():
        map_effort(track)
