"""Which examples use the same berths and grounds as a vessel, and what gear they have.

Vessels are compared as documents are in text retrieval, with map cells for words. A vessel's
weight for a cell rises slowly with its time there, and falls with the number of examples that
visit the cell, since a shared quiet berth says more than a shared fairway:

    weight = time ** (1/4) / visitors ** (1/2)

The similarity of two vessels is the cosine of the angle between their weights.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fishgrounds.activity.gears.profiles import Matrix, Profiles
from fishgrounds.activity.gears.statistics import ratio
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.steps import Flags, Ints

CELL_DEGREES = (0.001, 0.004, 0.016, 0.064, 0.25)
"""From a berth to a fishing ground."""
HIDDEN = -1
"""In place of the class of an example whose gear a model may not see."""

_VOTERS = 10
_CANDIDATES = 24  # so that enough voters remain when a fold is hidden
_BLOCK_VESSELS = 256
_BITS_PER_AXIS = 20


@dataclass(frozen=True)
class Neighbours:
    """Each vessel's most similar examples, best first. A vessel is never its own neighbour."""

    example: NDArray[np.int32]
    """Places in the list of examples."""
    similarity: Matrix
    """From 0, for no cell in common, to 1."""

    def votes(self, example_class: Ints, classes: int) -> Floats:
        """For each class, its share of the neighbours' vote, and its best similarity."""
        neighbour_class = example_class[self.example]
        is_visible = neighbour_class != HIDDEN
        is_voter = is_visible & (is_visible.cumsum(axis=1) <= _VOTERS)
        votes = np.zeros((len(self.example), classes))
        best = np.zeros_like(votes)
        for one_class in range(classes):
            similarity = self.similarity * (is_voter & (neighbour_class == one_class))
            votes[:, one_class] = np.square(similarity).sum(axis=1)
            best[:, one_class] = similarity.max(axis=1)
        return np.column_stack([ratio(votes, votes.sum(axis=1, keepdims=True)), best])

    def has_any(self, example_class: Ints) -> Flags:
        return ((example_class[self.example] != HIDDEN) & (self.similarity > 0)).any(axis=1)


def find_neighbours(profiles: Profiles, examples: Ints, cell_degrees: float) -> Neighbours:
    """Among the rows `examples`. No gear is looked at, so all folds can share the result."""
    example_visits = _Visits.of(profiles.take(examples), cell_degrees)
    cells, visitors = np.unique(example_visits.cell, return_counts=True)
    example_weights = example_visits.weights(cells, visitors, np.ones(len(examples), bool))
    weights_by_cell = example_weights.T.tocsr()

    place_as_example = np.full(len(profiles), -1)
    place_as_example[examples] = np.arange(len(examples))
    kept = min(_CANDIDATES, len(examples))
    nearest = Neighbours(
        example=np.empty((len(profiles), kept), np.int32),
        similarity=np.empty((len(profiles), kept), np.float32),
    )
    for first in range(0, len(profiles), _BLOCK_VESSELS):
        rows = np.arange(first, min(first + _BLOCK_VESSELS, len(profiles)))
        is_example = place_as_example[rows] >= 0
        visits = _Visits.of(profiles.take(rows), cell_degrees)
        similarity = (visits.weights(cells, visitors, is_example) @ weights_by_cell).toarray()
        similarity[is_example, place_as_example[rows][is_example]] = 0
        best_first = np.argsort(-similarity, axis=1, kind="stable")[:, :kept]
        nearest.example[rows] = best_first
        nearest.similarity[rows] = np.take_along_axis(similarity, best_first, axis=1)
    return nearest


@dataclass(frozen=True)
class _Visits:
    """One entry for each vessel and each cell that it was seen in."""

    vessel: Ints
    cell: Ints
    samples: Ints

    @classmethod
    def of(cls, profiles: Profiles, cell_degrees: float) -> "_Visits":
        # Cells are centred on round numbers, on which positions with few decimals all lie.
        column = np.rint((profiles.lon.astype(float) + 180) / cell_degrees).astype(np.int64)
        row = np.rint((profiles.lat.astype(float) + 90) / cell_degrees).astype(np.int64)
        cell = (column << _BITS_PER_AXIS) + row
        cell_count = 1 << (2 * _BITS_PER_AXIS)
        vessel_and_cell = np.arange(len(profiles))[:, None] * cell_count + cell
        visits, samples = np.unique(vessel_and_cell, return_counts=True)
        return cls(visits // cell_count, visits % cell_count, samples)

    def weights(self, cells: Ints, visitors: Ints, is_example: Flags) -> sparse.csr_array:
        """A row for each vessel, and a column for each of `cells`, which the examples visit."""
        column = np.searchsorted(cells, self.cell).clip(max=len(cells) - 1)
        is_shared = cells[column] == self.cell
        visitors_with_itself = visitors[column] * is_shared + ~is_example[self.vessel]
        weight = self.samples**0.25 / visitors_with_itself**0.5
        length = np.sqrt(np.bincount(self.vessel, weight**2))
        weight /= length[self.vessel]
        places = (self.vessel[is_shared], column[is_shared])
        return sparse.csr_array((weight[is_shared], places), shape=(len(is_example), len(cells)))
