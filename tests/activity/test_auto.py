from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from voyages import sail, total, trawl_day

from fishgrounds import map_effort
from fishgrounds.activity.segments import best_segments


@given(st.lists(st.tuples(st.floats(-3, 3), st.floats(0, 4)), min_size=1, max_size=8))
def test_best_segments_against_trying_every_choice(pings):
    evidence, cost = map(np.array, zip(*pings, strict=True))

    def worth(fishing):
        return evidence @ fishing - cost[1:] @ np.abs(np.diff(fishing))

    best = max(worth(np.array(choice)) for choice in product((0, 1), repeat=len(pings)))
    assert worth(best_segments(evidence, cost).astype(int)) == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize(("towing", "steaming"), [(2.0, 5.5), (3.0, 9), (4.8, 11), (6.3, 11)])
def test_auto_adapts_to_the_fleets_own_speeds(towing, steaming):
    day = (2, steaming, 90), (5, towing, 0), (5, towing, 180), (2, steaming, 270)
    assert total(map_effort(sail(*day * 4, seed=1))) == pytest.approx(40, abs=1)


def test_each_vessel_has_its_own_speeds():
    slow, fast = (
        ((2, 9), (6, 2.2, 0), (2, 9, 270), (6, 2.2, 180)),
        ((2, 11), (6, 4.6, 0), (2, 11, 270), (6, 4.6, 180)),
    )
    fleet = [sail(*slow * 4, vessel=name, seed=1) for name in "ABC"] + [
        sail(*fast * 4, vessel="D", seed=2)
    ]
    assert map_effort(fleet).hours["fishing_hours"].to_list() == pytest.approx([48] * 4, abs=1)


@pytest.mark.parametrize("knots", [0, 0.7, 6.5, 9])
def test_drifting_or_steaming_alone_is_not_fishing(knots):
    assert total(map_effort(sail((24, knots, 180), seed=1))) == 0


def test_a_night_at_anchor_between_tows_is_idle():
    result = map_effort(sail((2, 9), (6, 3, 0), (8, 0), (6, 3, 180), (2, 9, 270), seed=1))
    assert total(result, "idle_hours") >= 7.6


@pytest.mark.parametrize("named_in", ["positions", "vessels"])
def test_another_gear_is_not_passed_off_as_trawling(named_in):
    track, gear = trawl_day(), pl.DataFrame({"vessel": ["A"], "gear": ["刺网"]})
    inputs = (track.join(gear, on="vessel"), None) if named_in == "positions" else (track, gear)
    result = map_effort(inputs[0], vessels=inputs[1])
    assert (
        total(result),
        total(result, "unobserved_hours"),
        total(result, "of_which_unjudged"),
    ) == (0, 12, 12)
    assert result.vessel_months["fishing_hours"].to_list() == [None]
    assert total(map_effort(inputs[0], vessels=inputs[1], model="trawl")) == 8


def test_a_boat_that_hauls_pots_is_left_unjudged():
    string = (2 / 3, 0.8, 0), (1 / 6, 3.5, 90), (1 / 6, 7, 180)
    result = map_effort(sail(*string * 12, minutes=2, seed=1))
    assert (total(result), total(result, "of_which_unjudged")) == (0, 12)


@pytest.mark.parametrize(
    ("name", "least_mcc", "effort_error"),
    [("danish_trawlers", 0.85, 0.05), ("iceland_survey", 0.8, 0.2)],
)
def test_real_trawlers(real_data, name, least_mcc, effort_error):
    path = real_data / f"tracks/labelled/{name}.csv.gz"
    called, labelled = (
        map_effort(path, model=model, keep_pings=True) for model in ("auto", "labels")
    )
    assert (
        np.corrcoef(called.pings.collect()["fishing"], labelled.pings.collect()["fishing"])[0, 1]
        >= least_mcc
    )
    assert total(called) == pytest.approx(total(labelled), rel=effort_error)


def test_real_creel_boats_yield_no_trawl_effort(real_data):
    result = map_effort(real_data / "tracks/labelled/scottish_creels.csv.gz")
    assert total(result) == 0 < total(result, "of_which_unjudged")


def test_a_terminal_that_repeats_its_last_fix():
    is_fresh = pl.int_range(pl.len()) % 2 == 0
    track = trawl_day(4.5).with_columns(pl.when(is_fresh).then(pl.col("lon", "lat")).forward_fill())
    assert total(map_effort(track)) == pytest.approx(8, abs=0.2)
