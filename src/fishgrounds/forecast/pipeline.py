"""From catch and ocean data to a forecast, or to a backtest. Start reading this package here."""

from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from fishgrounds.forecast.backtest import backtest
from fishgrounds.forecast.basis import Sources, describe_sources
from fishgrounds.forecast.cells import cells_in_zones, cells_to_forecast, fished_cells, zone_notes
from fishgrounds.forecast.explain import Explainer, Explanation
from fishgrounds.forecast.forecaster import Forecaster, ranked
from fishgrounds.forecast.history import History
from fishgrounds.forecast.model import BASELINES
from fishgrounds.forecast.notes import backtest_notes, forecast_notes
from fishgrounds.forecast.periods import backtest_months, forecast_months
from fishgrounds.forecast.results import BacktestOutcome, ForecastOutcome
from fishgrounds.forecast.saved import load_model, save_forecaster
from fishgrounds.forecast.scores import score
from fishgrounds.forecast.settings import BacktestSettings, ForecastSettings
from fishgrounds.forecast.subject import Subject
from fishgrounds.geo.zones import Zones
from fishgrounds.months import month_start
from fishgrounds.progress import Progress, silent

_PREDICTION_COLUMNS = (
    "lead",
    "month",
    "lon",
    "lat",
    "observed",
    "predicted",
    "lower",
    "upper",
    "effort",
    "flag",
    "ocean_out_of_range",
)


@dataclass(frozen=True, eq=False)
class ForecastRun:
    """A forecast, and the model that made it."""

    outcome: ForecastOutcome
    forecaster: Forecaster
    subject: Subject

    def save_model(self, path: Path) -> None:
        save_forecaster(path, self.forecaster, self.subject, self.outcome.basis.history)


def run_forecast(
    sources: Sources,
    settings: ForecastSettings,
    zones: Zones | None = None,
    progress: Progress = silent,
) -> ForecastRun:
    """Forecast each cell and month. With `zones`, only the cells that overlap one are ranked."""
    stored = load_model(settings.model) if isinstance(settings.model, Path) else None
    if stored:
        sources = stored.subject.suit(sources, stored.path)
    history = History.from_table(sources.catch)
    origin, months = forecast_months(history, settings.start, settings.end, settings.today)
    history = history.until(origin)

    cells = cells_to_forecast(history, settings.region)
    zoned_cells = None if zones is None else cells_in_zones(cells, history.grid, zones)
    history = sources.add_ocean(history, cells, origin + 1, progress)

    if stored:
        stored.check_suits(history, settings.level)
        forecaster = stored.forecaster
    else:
        name = str(settings.model)
        forecaster = Forecaster.fit(history, name, settings.level, settings.seed, progress)
    forecasts = forecaster.forecast(history, cells, months)

    outcome = ForecastOutcome(
        table=ranked(forecasts, zoned_cells),
        skill=forecaster.skill,
        model=forecaster.name,
        level=settings.level,
        fitted_to=month_start(forecaster.origin),
        today=settings.today,
        basis=describe_sources(sources, history),
    )
    notes = (*outcome.basis.notes, *zone_notes(zones), *forecast_notes(outcome))
    return ForecastRun(replace(outcome, notes=notes), forecaster, Subject.of(sources))


def run_backtest(
    sources: Sources, settings: BacktestSettings, progress: Progress = silent
) -> BacktestOutcome:
    """Forecast each fished cell-month of the test years, with each model at each lead."""
    history = History.from_table(sources.catch)
    months = backtest_months(history, settings.test_years, settings.leads)
    history = history.until(months[-1])
    history = sources.add_ocean(history, fished_cells(history), months[0], progress)

    tests = [_test_model(name, history, months, settings, progress) for name in settings.models]
    predictions = pl.concat(test.predictions for test in tests)
    explanations = [test.explanation for test in tests if test.explanation]

    outcome = BacktestOutcome(
        predictions=predictions,
        scores=score(predictions),
        months=[month_start(month) for month in months],
        cell_months=len(history.recent(len(months))),
        level=settings.level,
        basis=describe_sources(sources, history),
        explanation=Explanation.joined(explanations) if explanations else None,
    )
    return replace(outcome, notes=(*outcome.basis.notes, *backtest_notes(outcome)))


@dataclass(frozen=True, eq=False)
class _ModelTest:
    predictions: pl.DataFrame
    explanation: Explanation | None


def _test_model(
    name: str, history: History, months: range, settings: BacktestSettings, progress: Progress
) -> _ModelTest:
    explainer = None
    if settings.explain and name not in BASELINES:
        explainer = Explainer(name, history, months, settings.leads, settings.seed)
    forecasts = backtest(
        history,
        name,
        months,
        settings.leads,
        level=settings.level,
        seed=settings.seed,
        progress=progress,
        watch=explainer.watch if explainer else None,
    )
    return _ModelTest(
        predictions=forecasts.select(pl.lit(name).alias("model"), *_PREDICTION_COLUMNS),
        explanation=explainer.explanation() if explainer else None,
    )
