"""Simulated annealing over a grid of settings."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

Setting = Mapping[str, float]


@dataclass(frozen=True)
class Step:
    setting: Setting
    score: float
    temperature: float
    is_accepted: bool
    is_new: bool
    """Whether this step scored the setting. Otherwise an earlier one had."""


def anneal(
    grid: Mapping[str, Sequence[float]],
    score: Callable[[Setting], float],
    *,
    steps: int = 100,
    temperature: float = 0.4,
    cooling: float = 0.85,
    seed: int = 0,
) -> list[Step]:
    """Walk the grid in search of the lowest score, and return the path. No setting is scored twice.

    The first step is a random setting. Each later one moves one parameter to an adjacent value.

    >>> best(anneal({"x": range(10)}, lambda setting: abs(setting["x"] - 7))).setting
    {'x': 7}
    """
    random, sizes = np.random.default_rng(seed), [len(values) for values in grid.values()]
    current = proposed = tuple(random.integers(sizes).tolist())
    scores: dict[tuple[int, ...], float] = {}
    path = []
    for _ in range(steps):
        setting = {
            name: values[at] for (name, values), at in zip(grid.items(), proposed, strict=True)
        }
        if is_new := proposed not in scores:
            scores[proposed] = score(setting)
            if math.isnan(scores[proposed]):
                raise ValueError(f"the score of {setting} is not a number")
        is_accepted = random.random() < acceptance(scores[proposed] - scores[current], temperature)
        path.append(Step(setting, scores[proposed], temperature, is_accepted, is_new))
        current = proposed if is_accepted else current
        choices = _neighbours(current, sizes) or [current]
        proposed, temperature = choices[random.integers(len(choices))], temperature * cooling
    return path


def acceptance(rise: float, temperature: float) -> float:
    """The Metropolis rule: the chance of taking a step that raises the score by `rise`."""
    if rise <= 0:
        return 1.0
    return math.exp(-rise / temperature) if temperature > 0 else 0.0


def best(path: Sequence[Step]) -> Step:
    return min(path, key=lambda step: step.score)


def _neighbours(place: tuple[int, ...], sizes: Sequence[int]) -> list[tuple[int, ...]]:
    return [
        (*place[:axis], moved, *place[axis + 1 :])
        for axis, size in enumerate(sizes)
        for moved in (place[axis] - 1, place[axis] + 1)
        if 0 <= moved < size
    ]
