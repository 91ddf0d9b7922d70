import math
from itertools import pairwise

import numpy as np
import pytest

from fishgrounds.forecast.published.annealing import acceptance, anneal, best

GRID = {"x": range(9), "y": range(9), "z": range(8)}


def bowl(setting):
    return (setting["x"] - 6) ** 2 + (setting["y"] - 1) ** 2 + (setting["z"] - 4) ** 2


@pytest.mark.parametrize(
    ("rise", "temperature", "chance"),
    [
        (-1, 0.4, 1),
        (0, 0.4, 1),
        (0.4, 0.4, 0.367879),
        (0.2, 0.1, 0.135335),
        (1, 1e-300, 0),
        (1, 0, 0),
        (0, 0, 1),
    ],
)
def test_the_metropolis_rule(rise, temperature, chance):
    assert acceptance(rise, temperature) == pytest.approx(chance, abs=1e-6)


def test_at_a_steady_temperature_uphill_steps_are_taken_as_often_as_the_rule_says():
    path = anneal({"x": (0, 1)}, lambda setting: setting["x"], steps=4000, temperature=1, cooling=1)
    assert np.mean([step.is_accepted for step in path if step.score == 1]) == pytest.approx(
        math.exp(-1), abs=0.03
    )
    assert all(step.is_accepted for step in path if step.score == 0)


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_the_bottom_of_a_bowl_of_648_settings(seed):
    assert best(anneal(GRID, bowl, seed=seed)).setting == {"x": 6, "y": 1, "z": 4}


def test_heat_gets_it_out_of_a_dip_that_traps_a_greedy_search():
    heights = [2, 1, 2, 3, 2, 0]

    def successes(temperature):
        paths = (
            anneal(
                {"x": range(6)},
                lambda at: heights[at["x"]],
                temperature=temperature,
                cooling=0.99,
                seed=seed,
            )
            for seed in range(30)
        )
        return sum(best(path).score == 0 for path in paths)

    assert successes(0) < 20 < 27 < successes(5)


def test_no_setting_is_scored_twice():
    asked = []
    path = anneal(GRID, lambda setting: asked.append(tuple(setting.values())) or bowl(setting))
    assert len(asked) == len(set(asked)) == sum(step.is_new for step in path) < len(path) == 100
    assert [step.score for step in path] == [bowl(step.setting) for step in path]


def test_the_path_cools_and_each_step_is_beside_the_last_one_accepted():
    path = anneal(GRID, bowl)
    assert [step.temperature for step in path[:3]] == pytest.approx([0.4, 0.34, 0.289])
    for last, step in pairwise(path):
        if last.is_accepted:
            current = last.setting
        assert sum(abs(step.setting[name] - current[name]) for name in GRID) == 1
    assert path == anneal(GRID, bowl) != anneal(GRID, bowl, seed=1)


def test_a_grid_of_one_setting_and_a_score_that_is_no_number():
    assert best(anneal({"x": (3,)}, lambda setting: 1.0)).setting == {"x": 3}
    with pytest.raises(ValueError, match="not a number"):
        anneal(GRID, lambda setting: math.nan)
