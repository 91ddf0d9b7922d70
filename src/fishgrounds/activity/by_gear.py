"""Sending each trip to the model for its family of gear."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fishgrounds.activity.model import ActivityModel, Calls, notes_on
from fishgrounds.notes import Note, Text, detail
from fishgrounds.tracks.gear_table import Family
from fishgrounds.tracks.prepare import Tracks


@dataclass(frozen=True)
class ByGear:
    models: Mapping[Family, ActivityModel]
    others: ActivityModel
    """For every family that has no model of its own."""

    def classify(self, tracks: Tracks) -> Calls:
        fishing = np.zeros(len(tracks), bool)
        unjudged = np.zeros(len(tracks), bool)
        towing = np.zeros(len(tracks), bool)
        judged_as = tracks.family.copy()
        assignments = [(model, tracks.family == family) for family, model in self.models.items()]
        assignments.append((self.others, ~np.isin(tracks.family, list(self.models))))
        for model, assigned in assignments:
            if not assigned.any():
                continue
            # A model sees whole vessels, for the context, but only its own trips' calls are kept.
            seen, rows = tracks.of_vessels(tracks.sum_by_vessel(assigned) > 0)
            calls = model.classify(seen)
            own = assigned[rows]
            fishing[assigned] = calls.fishing[own]
            unjudged[assigned] = calls.unjudged[own]
            judged_as[assigned] = calls.judged_as(seen)[own]
            towing[assigned] = calls.may_be_towing()[own]
        return Calls(fishing, unjudged, judged_as, towing)

    def describe(self) -> dict[str, Any]:
        by_family = {str(family): model.describe() for family, model in self.models.items()}
        others = self.others.describe()
        choices = [f"{family}={model['name']}" for family, model in by_family.items()]
        name = ", ".join([*choices, others["name"]])
        return {"name": name, "by_family": by_family, "others": others}

    @property
    def method_notes(self) -> tuple[Note, ...]:
        assigned = [
            detail(
                "The family {family} was judged by the model {name}.",
                family=Text(str(family)),
                name=Text(model.describe()["name"]),
            )
            for family, model in self.models.items()
        ]
        others = [detail("For other gears: {note}", note=note) for note in notes_on(self.others)]
        return (*assigned, *others)
