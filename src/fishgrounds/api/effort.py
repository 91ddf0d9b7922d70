"""From vessel positions to effort."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from fishgrounds.activity.choose import ModelChoice, check_labels_exist, choose_model
from fishgrounds.arguments import Argument
from fishgrounds.effort.ices.seabed import Seabed
from fishgrounds.effort.landings.read import read_landings
from fishgrounds.effort.output import Extras, Folders
from fishgrounds.effort.outputs.rejected import Rejected
from fishgrounds.effort.result import MeasuredEffort
from fishgrounds.effort.run import measure_effort
from fishgrounds.effort.settings import EffortSettings, IntervalRule
from fishgrounds.errors import InputError
from fishgrounds.geo import Grid, Region
from fishgrounds.geo.zones import read_zones
from fishgrounds.language import use_language
from fishgrounds.notes import Text, warning
from fishgrounds.periods import When, parse_period
from fishgrounds.progress import Progress, silent
from fishgrounds.public import public
from fishgrounds.results.base import open_destination, paths_among
from fishgrounds.results.effort import Effort
from fishgrounds.tables import ReadOptions, Source
from fishgrounds.tables.sources import as_list, check_exists, source_names
from fishgrounds.tracks.fleet import Fleet, FleetInputs, open_fleet
from fishgrounds.tracks.rules import TrackRules
from fishgrounds.tracks.workers import connect


@public
def map_effort(
    positions: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    vessels: Source | None = None,
    model: ModelChoice = "auto",
    cell: float | str | Grid = 0.1,
    region: str | Sequence[float] | Region | None = None,
    start: When | None = None,
    end: When | None = None,
    ports: Source | None = None,
    zones: str | os.PathLike[str] | None = None,
    zone_field: str | None = None,
    landings: Source | None = None,
    logbook: Source | None = None,
    ices: str | None = None,
    habitats: str | os.PathLike[str] | None = None,
    depths: str | os.PathLike[str] | None = None,
    by: str | Sequence[str] | None = None,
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

    Args:
        positions: Files, folders, zips, or Polars or pandas frames: one, or a list of them.
        out: A folder for the tables and reports. By default nothing is written.
        vessels: A table of vessel, power_kw and gear. Without power, effort is in hours.
        model: `"auto"`, `"trawl"`, `"labels"`, `"speed:2.5-5.5"`, a trained model or its file. For
            one model per family of gear, a dict such as `{"pot": "pots.json"}`.
        cell: The cell size in degrees, or in minutes as in `"10min"`.
        region: Map only `west,east,south,north`.
        start: The first year, month or day.
        end: The last year, month or day.
        ports: A table of name, lon, lat and radius_km, besides the ports found from the tracks.
        zones: A file of polygons with name, and closed_from and closed_to if they close.
        zone_field: The attribute that names each zone, if it is not a usual one.
        landings: A table of vessel, date, species and kg, from which `catch` is made.
        logbook: EFLALO, or a plain logbook. Its trips give gear, metier, power and `catch`.
        ices: A country's code, such as `"NL"`, for which to make the tables of the ICES data call
            and the swept area. It needs a logbook.
        habitats: A file of polygons, for the habitat type in ICES's Table 1.
        depths: Likewise, for its depth range.
        by: Also split effort by `"gear"`, `"metier"`, `"family"` or columns of the vessel file.
        keep_pings: Also keep every ping with its state.
        gis: Also write cells and hauls as a GeoPackage.
        interval_rule: Share the time between pings among the cells it crosses, or give it all
            to its `"end"`.
        options: The time zone, and what else the files do not say.
        rules: The longest silence that counts as observed, and the shortest segment.
        scheduler: The address of a Dask scheduler to run on.
        language: Of the notes and reports: `"en"` or `"zh"`.
        notice: A line for the top of the reports.
        progress: Told of each stage.

    Returns:
        The tables, and notes on them.
    """
    first_day, last_day = parse_period(start, end)
    settings = EffortSettings(
        grid=Grid.parse(cell),
        region=None if region is None else Region.parse(region),
        start=first_day,
        end=last_day,
        interval_rule=interval_rule,
        by=tuple(as_list(by)) if by else (),
        keep_pings=keep_pings,
        gis=gis,
        ices=None if ices is None else ices.strip().upper(),
    )
    if scheduler and out is None:
        raise InputError(f"{Argument('scheduler')} needs a shared folder. Give {Argument('out')}.")
    if ices and logbook is None:
        raise InputError(f"{Argument('ices')} needs a logbook. Give it with {Argument('logbook')}.")
    if (habitats or depths) and not ices:
        raise InputError(f"Habitats and depths go into ICES's Table 1. Give {Argument('ices')}.")
    inputs = FleetInputs.of(positions, vessels, ports, options, rules, logbook)
    inputs = replace(inputs, is_grouped=bool(by))
    check_exists([] if landings is None else as_list(landings))
    judge = choose_model(model)
    polygons = None if zones is None else read_zones(zones, zone_field)
    seabed = Seabed.read(habitats, depths)
    extras = Extras(
        polygons, seabed=seabed, notes=seabed.notes + (polygons.notes if polygons else ())
    )
    others = {"zones": zones, "landings": landings, "habitats": habitats, "depths": depths}
    sources = inputs.sources() | others
    input_paths = paths_among(*sources.values())

    with use_language(language), open_destination(out, "effort", input_paths) as destination:
        folders = Folders(destination.folder, None if out is None else Path(out).absolute())
        scratch = destination.folder and destination.folder.parent
        with connect(scheduler) as workers, open_fleet(inputs, workers, scratch, progress) as fleet:
            check_labels_exist(judge, fleet.positions)
            extras = _with_landings(extras, landings, fleet)
            measured = measure_effort(fleet, judge, settings, extras, folders, progress)
        if notice:
            measured.notes = (warning("{notice}", notice=Text(notice)), *measured.notes)
        result = Effort(
            **vars(measured),
            language=language,
            notice=notice,
            record=_record(sources, fleet, measured),
            input_paths=input_paths,
        )
        progress("Writing", 0, 1)
        destination.write(result)
        progress("Writing", 1, 1)
    return result


def _with_landings(extras: Extras, landings: Source | None, fleet: Fleet) -> Extras:
    if landings is None:
        return extras
    if fleet.logbook and not fleet.logbook.catch.is_empty():
        raise InputError(
            f"The logbook has a catch of its own, so {Argument('landings')} would count it twice. "
            "Leave out the landings, or the logbook's weights."
        )
    rows, notes = read_landings(landings, fleet)
    return replace(extras, landings=rows, notes=(*extras.notes, *notes))


def _record(sources: dict[str, Source], fleet: Fleet, measured: MeasuredEffort) -> dict[str, Any]:
    """The inputs and settings, for run.json."""
    inputs = {name: source_names(source) for name, source in sources.items() if source is not None}
    settings = dict(vars(measured.settings))
    settings["cell"] = settings.pop("grid").size
    return {
        "inputs": inputs,
        "settings": settings | asdict(fleet.options) | asdict(fleet.rules),
        "model": measured.model,
        "rows": {
            "read": fleet.positions.rows,
            "kept": measured.output(Rejected).pings_kept,
            "values_left_empty": dict(+fleet.positions.blanked),
        },
        "skipped_files": fleet.positions.skipped,
    }
