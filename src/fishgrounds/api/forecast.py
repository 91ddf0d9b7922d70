"""Forecast CPUE, and score forecasts on past years."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import polars as pl

from fishgrounds.catch import Measure, read_catch
from fishgrounds.errors import InputError
from fishgrounds.forecast.backtest import backtest
from fishgrounds.forecast.basis import assemble
from fishgrounds.forecast.cells import (
    cells_in_zones,
    cells_to_forecast,
    closure_notes,
    fished_cells,
)
from fishgrounds.forecast.explain import Explainer, Explanation
from fishgrounds.forecast.forecaster import Forecaster, ranked
from fishgrounds.forecast.history import History
from fishgrounds.forecast.model import BASELINES, MODELS, model_name
from fishgrounds.forecast.periods import Month, backtest_months, forecast_months, parse_leads
from fishgrounds.forecast.results import Backtest, Forecast
from fishgrounds.forecast.saved import Subject, check_replaceable, load_forecaster, save_forecaster
from fishgrounds.forecast.scores import score
from fishgrounds.geo import Grid, Region
from fishgrounds.geo.zones import read_zones
from fishgrounds.language import use_language
from fishgrounds.months import month_name, month_start
from fishgrounds.periods import Years
from fishgrounds.progress import Progress, silent
from fishgrounds.tables import ReadOptions, Source, describe_source, output_folder, write_csv
from fishgrounds.tables.sources import as_list

if TYPE_CHECKING:
    from fishgrounds.ocean import Ocean

PathLike = str | os.PathLike[str]
Box = str | Sequence[float] | Region


class Reading(TypedDict, total=False):
    """How to read the catch table: see `fishgrounds.catch.read_catch`."""

    cell: float | str | Grid | None
    effort_unit: str | None
    gear: str | None
    measure: Measure | None
    options: ReadOptions | None


def forecast_cpue(
    catch: Source,
    species: str,
    out: PathLike | None = None,
    *,
    region: Box | None = None,
    ocean: "PathLike | Sequence[PathLike] | Ocean | None" = None,
    variables: Sequence[str] | None = None,
    names: Mapping[str, str] | None = None,
    start: Month | None = None,
    end: Month | None = None,
    zones: PathLike | None = None,
    model: PathLike = "auto",
    save_model: PathLike | None = None,
    level: float = 0.8,
    seed: int = 0,
    today: date | None = None,
    notice: str = "",
    language: str = "en",
    progress: Progress = silent,
    **reading: Unpack[Reading],
) -> Forecast:
    """Forecast CPUE by cell and month, with intervals.

    Args:
        catch: A commission's download or a plain table: a path, or a Polars or pandas frame.
        species: As the table names it.
        out: A folder for forecast.csv, forecast.nc, skill.csv and report.html. By default nothing is written.
        region: `west,east,south,north`.
        ocean: Files or folders of ocean data, or the result of `read_ocean`.
        variables: The ocean variables to use. By default, all that are found.
        names: Our name for each ocean variable that is not recognised: see `read_ocean`.
        start: The first month, such as `2021-09`. If the catch data reaches it, the data from then on is hidden.
        end: The last month. By default 12 are forecast, and on to six months past `today` within a lead of 36.
        zones: A file of polygons. Only cells that overlap them are ranked.
        model: A model's name, or a file written through `save_model`.
        save_model: Where to keep the fitted model.
        level: The share of outcomes that an interval should hold.
        seed: For the models' random choices.
        today: Decides which months are still to come.
        notice: A line for the top of the report.
        language: Of the report.
        progress: Told of each stage.
        reading: `cell`, `effort_unit`, `gear`, `measure` and `options`, as for `read_catch`.
    """
    _check_settings(level, seed)
    today, name = today or date.today(), None if _is_file(model) else model_name(os.fspath(model))
    if save_model is not None:
        check_replaceable(Path(save_model))
    data = _read_ocean(ocean, variables, names, progress)
    record = _record(catch, species, region, level, seed, reading) | _ocean_record(
        ocean, data, names
    )
    record |= {"model": model, "zones": zones}
    with (
        use_language(language),
        _folder(out, "forecast", record, [*as_list(catch), zones, model]) as folder,
    ):
        table = read_catch(catch, species, region, progress=progress, **reading)
        history = History.from_table(table)
        origin, months = forecast_months(history, start, end, today)
        history = history.until(origin)
        cells = cells_to_forecast(history, None if region is None else Region.parse(region))
        zoned = None
        if zones is not None:
            polygons = read_zones(zones)
            zoned = cells_in_zones(cells, table.grid, polygons)
            table = replace(table, notes=(*table.notes, *closure_notes(polygons)))  # type: ignore[arg-type]
        basis = assemble(table, history, data, cells, origin + 1, progress)

        subject = Subject.of(table, basis.history)
        if name:
            forecaster = Forecaster.fit(basis.history, name, level, seed, progress)
        else:
            forecaster = load_forecaster(Path(model), subject, basis.history, level)
        rows = ranked(forecaster.forecast(basis.history, cells, months), zoned)
        result = Forecast(
            rows,
            forecaster.skill,
            forecaster.name,
            level,
            month_start(forecaster.origin),
            today,
            basis,
        )

        if folder:
            record |= {
                "origin": month_name(origin),
                "from": month_name(months[0]),
                "to": month_name(months[-1]),
            }
            _write_forecast(result, folder, notice)
    if save_model is not None:
        save_forecaster(Path(save_model), forecaster, subject, basis.history)
    return result


def backtest_cpue(
    catch: Source,
    species: str,
    test_years: Years | None = None,
    leads: str | int | Iterable[int] = (1, 3, 12),
    out: PathLike | None = None,
    *,
    region: Box | None = None,
    ocean: "PathLike | Sequence[PathLike] | Ocean | None" = None,
    variables: Sequence[str] | None = None,
    names: Mapping[str, str] | None = None,
    models: str | Sequence[str] = "auto",
    explain: bool = True,
    level: float = 0.8,
    seed: int = 0,
    language: str = "en",
    progress: Progress = silent,
    **reading: Unpack[Reading],
) -> Backtest:
    """Forecast every fished cell-month of past years with only what was known at each lead, and score the results.

    Args:
        test_years: Such as `"2013-2018"` or `(2013, 2018)`. By default the last 36 months of the data.
        leads: In months, from 1 to 36.
        out: A folder for predictions.csv, scores.csv and report.html. By default nothing is written.
        models: Names. Climatology and last value are always added.
        explain: Also find what each model's forecasts rest on: importance.csv and responses.csv.

    The other arguments are those of `forecast_cpue`.
    """
    _check_settings(level, seed)
    leads, chosen = parse_leads(leads), [models] if isinstance(models, str) else models
    if files := [name for name in chosen if _is_file(name)]:
        raise InputError(
            f"{files[0]}: a saved model may have seen the test years. Give --model a name, such as auto."
        )
    compared = list(dict.fromkeys([*map(model_name, chosen), *BASELINES]))
    data = _read_ocean(ocean, variables, names, progress)
    record = _record(catch, species, region, level, seed, reading) | _ocean_record(
        ocean, data, names
    )
    record |= {"models": compared, "test_years": test_years, "leads": leads}
    with use_language(language), _folder(out, "backtest", record, as_list(catch)) as folder:
        table = read_catch(catch, species, region, progress=progress, **reading)
        history = History.from_table(table)
        months = backtest_months(history, test_years, leads)
        history = history.until(months[-1])
        basis = assemble(table, history, data, fished_cells(history), months[0], progress)

        explained = [name for name in compared if explain and name not in BASELINES]
        explainers = {name: Explainer(name, history, months, leads, seed) for name in explained}
        watchers = {name: explainer.watch for name, explainer in explainers.items()}
        run = partial(
            backtest,
            basis.history,
            months=months,
            leads=leads,
            level=level,
            seed=seed,
            progress=progress,
        )
        predictions = pl.concat(
            run(name, watch=watchers.get(name)).select(
                pl.lit(name).alias("model"),
                *(
                    "lead",
                    "month",
                    "lon",
                    "lat",
                    "observed",
                    "predicted",
                    "lower",
                    "upper",
                    "effort",
                ),
                *("flag", "ocean_out_of_range"),
            )
            for name in compared
        )
        explanation = (
            Explanation.joined([one.explanation() for one in explainers.values()])
            if explained
            else None
        )
        result = Backtest(
            predictions,
            score(predictions),
            len(history.recent(len(months))),
            level,
            basis,
            explanation,
        )

        if folder:
            from fishgrounds.report.backtest import write_backtest_report

            record |= {"from": month_name(months[0]), "to": month_name(months[-1])}
            write_csv(predictions, folder / "predictions.csv", _decimals(table.rows))
            write_csv(result.scores, folder / "scores.csv", _decimals(table.rows))
            for name, rows in vars(explanation).items() if explanation else ():
                write_csv(rows, folder / f"{name}.csv", _decimals(table.rows))
            write_backtest_report(result, folder / "report.html")
    return result


def _write_forecast(result: Forecast, folder: Path, notice: str) -> None:
    from fishgrounds.forecast.netcdf import fits_in_netcdf, write_netcdf
    from fishgrounds.report.forecast import write_forecast_report

    table = result.basis.table
    write_csv(result.table, folder / "forecast.csv", _decimals(table.rows))
    write_csv(result.skill, folder / "skill.csv", _decimals(table.rows))
    if fits_in_netcdf(result.table, table.grid):
        title = f"Forecast of {table.species} CPUE by the model {result.model}"
        write_netcdf(
            folder / "forecast.nc", result.table, table.grid, title, table.cpue_unit, result.level
        )
    write_forecast_report(result, folder / "report.html", notice)


def _decimals(catch: pl.DataFrame) -> int:
    """Six decimals, or more where the unit makes CPUE tiny."""
    return 6 if catch.select(pl.mean("cpue")).item() > 0.01 else 12


def _check_settings(level: float, seed: int) -> None:
    if not 0.5 <= level <= 0.99:
        raise InputError(f"--level is a share from 0.5 to 0.99, such as 0.8, not {level:g}.")
    if not 0 <= seed < 2**31:
        raise InputError(f"--seed is a whole number from 0 to {2**31 - 1}, not {seed}.")


def _is_file(model: PathLike) -> bool:
    if model in MODELS:
        return False
    if Path(model).suffix and not Path(model).is_file():
        raise InputError(
            f"{model}: there is no such model file. Give --model a file from --save-model, or a name."
        )
    return Path(model).is_file()


def _read_ocean(
    ocean: Any, variables: Sequence[str] | None, names: Mapping[str, str] | None, progress: Progress
) -> "Ocean | None":
    if not ocean:
        if variables or names:
            raise InputError(
                "--variable and --name choose among ocean data, and there is none. Add --ocean."
            )
        return None
    from fishgrounds.ocean import read_ocean

    return read_ocean(ocean, variables, names, progress)


def _ocean_record(
    given: Any, read: "Ocean | None", names: Mapping[str, str] | None
) -> dict[str, Any]:
    sources = {name: variable.source for name, variable in read.variables.items()} if read else {}
    return {
        "ocean": None if given is read else given,
        "variables": sources,
        "names": dict(names or {}),
    }


def _record(
    catch: Source, species: str, region: Box | None, level: float, seed: int, reading: Reading
) -> dict[str, Any]:
    settings = {"species": species, "region": region, "level": level, "seed": seed, **reading}
    settings["options"] = asdict(reading.get("options") or ReadOptions())
    return {"catch": describe_source(catch), **settings}


def _folder(
    out: PathLike | None, command: str, record: dict[str, Any], inputs: Sequence[Any]
) -> AbstractContextManager[Path | None]:
    """Opened before the work, so that a folder that cannot be used is reported at once."""
    return nullcontext() if out is None else output_folder(out, command, record, inputs)
