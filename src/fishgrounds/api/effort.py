"""From vessel positions to effort."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from fishgrounds.activity.choose import ModelChoice, choose_model
from fishgrounds.effort.files import PINGS_FILE, open_sinks, write_tables
from fishgrounds.effort.landings import read_landings
from fishgrounds.effort.result import Effort
from fishgrounds.effort.run import Extras, Sink, measure_effort
from fishgrounds.effort.settings import EffortSettings, IntervalRule
from fishgrounds.errors import InputError
from fishgrounds.geo import Grid, Region
from fishgrounds.geo.zones import read_zones
from fishgrounds.language import use_language
from fishgrounds.periods import parse_period
from fishgrounds.progress import Progress, silent
from fishgrounds.report.effort_notes import summarise
from fishgrounds.tables import ReadOptions, Source, describe_source, output_folder
from fishgrounds.tables.sources import as_list, check_exists
from fishgrounds.tracks.fleet import TrackRules, open_fleet
from fishgrounds.tracks.workers import connect


def map_effort(
    positions: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    vessels: Source | None = None,
    model: ModelChoice = "auto",
    cell: float | str = 0.1,
    region: str | Sequence[float] | None = None,
    start: str | date | None = None,
    end: str | date | None = None,
    ports: Source | None = None,
    zones: str | os.PathLike[str] | None = None,
    landings: Source | None = None,
    by: str | None = None,
    keep_pings: bool = False,
    gis: bool = False,
    interval_rule: IntervalRule = "shared",
    options: ReadOptions | None = None,
    rules: TrackRules | None = None,
    scheduler: str | None = None,
    language: str = "en",
    notice: str = "",
    progress: Progress = silent,
) -> Effort:
    """Sum fishing hours and kWh by cell and month, and account for every hour of every vessel.

    The arguments are those of `fishgrounds effort`. Tables may be paths or Polars or pandas frames, and `positions`
    a list of them. `options` holds the time zone and what else the files do not say. With `out`, the tables and
    reports are also written there, and `notice` stands at the top of the report.
    """
    options, rules = options or ReadOptions(), rules or TrackRules()
    area = None if region is None else Region.parse(region)
    settings = EffortSettings(
        Grid.parse(cell), area, *parse_period(start, end), interval_rule, keep_pings, gis
    )
    if out is None and (gis or scheduler):
        raise InputError("`gis` and `scheduler` need a folder to write to. Give `out`.")
    inputs = {
        "positions": positions,
        "vessels": vessels,
        "ports": ports,
        "zones": zones,
        "landings": landings,
    }
    given = {name: as_list(source) for name, source in inputs.items() if source is not None}
    sources = [source for listed in given.values() for source in listed]
    check_exists(sources)
    make_model, polygons = choose_model(model), None if zones is None else read_zones(zones)
    record: dict[str, Any] = {
        "inputs": {name: [*map(describe_source, listed)] for name, listed in given.items()}
    }

    with use_language(language), ExitStack() as results:
        folder = (
            None
            if out is None
            else results.enter_context(output_folder(out, "effort", record, sources))
        )
        kept: list[pl.DataFrame] = []
        with ExitStack() as work:
            sinks: dict[str, Sink] = (
                {"pings": kept.append} if folder is None else work.enter_context(open_sinks(folder))
            )
            where: dict[str, Any] = {
                "workers": work.enter_context(connect(scheduler)),
                "scratch": folder and folder.parent,
            }
            fleet = work.enter_context(
                open_fleet(
                    positions,
                    options,
                    vessels=vessels,
                    by=by,
                    ports=ports,
                    rules=rules,
                    progress=progress,
                    **where,
                )
            )
            local = replace(options, timezone=fleet.positions.timezone)
            landed = (
                None
                if landings is None
                else read_landings(landings, fleet.positions.headers["vessel"], local)
            )
            extras = Extras(by, polygons, landed, local)
            result = measure_effort(
                fleet,
                make_model(fleet),
                settings,
                extras,
                sinks,
                None if out is None else Path(out),
                progress,
            )
        result.notice = notice
        result.summary = summarise(result)
        if folder is not None:
            record |= _settings_record(result, local, rules)
            _write(result, folder, record, progress)
    if keep_pings:
        result.pings = (
            pl.concat(kept).lazy()
            if out is None
            else pl.scan_parquet(Path(out) / PINGS_FILE, glob=False)
        )
    return result


def _write(result: Effort, folder: Path, record: dict[str, Any], progress: Progress) -> None:
    from fishgrounds.report.effort import write_effort_report, write_public_report

    progress("Writing", 0, 3)
    private, public = write_tables(result, folder)
    progress("Writing", 1, 3)
    write_effort_report(result, private, record["inputs"], folder / "report.html")
    progress("Writing", 2, 3)
    about = result.model["name"], result.positions.timezone
    write_public_report(public, *about, folder / "public" / "report.html", result.notice)
    progress("Writing", 3, 3)


def _settings_record(result: Effort, options: ReadOptions, rules: TrackRules) -> dict[str, Any]:
    settings, positions = result.settings, result.positions
    chosen = vars(settings) | {"cell": settings.grid.size} | asdict(options) | asdict(rules)
    return {
        "settings": {name: value for name, value in chosen.items() if name != "grid"},
        "model": result.model,
        "rows": {
            "read": positions.rows,
            "kept": result.facts["pings"],
            "values_left_empty": dict(+positions.blanked),
        },
        "skipped_files": positions.skipped,
    }
