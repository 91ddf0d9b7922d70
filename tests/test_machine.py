"""Computers that lack a library, or room for scratch files."""

import errno
import subprocess
import sys

import pytest

import fishgrounds as fg
from fishgrounds.machine import explain_machine_faults

WITHOUT_JAX = """
import sys
sys.modules.update(jax=None, equinox=None, optax=None)

import polars as pl
import fishgrounds as fg

for name in fg.__all__:
    getattr(fg, name)
months = [f"{year}-{month:02}" for year in range(2015, 2020) for month in range(1, 13)]
catch = pl.DataFrame({"month": months, "lon": 160.5, "lat": -20.5, "catch": 4, "effort": 2})
print(round(fg.forecast_cpue(catch, "ALB").table["predicted"].mean(), 1))
try:
    fg.forecast_cpue(catch, "ALB", model="gru")
except fg.FishgroundsError as error:
    print(error)
"""


def test_only_the_published_forecast_models_need_jax():
    done = subprocess.run([sys.executable, "-c", WITHOUT_JAX], capture_output=True, text=True)
    assert done.stdout.startswith("2.0\nThe published forecast models need JAX"), done.stderr


def test_xgboost_without_openmp_on_a_mac(monkeypatch):
    from xgboost.core import XGBoostError

    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(XGBoostError), explain_machine_faults():
        raise XGBoostError("any other fault")
    monkeypatch.delitem(sys.modules, "xgboost")  # as after an import that failed
    with pytest.raises(fg.FishgroundsError, match="brew install libomp"), explain_machine_faults():
        raise XGBoostError("could not be loaded")


def test_an_input_is_not_blamed_for_a_full_disk():
    unreadable = fg.InputError("a.nc: cannot be read")
    with pytest.raises(fg.OutputError, match="no room"), explain_machine_faults():
        raise unreadable from OSError(errno.ENOSPC, "No space left on device")
    with pytest.raises(fg.InputError), explain_machine_faults():
        raise unreadable from OSError(errno.EIO, "Input/output error")
