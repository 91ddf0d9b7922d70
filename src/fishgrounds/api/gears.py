"""Recognising each vessel's family of gear."""

import os
from dataclasses import asdict

from fishgrounds.activity.gears.notes import notes_on_recognition
from fishgrounds.activity.gears.profiles import profile_fleet
from fishgrounds.activity.gears.recognition import recognise
from fishgrounds.forecast.settings import check_seed
from fishgrounds.language import use_language
from fishgrounds.progress import Progress, silent
from fishgrounds.public import public
from fishgrounds.results.base import open_destination, paths_among
from fishgrounds.results.gears import Gears
from fishgrounds.tables import ReadOptions, Source
from fishgrounds.tables.sources import source_names
from fishgrounds.tracks.fleet import FleetInputs, open_fleet
from fishgrounds.tracks.rules import TrackRules


@public
def recognise_gears(
    positions: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    vessels: Source | None = None,
    logbook: Source | None = None,
    ports: Source | None = None,
    options: ReadOptions | None = None,
    rules: TrackRules | None = None,
    seed: int = 0,
    language: str = "en",
    progress: Progress = silent,
) -> Gears:
    """Learn gear from the vessels whose gear is named, name the rest, and check the licences.

    Args:
        positions: As for `map_effort`. A `gear` column names the gear of its vessels.
        out: A folder for the tables and the report. By default nothing is written.
        vessels: A table of vessel and gear, for the vessels whose gear is known.
        logbook: As for `map_effort`. Only the gear of its trips is used.
        ports: As for `map_effort`.
        options: As for `map_effort`.
        rules: As for `map_effort`.
        seed: For the folds and the trees.
        language: Of the notes and the report: `"en"` or `"zh"`.
        progress: Told of each stage.

    Returns:
        Each vessel's family with its probability, and the scores in cross-validation. Its table
        `gears` can be given to `map_effort(vessels=...)`.
    """
    check_seed(seed)
    inputs = FleetInputs.of(positions, vessels, ports, options, rules, logbook)
    sources = inputs.sources().values()
    input_paths = paths_among(*sources)
    record = {
        "inputs": [name for source in sources for name in source_names(source)],
        "settings": {"seed": seed, **asdict(inputs.rules)},
    }
    with use_language(language), open_destination(out, Gears.command, input_paths) as destination:
        scratch = destination.folder and destination.folder.parent
        with open_fleet(inputs, scratch=scratch, progress=progress) as fleet:
            profiles = profile_fleet(fleet, progress)
        recognition = recognise(profiles, seed, progress)
        result = Gears(
            **vars(recognition),
            notes=(*notes_on_recognition(recognition), *fleet.notes),
            language=language,
            record=record,
            input_paths=input_paths,
        )
        destination.write(result)
    return result
