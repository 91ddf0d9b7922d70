"""What every way of recognising fishing provides."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from fishgrounds.notes import Note, Text, detail
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags


@dataclass(frozen=True)
class Calls:
    """A model's decision at each ping. It holds for the step that ends at the ping."""

    fishing: Flags
    unjudged: Flags
    """Where the model cannot tell. Such time counts as unobserved, never as not fishing."""
    family: NDArray[np.int8] | None = None
    """The `Family` as which each ping was judged, if that may differ from the one named."""
    towing: Flags | None = None
    """The fishing in which a gear is being dragged, where the model can tell."""
    odds: NDArray[np.floating] | None = None
    """The log odds of fishing from each ping alone, by which the labeller finds doubtful trips."""

    def judged_as(self, tracks: Tracks) -> NDArray[np.int8]:
        return tracks.family if self.family is None else self.family

    def may_be_towing(self) -> Flags:
        """The fishing, less whatever the model knows to be shooting, hauling or a pause."""
        return self.fishing if self.towing is None else self.towing


@runtime_checkable
class ActivityModel(Protocol):
    def classify(self, tracks: Tracks) -> Calls:
        """A vessel's calls must depend on its own track alone, since vessels come in batches."""
        ...

    def describe(self) -> dict[str, Any]:
        """Its `name` and settings, for run.json and the report."""
        ...


def notes_on(model: ActivityModel) -> tuple[Note, ...]:
    """What a result should say of the model: its own `method_notes`, or else its name."""
    name = Text(model.describe()["name"])
    named = detail("Fishing was decided by the model {name}.", name=name)
    return getattr(model, "method_notes", (named,))
