"""Labelling trips in a browser."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.labeller.server import LOOPBACK, create_app, listening, server_on
from fishgrounds.labeller.session import Session
from fishgrounds.labeller.store import LabelFile
from fishgrounds.language import use_language
from fishgrounds.progress import Progress, silent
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
def label_activity(
    positions: Source,
    out: str | os.PathLike[str],
    *,
    vessels: Source | None = None,
    ports: Source | None = None,
    port: int = 0,
    options: ReadOptions | None = None,
    rules: TrackRules | None = None,
    language: str = "en",
    progress: Progress = silent,
) -> Iterator[Labelling]:
    """Serve the labelling page until the block ends. Each change is saved in `out`, on top of the labels it holds.

    The arguments are those of `fishgrounds activity label`. Port 0 is any free one.
    """
    inputs = FleetInputs.of(positions, vessels, ports, options, rules)
    token = secrets.token_urlsafe()
    with use_language(language), LabelFile(Path(out), inputs.options).locked():
        pass  # a bad language or labels file is refused before the long read
    with listening(port) as listener:
        with open_fleet(inputs, progress=progress) as fleet:
            tracks = fleet.all_tracks()
        first, last = tracks.trip_ends
        if not (last > first).any():
            raise InputError(
                f"{describe_source(positions)}: no vessel has two pings in a row at sea. Give more positions."
            )
        progress("Guessing", 0, 1)
        session = Session(tracks, LabelFile(Path(out), fleet.options), fleet.positions.timezone)
        server = server_on(listener, create_app(session, token, language))
        Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield Labelling(f"http://{LOOPBACK}:{server.port}/?token={token}", session)
        finally:
            server.shutdown()
