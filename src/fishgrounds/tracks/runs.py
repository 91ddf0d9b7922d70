"""Unbroken runs of pings, found without a loop."""

import numpy as np

from fishgrounds.tracks.steps import Flags, Ints


def find_runs(member: Flags, joined: Flags) -> tuple[Ints, Ints]:
    """The first and last ping of each run of members. `joined` says whether a ping may continue the run before it.

    >>> find_runs(np.array([1, 1, 0, 1, 1], bool), np.array([0, 1, 1, 1, 0], bool))
    (array([0, 3, 4]), array([1, 3, 4]))
    """
    continues = member & joined & np.roll(member, 1)
    continues[:1] = False
    return np.flatnonzero(member & ~continues), np.flatnonzero(member & ~np.roll(continues, -1))


def mark_runs(first: Ints, last: Ints, size: int) -> Flags:
    """The pings that lie in runs, which are in order and do not overlap."""
    bounds = np.r_[0, np.column_stack([first, last + 1]).ravel(), size]
    return np.repeat(np.arange(len(bounds) - 1) % 2 == 1, np.diff(bounds))


def sum_runs(values: np.ndarray, first: Ints, last: Ints) -> np.ndarray:
    """The total of `values` from each first ping to its last, both included. A run with last < first has none."""
    if not len(first):
        return np.zeros(0)
    bounds = np.column_stack([first, last + 1]).ravel()
    return np.where(last >= first, np.add.reduceat(np.r_[values, 0], bounds)[::2], 0)
