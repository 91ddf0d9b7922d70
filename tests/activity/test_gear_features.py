"""The parts of gear recognition, against hand calculations and plain oracles."""

from collections import Counter

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax
from voyages import sail, trawl_day

from fishgrounds.activity.gears import examples as examples_module
from fishgrounds.activity.gears.classifier import fit_temperature
from fishgrounds.activity.gears.examples import choose_examples
from fishgrounds.activity.gears.neighbours import HIDDEN, Neighbours, find_neighbours
from fishgrounds.activity.gears.profiles import Profiles, profile_fleet
from fishgrounds.activity.gears.statistics import Spans
from fishgrounds.progress import silent
from fishgrounds.tracks.fleet import FleetInputs, open_fleet


def profiles_of(*tracks):
    with open_fleet(FleetInputs.of(pl.concat(tracks), None, None, None, None)) as fleet:
        return profile_fleet(fleet, silent)


def test_statistics_equal_those_of_every_millisecond_written_out():
    random = np.random.default_rng(0)
    spans = Spans(np.sort(random.choice([0, 1, 3], 60)), random.integers(0, 9, 60), vessels=4)
    values = np.where(random.random(60) < 0.2, np.nan, random.normal(size=60))
    levels = (0, 0.25, 0.5, 1)
    for vessel in (0, 1, 3):
        own = (spans.vessel == vessel) & ~np.isnan(values)
        each_ms = np.repeat(values[own], spans.ms[own])
        expected = np.quantile(each_ms, levels, method="inverted_cdf")
        assert spans.quantiles(values, levels)[vessel] == pytest.approx(expected)
        assert spans.mean(values)[vessel] == pytest.approx(each_ms.mean())
        below = np.mean(each_ms < 0)
        assert spans.shares(values, (0,))[vessel] == pytest.approx([below, 1 - below])
        assert spans.sample(values, np.array([0, 1]))[vessel] == pytest.approx(each_ms[[0, -1]])
    assert np.isnan(spans.quantiles(values, levels)[2]).all()


def test_a_profile_does_not_depend_on_the_other_vessels():
    track = trawl_day(vessel="B", seed=1)
    alone = profiles_of(track)
    among = profiles_of(sail((9, 7), vessel="A", seed=2), track, sail((5, 1), vessel="C", seed=3))
    np.testing.assert_array_equal(alone.movement[0], among.movement[1])
    np.testing.assert_array_equal(alone.lon[0], among.lon[1])


def test_crossing_180_degrees_changes_no_movement():
    """Two voyages at the same hour by the sun, far from any shore."""
    legs = (4, 9, 90), (3, 3, 200), (2, 0.5, 0), (4, 9, 280)
    crossing = sail(*legs, vessel="A", at=(179.7, -58), start="2021-09-01T00:00", seed=1)
    east = sail(*legs, vessel="B", at=(-150.3, -58), start="2021-08-31T22:00", seed=1)
    first, second = profiles_of(crossing, east).movement
    differing = ~np.isclose(first, second, rtol=0.01, atol=0.02, equal_nan=True)
    assert differing.sum() == 5  # the distances to the shore
    assert first[differing].min() > 300


def test_positions_are_sampled_by_time_and_not_by_ping():
    often = sail((1, 0), minutes=1, at=(123, 36))
    seldom = sail((9, 0), minutes=60, at=(123.1, 36), start="2021-09-02")
    assert np.mean(profiles_of(often, seldom).lon < 123.05) == pytest.approx(0.1, abs=0.01)


def test_similarities_equal_a_plain_calculation():
    random = np.random.default_rng(0)
    lon = random.integers(0, 40, (12, 8)).astype(np.float32)
    profiles = Profiles(pl.DataFrame({"vessel": range(12)}), lon, lon, np.zeros_like(lon))
    examples = np.array([7, 1, 2, 9, 4])

    def weights(vessel):
        visitors = Counter(cell for other in {*examples, vessel} for cell in set(lon[other]))
        time = Counter(lon[vessel])
        raw = np.array([time[cell] ** 0.25 / max(visitors[cell], 1) ** 0.5 for cell in range(40)])
        return raw / np.linalg.norm(raw)

    found = find_neighbours(profiles, examples, 1.0)
    for vessel in range(12):
        expected = np.array([weights(vessel) @ weights(one) * (one != vessel) for one in examples])
        assert found.similarity[vessel] == pytest.approx(sorted(expected, reverse=True))
        assert found.similarity[vessel] == pytest.approx(expected[found.example[vessel]])


def test_hidden_examples_do_not_vote():
    neighbours = Neighbours(np.array([[0, 1, 2, 3]]), np.array([[0.9, 0.4, 0.2, 0.0]]))
    votes = neighbours.votes(np.array([HIDDEN, 1, 0, 0]), classes=2)
    assert votes[0] == pytest.approx([0.2, 0.8, 0.2, 0.4])
    assert not neighbours.has_any(np.array([HIDDEN, HIDDEN, HIDDEN, 0]))


def test_the_temperature_undoes_overconfidence():
    random = np.random.default_rng(0)
    margins = random.normal(0, 2, (4000, 3))
    classes = (margins + random.gumbel(size=margins.shape)).argmax(axis=1)  # drawn from the softmax
    assert fit_temperature(3 * margins, classes) == pytest.approx(3, rel=0.06)


def test_ten_right_answers_do_not_make_certainty():
    classes = np.arange(10) % 2
    margins = 9.0 * np.eye(2)[classes]
    probabilities = softmax(margins / fit_temperature(margins, classes), axis=1)
    assert probabilities.max() == pytest.approx(11 / 12, abs=1e-4)


def test_a_large_fleet_is_thinned_but_keeps_its_rare_families(monkeypatch):
    monkeypatch.setattr(examples_module, "MAX_EXAMPLES", 600)
    named = ["trawl"] * 2000 + ["net"] * 990 + ["pot"] * 10
    vessels = pl.DataFrame({"named": named, "named_share": 1.0, "hours_observed": 50.0})
    examples = choose_examples(vessels, seed=0)
    assert Counter(vessels["named"][examples.rows]) == {"trawl": 400, "net": 198, "pot": 10}
    assert np.bincount(examples.folds[examples.classes == 2]).tolist() == [2] * 5
