"""Labelling trips in a browser."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.labeller.server import create_app, listening, serving
from fishgrounds.labeller.session import Session
from fishgrounds.labeller.store import LabelFile
from fishgrounds.labeller.trips import Trips
from fishgrounds.language import use_language
from fishgrounds.machine import explain_machine_faults
from fishgrounds.progress import Progress, silent
from fishgrounds.public import public
from fishgrounds.tables import ReadOptions, Source, describe_source
from fishgrounds.tracks.fleet import FleetInputs, open_fleet
from fishgrounds.tracks.rules import TrackRules


@dataclass(frozen=True)
class Labelling:
    """A labelling page that is being served."""

    url: str
    """It holds the token, so whoever has it on this computer can see the tracks."""
    session: Session

    @property
    def labels(self) -> pl.DataFrame:
        """`vessel, start, end, fishing`, as last saved."""
        return self.session.file.rows


@contextmanager
@public
def label_activity(
    positions: Source,
    out: str | os.PathLike[str],
    *,
    vessels: Source | None = None,
    logbook: Source | None = None,
    ports: Source | None = None,
    port: int = 0,
    options: ReadOptions | None = None,
    rules: TrackRules | None = None,
    language: str = "en",
    progress: Progress = silent,
) -> Iterator[Labelling]:
    """Serve the labelling page until the block ends.

    Args:
        positions: As for `map_effort`.
        out: The CSV file in which each change is saved, on top of the labels that it holds.
        vessels: As for `map_effort`.
        logbook: As for `map_effort`. Only the gear of its trips is used.
        ports: As for `map_effort`.
        port: The network port on this computer. 0 is any free one.
        options: As for `map_effort`.
        rules: As for `map_effort`.
        language: Of the page: `"en"` or `"zh"`.
        progress: Told of each stage.

    Yields:
        The page's link, and the labels so far.
    """
    inputs = FleetInputs.of(positions, vessels, ports, options, rules, logbook)
    with use_language(language):
        _check_labels_file(LabelFile(Path(out), inputs.options))
    with listening(port) as listener:
        session = _start_session(inputs, Path(out), progress)
        token = secrets.token_urlsafe()
        with serving(create_app(session, token, language), listener) as address:
            yield Labelling(f"{address}?token={token}", session)


def _check_labels_file(file: LabelFile) -> None:
    """A file or folder that cannot be used is refused before the long read."""
    with file.locked():
        file.refresh()


@explain_machine_faults()
def _start_session(inputs: FleetInputs, out: Path, progress: Progress) -> Session:
    with open_fleet(inputs, progress=progress) as fleet:
        tracks = fleet.all_tracks()
    if not Trips.of(tracks):
        raise InputError(
            f"{describe_source(inputs.positions)}: no vessel has two pings in a row at sea. "
            "Give more positions."
        )
    progress("Guessing", 0, 1)
    return Session(tracks, LabelFile(out, fleet.options), fleet.positions.timezone)
