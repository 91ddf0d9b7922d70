"""Run a published study's own protocol."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from fishgrounds.errors import InputError
from fishgrounds.geo import Grid, Region
from fishgrounds.language import use_language
from fishgrounds.progress import Progress, silent
from fishgrounds.tables import ReadOptions, Source, describe_source, output_folder, write_csv
from fishgrounds.tables.sources import as_list

if TYPE_CHECKING:
    from fishgrounds.catch import Measure
    from fishgrounds.ocean import Ocean
    from fishgrounds.studies.nowcast import Nowcasts
    from fishgrounds.studies.trawl_effort import TrawlEffort
    from fishgrounds.years import Years

PathLike = str | os.PathLike[str]


def reproduce(
    study: str,
    source: Source,
    out: PathLike | None = None,
    *,
    seed: int = 0,
    options: ReadOptions | None = None,
    language: str = "en",
    progress: Progress = silent,
    **settings: Any,
) -> "Nowcasts | TrawlEffort":
    """Run a study on your data, with `auto` and a naive baseline on the same split.

    Args:
        study: `cnn-sa-xgboost`, `cnn-gru-attention` or `trawl-effort`.
        source: A catch table for the first two, and labelled positions for the last. Paths, or frames.
        out: A folder for report.html and a CSV file of each table in the result. By default nothing is written.
        seed: For the split and the models' random choices.
        options: The time zone and what else the files do not say.
        language: Of the report.
        progress: Told of each stage.
        settings: For the CPUE studies: `ocean`, `species`, `region`, `years`, `empty_as_zero`, `names` as for
            `read_ocean`, and `cell`, `effort_unit`, `gear` and `measure` as for `read_catch`. For the trawl study:
            `labels`, `vessels`, `ports` and `cell`. By default they are the paper's.
    """
    name, options = study.strip().lower().replace("_", "-"), options or ReadOptions()
    if name not in STUDIES:
        raise InputError(f"There is no study called {study!r}. Choose from: {', '.join(STUDIES)}.")
    if foreign := sorted(settings.keys() - signature(STUDIES[name]).parameters.keys()):
        option = "name" if foreign[0] == "names" else foreign[0].replace("_", "-")
        raise InputError(f"--{option} has no meaning in the {name} study. Leave it out.")
    if not 0 <= seed < 2**31:
        raise InputError(f"--seed is a whole number from 0 to {2**31 - 1}, not {seed}.")

    tables = {
        key: value
        for key, value in settings.items()
        if key in ("labels", "vessels", "ports") and value is not None
    }
    record = {
        "study": name,
        "input": describe_source(source),
        "seed": seed,
        "options": asdict(options),
    }
    record |= settings | {key: describe_source(table) for key, table in tables.items()}
    place = (
        nullcontext()
        if out is None
        else output_folder(out, "reproduce", record, [*as_list(source), *tables.values()])
    )
    with use_language(language), place as folder:
        result = STUDIES[name](source, seed, options, progress, record, **settings)
        if folder:
            _write(name, result, folder)
    return result


def _cpue_study(
    module: str,
    catch: Source,
    seed: int,
    options: ReadOptions,
    progress: Progress,
    record: dict[str, Any],
    /,
    *,
    ocean: "PathLike | Sequence[PathLike] | Ocean | None" = None,
    names: Mapping[str, str] | None = None,
    species: str | None = None,
    region: str | Sequence[float] | Region | None = None,
    years: "Years | None" = None,
    empty_as_zero: bool = False,
    cell: float | str | None = None,
    effort_unit: str | None = None,
    gear: str | None = None,
    measure: "Measure | None" = None,
) -> "Nowcasts":
    from fishgrounds.catch import read_catch
    from fishgrounds.ocean import Ocean, read_ocean
    from fishgrounds.studies.stock import REGION, SPECIES, Stock
    from fishgrounds.years import parse_years

    study = import_module(f"fishgrounds.studies.{module}")
    box = REGION if region is None else Region.parse(region)
    span = study.YEARS if years is None else parse_years(years, "years")
    reading: dict[str, Any] = {
        "cell": cell,
        "effort_unit": effort_unit,
        "gear": gear,
        "measure": measure,
    }
    table = read_catch(
        catch, species or SPECIES, box, options=options, progress=progress, **reading
    )
    sea = (
        ocean
        if isinstance(ocean, Ocean)
        else read_ocean(ocean, names=names, progress=progress)
        if ocean
        else None
    )
    record |= {"species": table.species, "region": box, "years": [span[0], span[-1]]}
    return study.run(
        Stock.of(table, span, sea, box if empty_as_zero else None, progress), seed, progress
    )


def _trawl_study(
    positions: Source,
    seed: int,
    options: ReadOptions,
    progress: Progress,
    record: dict[str, Any],
    /,
    *,
    labels: Source | None = None,
    vessels: Source | None = None,
    ports: Source | None = None,
    cell: float | str = 0.1,
) -> "TrawlEffort":
    from fishgrounds.activity.labels import labelled_part
    from fishgrounds.studies import trawl_effort
    from fishgrounds.tracks.fleet import open_fleet

    grid, rules = Grid.parse(cell), trawl_effort.RULES
    record |= {"cell": grid.size, **asdict(rules)}
    with open_fleet(
        positions, options, vessels=vessels, ports=ports, rules=rules, progress=progress
    ) as fleet:
        return trawl_effort.run(fleet, labelled_part(fleet, labels, options), grid, seed, progress)


STUDIES: dict[str, Callable[..., Any]] = {
    "cnn-sa-xgboost": partial(_cpue_study, "cnn_sa_xgboost"),
    "cnn-gru-attention": partial(_cpue_study, "cnn_gru_attention"),
    "trawl-effort": _trawl_study,
}


def _write(study: str, result: Any, folder: Path) -> None:
    for name, table in vars(result).items():
        if isinstance(table, pl.DataFrame):
            write_csv(
                table.with_columns(pl.col(pl.Float64).round_sig_figs(9)), folder / f"{name}.csv"
            )
    import_module(f"fishgrounds.report.studies.{study.replace('-', '_')}").write_report(
        result, folder / "report.html"
    )
