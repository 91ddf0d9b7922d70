"""Simulated annealing over a grid of settings (Kirkpatrick, Gelatt and Vecchi, 1983)."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

Setting = Mapping[str, float]
_Indices = tuple[int, ...]
"""A setting, as the index of each parameter's value in the grid."""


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
    """Walk the grid in search of the lowest score, and return the path.

    The first step is a random setting. Each later one moves one parameter to an adjacent value.
    After each step the temperature is multiplied by `cooling`. No setting is scored twice.

    >>> best(anneal({"x": range(10)}, lambda setting: abs(setting["x"] - 7))).setting
    {'x': 7}
    """
    random = np.random.default_rng(seed)
    sizes = [len(values) for values in grid.values()]
    current = tuple(random.integers(sizes).tolist())
    proposed = current
    scores: dict[_Indices, float] = {}
    path = []
    for _ in range(steps):
        setting = {name: grid[name][index] for name, index in zip(grid, proposed, strict=True)}
        is_new = proposed not in scores
        if is_new:
            scores[proposed] = score(setting)
        if math.isnan(scores[proposed]):
            raise ValueError(f"the score of {setting} is not a number")

        rise = scores[proposed] - scores[current]
        is_accepted = random.random() < acceptance(rise, temperature)
        path.append(Step(setting, scores[proposed], temperature, is_accepted, is_new))
        if is_accepted:
            current = proposed

        choices = _neighbours(current, sizes) or [current]
        proposed = choices[random.integers(len(choices))]
        temperature *= cooling
    return path


def acceptance(rise: float, temperature: float) -> float:
    """The Metropolis rule: the chance of taking a step that raises the score by `rise`."""
    if rise <= 0:
        return 1.0
    return math.exp(-rise / temperature) if temperature > 0 else 0.0


def best(path: Sequence[Step]) -> Step:
    return min(path, key=lambda step: step.score)


def _neighbours(indices: _Indices, sizes: Sequence[int]) -> list[_Indices]:
    neighbours = []
    for axis, size in enumerate(sizes):
        for moved in (indices[axis] - 1, indices[axis] + 1):
            if 0 <= moved < size:
                neighbours.append((*indices[:axis], moved, *indices[axis + 1 :]))
    return neighbours
