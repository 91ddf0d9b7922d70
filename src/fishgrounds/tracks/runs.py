"""Unbroken runs of pings, found without a loop. A run is given by its first and its last ping."""

import numpy as np

from fishgrounds.tracks.steps import Flags, Ints


def find_runs(member: Flags, joined: Flags) -> tuple[Ints, Ints]:
    """The runs of members. `joined` says whether a ping may continue the run before it.

    >>> find_runs(np.array([1, 1, 0, 1, 1], bool), np.array([0, 1, 1, 1, 0], bool))
    (array([0, 3, 4]), array([1, 3, 4]))
    """
    continues = member & joined & np.roll(member, 1)
    continues[:1] = False
    first = np.flatnonzero(member & ~continues)
    last = np.flatnonzero(member & ~np.roll(continues, -1))
    return first, last


def mark_runs(first: Ints, last: Ints, size: int) -> Flags:
    """The pings that lie in runs, which are in order and do not overlap.

    >>> mark_runs(np.array([1]), np.array([2]), 4).tolist()
    [False, True, True, False]
    """
    bounds = np.r_[0, _bounds(first, last), size]
    is_run = np.arange(len(bounds) - 1) % 2 == 1
    return np.repeat(is_run, np.diff(bounds))


def sum_runs(values: np.ndarray, first: Ints, last: Ints) -> np.ndarray:
    """The total of `values` in each run. A run that ends before it starts has none.

    >>> sum_runs(np.array([1, 2, 4, 8]), np.array([0, 3]), np.array([2, 2])).tolist()
    [7, 0]
    """
    if not len(first):
        return np.zeros(0)
    bounds = _bounds(first, last)
    is_inside = bounds < len(values)  # what starts at the last bound inside runs on to the end
    runs_and_between = np.zeros(len(bounds), np.promote_types(values.dtype, np.int64))
    if is_inside.any():
        sums = np.add.reduceat(values, bounds[is_inside], dtype=runs_and_between.dtype)
        runs_and_between[is_inside] = sums
    return np.where(last >= first, runs_and_between[::2], 0)


def _bounds(first: Ints, last: Ints) -> Ints:
    """Where each run starts and where the stretch after it starts, in turn."""
    return np.column_stack([first, last + 1]).ravel()
