"""`fishgrounds forecast` and `fishgrounds backtest`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from fishgrounds.cli.catch_options import CatchOptions
from fishgrounds.cli.console import progress_bars, say

if TYPE_CHECKING:
    from fishgrounds.forecast.results import Backtest, Basis, Forecast


@Parameter(name="*")
@dataclass(kw_only=True)
class Shared:
    ocean: list[Path] | None = None
    """A file or folder of ocean data. Repeat for more."""
    level: float = 0.8
    """The share of outcomes that an interval should hold."""
    seed: int = 0
    """For the models' random choices."""
    language: Literal["en", "zh"] = "en"
    """Of the report."""

    def as_arguments(self, reading: CatchOptions | None) -> dict[str, Any]:
        reading = reading or CatchOptions()
        return vars(self) | reading.for_catch() | reading.for_ocean()


def forecast(
    catch: str,
    /,
    *,
    species: str,
    out: Path,
    start: Annotated[str | None, Parameter(name="--from")] = None,
    end: Annotated[str | None, Parameter(name="--to")] = None,
    zones: Path | None = None,
    model: str = "auto",
    save_model: Path | None = None,
    shared: Shared | None = None,
    reading: CatchOptions | None = None,
) -> None:
    """Forecast CPUE by cell and month, with intervals, maps and the best cells.

    Args:
        catch: A WCPFC, IATTC or IOTC download, or a table of month or date, lon, lat, catch and effort.
        species: As the table names it, such as ALB.
        out: The folder for forecast.csv, forecast.nc and report.html.
        start: The first month, such as 2021-09. By default the one after the data ends.
        end: The last month. By default at least 12 are forecast, and on to six months past today; at most 36.
        zones: Polygons, such as licensed waters. Only cells that overlap them are ranked.
        model: A model's name, such as auto, cnn-sa-xgboost or cnn-gru-attention, or a file from --save-model.
        save_model: Keep the fitted model in this file.
    """
    from fishgrounds.api.forecast import forecast_cpue

    own: dict[str, Any] = {
        "start": start,
        "end": end,
        "zones": zones,
        "model": model,
        "save_model": save_model,
    }
    with progress_bars() as progress:
        result = forecast_cpue(
            catch,
            species,
            out,
            progress=progress,
            **own | (shared or Shared()).as_arguments(reading),
        )
    say(
        [
            *_basis_summary(result.basis),
            *_forecast_summary(result),
            f"Report: {out / 'report.html'}",
        ]
    )


def backtest(
    catch: str,
    /,
    *,
    species: str,
    out: Path,
    test_years: str | None = None,
    leads: str = "1,3,12",
    model: list[str] | None = None,
    no_explanation: bool = False,
    shared: Shared | None = None,
    reading: CatchOptions | None = None,
) -> None:
    """Score forecasts on past years, each made with only what was known at the time.

    Args:
        catch: A WCPFC, IATTC or IOTC download, or a table of month or date, lon, lat, catch and effort.
        species: As the table names it, such as ALB.
        out: The folder for predictions.csv, scores.csv and report.html.
        test_years: Such as 2013-2018. By default the last 36 months of the data.
        leads: How many months old the newest catch is, from 1 to 36.
        model: A model's name; by default auto. Repeat for more. Climatology and last value are always shown.
        no_explanation: Save time by leaving out what each model's forecasts rest on.
    """
    from fishgrounds.api.forecast import backtest_cpue

    arguments = (shared or Shared()).as_arguments(reading)
    arguments["explain"] = not no_explanation
    with progress_bars() as progress:
        result = backtest_cpue(
            catch,
            species,
            test_years,
            leads,
            out,
            models=model or "auto",
            progress=progress,
            **arguments,
        )
    say(
        [
            *_basis_summary(result.basis),
            *_backtest_summary(result),
            f"Report: {out / 'report.html'}",
        ]
    )


def _basis_summary(basis: "Basis") -> Iterator[str]:
    rows, table = basis.history.catch, basis.table
    yield (
        f"{table.species}, in {table.cpue_unit}: {len(rows):,} cell-months of {table.grid.size:g} degrees, "
        f"from {rows['month'][0]:%Y-%m} to {rows['month'][-1]:%Y-%m}."
    )
    yield from (f"Note: {note}" for note in basis.notes)


def _forecast_summary(result: "Forecast") -> Iterator[str]:
    from fishgrounds.report.forecast import warnings
    from fishgrounds.report.page import position, show

    months = result.table["month"]
    cells = len(months) // months.n_unique()
    yield f"Forecast {cells:,} cells from {months[0]:%Y-%m} to {months[-1]:%Y-%m} with {result.model}."
    yield from (f"Warning: {warning}" for warning in warnings(result))
    yield f"Best cells in {result.opening_month:%Y-%m}, with {result.level:.0%} intervals:"
    best = result.best_cells(result.opening_month, 3).select(
        "lon", "lat", "predicted", "lower", "upper"
    )
    for lon, lat, predicted, lower, upper in best.iter_rows():
        yield f"  {position(lon, lat):<20}{show(predicted):>8}  ({show(lower)} to {show(upper)})"


def _backtest_summary(result: "Backtest") -> Iterator[str]:
    from fishgrounds.report.backtest import warnings
    from fishgrounds.report.page import show

    yield from (f"Warning: {warning}" for warning in warnings(result))
    columns = ["lead", "n", "rmse", "mae", "r", "coverage", "top5_cpue"]
    rows = [
        ["model", *columns],
        *result.scores.sort("lead", maintain_order=True).select("model", *columns).rows(),
    ]
    width = max(len(row[0]) for row in rows)
    for name, *values in rows:
        yield f"{name:<{width}}" + "".join(f"{show(value):>11}" for value in values)
