"""`fishgrounds forecast` and `fishgrounds backtest`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from fishgrounds.cli.console import progress_bars, say
from fishgrounds.cli.reading import parse_columns

if TYPE_CHECKING:
    from fishgrounds.forecast.results import Backtest, Basis, Forecast


@Parameter(name="*")
@dataclass(kw_only=True)
class Shared:
    region: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    """west,east,south,north in degrees, as in 110,-135,-40,-5. It may cross 180."""
    ocean: list[Path] | None = None
    """A file or folder of ocean data. Repeat for more."""
    cell: str | None = None
    """Pool into cells of this size, such as 1 or 30min. By default a table keeps its own."""
    effort_unit: str | None = None
    """Which rows to use where the table mixes units, or the unit of a table that names none."""
    gear: str | None = None
    """Which rows to use where the table has several gears."""
    measure: Literal["number", "weight"] | None = None
    """Where a commission reports both."""
    column: Annotated[list[str], Parameter(show_default=False)] = field(default_factory=list)
    """Name a column that is not recognised, as in catch=KILOS. Repeat for more."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """For dates such as 02-01-19."""
    timezone: str | None = None
    """The zone in which sets' times fall into months. By default UTC."""
    level: float = 0.8
    """The share of outcomes that an interval should hold."""
    seed: int = 0
    """For the models' random choices."""
    language: Literal["en", "zh"] = "en"
    """Of the report."""

    def as_arguments(self) -> dict[str, Any]:
        from fishgrounds.tables import ReadOptions

        columns = parse_columns(self.column)
        options = ReadOptions(timezone=self.timezone, date_order=self.date_order, columns=columns)
        rest = {name: value for name, value in vars(self).items() if name not in ("column", "date_order", "timezone")}
        return rest | {"options": options}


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
) -> None:
    """Forecast CPUE by cell and month, with intervals, maps and the best cells.

    Args:
        catch: A WCPFC, IATTC or IOTC download, or a table of month or date, lon, lat, catch and effort.
        species: As the table names it, such as ALB.
        out: The folder for forecast.csv, forecast.nc and report.html.
        start: The first month, such as 2021-09. By default the one after the data ends.
        end: The last month. By default at least 12 are forecast, and on to six months past today; at most 36.
        zones: Polygons, such as licensed waters. Only cells that overlap them are ranked.
        model: A model's name, or a file from --save-model.
        save_model: Keep the fitted model in this file.
    """
    from fishgrounds.api.forecast import forecast_cpue

    own: dict[str, Any] = {"start": start, "end": end, "zones": zones, "model": model, "save_model": save_model}
    with progress_bars() as progress:
        result = forecast_cpue(catch, species, out, progress=progress, **own | (shared or Shared()).as_arguments())
    say([*_basis_summary(result.basis), *_forecast_summary(result), f"Report: {out / 'report.html'}"])


def backtest(
    catch: str,
    /,
    *,
    species: str,
    test_years: str,
    out: Path,
    leads: str = "1,3,12",
    model: list[str] | None = None,
    shared: Shared | None = None,
) -> None:
    """Score forecasts on past years, each made with only what was known at the time.

    Args:
        catch: A WCPFC, IATTC or IOTC download, or a table of month or date, lon, lat, catch and effort.
        species: As the table names it, such as ALB.
        test_years: Such as 2013-2018.
        out: The folder for predictions.csv, scores.csv and report.html.
        leads: How many months old the newest catch is, from 1 to 36.
        model: A model's name; by default auto. Repeat for more. Climatology and last value are always shown.
    """
    from fishgrounds.api.forecast import backtest_cpue

    arguments = (shared or Shared()).as_arguments()
    with progress_bars() as progress:
        result = backtest_cpue(
            catch, species, test_years, leads, out, models=model or "auto", progress=progress, **arguments
        )
    say([*_basis_summary(result.basis), *_backtest_summary(result), f"Report: {out / 'report.html'}"])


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
    best = result.best_cells(result.opening_month, 3).select("lon", "lat", "predicted", "lower", "upper")
    for lon, lat, predicted, lower, upper in best.iter_rows():
        yield f"  {position(lon, lat):<20}{show(predicted):>8}  ({show(lower)} to {show(upper)})"


def _backtest_summary(result: "Backtest") -> Iterator[str]:
    from fishgrounds.report.backtest import warnings
    from fishgrounds.report.page import show

    yield from (f"Warning: {warning}" for warning in warnings(result))
    columns = ["lead", "n", "rmse", "mae", "r", "coverage", "top5_cpue"]
    rows = [["model", *columns], *result.scores.sort("lead", maintain_order=True).select("model", *columns).rows()]
    width = max(len(row[0]) for row in rows)
    for name, *values in rows:
        yield f"{name:<{width}}" + "".join(f"{show(value):>11}" for value in values)
