"""A model's trial on the past, which gives a forecast its intervals, its verdicts and its ranks."""

from dataclasses import dataclass
from itertools import chain
from typing import Self

import polars as pl

from fishgrounds.forecast.backtest import Round, replay, replay_long_record
from fishgrounds.forecast.history import MAX_LEAD, History
from fishgrounds.forecast.intervals import CALIBRATION_MONTHS
from fishgrounds.forecast.model import BASELINES, create_model, predict_cpue
from fishgrounds.forecast.scores import rmse, score
from fishgrounds.progress import Progress

TRIAL_LEADS = (1, 2, 3, 4, 6, 9, 12, 18, 24, 30, MAX_LEAD)

_OCEAN_STEP_MONTHS = 5  # origins this far apart pass every season


class OceanGain:
    """Give `watch` each round, to learn what the ocean's changes from year to year were worth."""

    def __init__(self, name: str, history: History) -> None:
        ocean = history.ocean
        self._can_matter = bool(ocean and name not in BASELINES and not ocean.is_climatology.all())
        self._with_ocean: list[pl.DataFrame] = []
        self._without: list[pl.DataFrame] = []

    def watch(self, this_round: Round) -> None:
        is_due = this_round.past.origin % _OCEAN_STEP_MONTHS == 0
        if self._can_matter and is_due:
            self._with_ocean.append(this_round.forecasts)
            self._without.append(this_round.under_usual_ocean())

    @property
    def share(self) -> float | None:
        """Of the RMSE under the usual ocean, how much the real one removes."""
        if not self._without:
            return None
        error = rmse(pl.col("predicted"), pl.col("observed"))
        with_ocean = pl.concat(self._with_ocean).select(error).item()
        without = pl.concat(self._without).select(error).item()
        return 1 - with_ocean / without if without else None


@dataclass(frozen=True, eq=False)
class Trial:
    forecasts: pl.DataFrame
    """The model's, as in `Round.forecasts`."""
    skill: pl.DataFrame
    """The model's scores by lead, and then the baselines'."""
    ocean_gain: float | None

    @classmethod
    def run(cls, history: History, name: str, seed: int, progress: Progress) -> Self:
        """Forecast from each origin of the last three years, and from a sample of earlier ones."""
        fished_months = history.catch["month_number"].unique().sort()
        first = fished_months[0]
        last = fished_months[-1]
        # Origins with under a third of the history would understate the model. But one origin must
        # be left, so never ask for more than the months up to the last fished month but one.
        a_third = max((last - first + 1) // 3, 1)
        least_history = min(a_third, fished_months[-2] - first + 1)

        months = range(last - CALIBRATION_MONTHS + 1, last + 1)
        earlier = replay_long_record(history, name, months.start, TRIAL_LEADS, seed, progress)
        recent = replay(
            history,
            name,
            months,
            TRIAL_LEADS,
            seed=seed,
            least_history=least_history,
            progress=progress,
        )
        baselines = {each: create_model(each) for each in BASELINES if each != name}
        ocean_gain = OceanGain(name, history)
        forecasts: dict[str, list[pl.DataFrame]] = {each: [] for each in [name, *baselines]}
        for this_round in chain(earlier, recent):
            ocean_gain.watch(this_round)
            forecasts[name].append(this_round.forecasts)
            for each, baseline in baselines.items():
                predicted = predict_cpue(baseline, this_round.past, this_round.targets)
                forecasts[each].append(this_round.forecasts.with_columns(predicted=predicted))

        by_model = [
            pl.concat(rounds).sort("lead", maintain_order=True).with_columns(model=pl.lit(each))
            for each, rounds in forecasts.items()
        ]
        skill = score(pl.concat(by_model)).drop("coverage")
        return cls(by_model[0], skill, ocean_gain.share)
