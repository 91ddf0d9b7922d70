"""`fishgrounds reproduce`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

from fishgrounds.cli.console import progress_bars, say
from fishgrounds.cli.reading import Reading, parse_pairs
from fishgrounds.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from fishgrounds.studies.nowcast import Nowcasts
    from fishgrounds.studies.trawl_effort import TrawlEffort


@Parameter(name="*", group=Group("The CPUE studies", sort_key=1))
@dataclass(kw_only=True)
class CpueSettings:
    ocean: list[Path] | None = None
    """A file or folder of ocean data. Repeat for more."""
    name: list[str] | None = None
    """Name an ocean variable that is not recognised, as in sst=WTMP. Repeat for more."""
    species: str | None = None
    """As the table names it. By default ALB."""
    region: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    """west,east,south,north in degrees. By default 110,-130,-40,0."""
    years: str | None = None
    """By default 2005-2015 for cnn-sa-xgboost and 2000-2011 for cnn-gru-attention."""
    empty_as_zero: bool = False
    """Count every cell-month without a report as a CPUE of zero, as the papers seem to."""
    effort_unit: str | None = None
    """Which rows to use where the table mixes units, or the unit of a table that names none."""
    gear: str | None = None
    """Which rows to use where the table has several gears."""
    measure: Literal["number", "weight"] | None = None
    """Where a commission reports both."""


@Parameter(name="*", group=Group("The trawl study", sort_key=2))
@dataclass(kw_only=True)
class TrawlSettings:
    labels: Path | None = None
    """Labelled spells or a haul log, if the positions have no `fishing` column."""
    vessels: Path | None = None
    """A table of vessel and power_kw. Without it effort is in hours."""
    ports: Path | None = None
    """A table of name, lon and lat. By default ports are found from the tracks."""


def reproduce(
    study: Literal["cnn-sa-xgboost", "cnn-gru-attention", "trawl-effort"],
    /,
    *inputs: str,
    out: Path,
    cell: str | None = None,
    seed: int = 0,
    language: Literal["en", "zh"] = "en",
    cpue: CpueSettings | None = None,
    trawl: TrawlSettings | None = None,
    reading: Reading | None = None,
) -> None:
    """Run a published study's own protocol, and set the results beside the paper's.

    Args:
        study: Which one.
        inputs: A catch table for the CPUE studies, or labelled positions for trawl-effort.
        out: The folder for scores.csv, split.csv, predictions.csv and report.html.
        cell: A size such as 1 or 30min. By default a catch table keeps its own, and effort is mapped at 0.1.
        seed: For the split and the models' random choices.
        language: Of the report.
    """
    from fishgrounds.api.reproduce import reproduce as run_study

    if not inputs:
        raise InputError(
            f"Name the data to run it on, as in: fishgrounds reproduce {study} FILE --out {out}"
        )
    given = {"cell": cell, **vars(cpue or CpueSettings()), **vars(trawl or TrawlSettings())}
    given["names"] = parse_pairs(given.pop("name"), "--name sst=WTMP") or None
    settings = {name: value for name, value in given.items() if value not in (None, False)}
    source, options = (
        inputs[0] if len(inputs) == 1 else list(inputs),
        (reading or Reading()).options(),
    )
    with progress_bars() as progress:
        result = run_study(
            study,
            source,
            out,
            seed=seed,
            options=options,
            language=language,
            progress=progress,
            **settings,
        )
    say(
        [
            *_table(result.scores),
            *(f"Note: {note}" for note in _notes(result)),
            f"Report: {out / 'report.html'}",
        ]
    )


def _notes(result: "Nowcasts | TrawlEffort") -> list[str]:
    from fishgrounds.studies.trawl_effort import TrawlEffort

    if isinstance(result, TrawlEffort):
        from fishgrounds.report.studies import trawl_effort

        return list(trawl_effort.input_notes(result))
    from fishgrounds.report.studies import nowcast

    return [*nowcast.warnings(result), *nowcast.input_notes(result)]


def _table(scores: "pl.DataFrame") -> Iterator[str]:
    from fishgrounds.report.page import show

    columns = [
        name
        for name in ("order", "rmse", "mae", "r", "accuracy", "mcc", "effort_error")
        if name in scores
    ]
    rows = [["model", *columns], *scores.select("model", *columns).rows()]
    width = max(len(row[0]) for row in rows)
    for name, *values in rows:
        yield f"{name:<{width}}" + "".join(f"{show(value):>14}" for value in values)
