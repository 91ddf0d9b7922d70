"""Which cells of a month are best, among those that are open and well enough known."""

import numpy as np
import polars as pl

from fishgrounds.forecast.baselines import Climatology, LastValue
from fishgrounds.forecast.evidence import FLAGS
from fishgrounds.forecast.forecaster import Forecaster
from fishgrounds.forecast.history import History
from fishgrounds.forecast.model import predict_cpue
from fishgrounds.forecast.scores import UNTESTED, WORSE

# The constant is not here, since it tells no cell from another.
_BASELINES_THAT_RANK: dict[str, type[Climatology | LastValue]] = {
    "climatology": Climatology,
    "last-value": LastValue,
}


def ranked(
    forecast: pl.DataFrame, forecaster: Forecaster, history: History, zoned: pl.DataFrame | None
) -> pl.DataFrame:
    """Add each month's `rank`, the trial's `verdict` for its lead, and what it is `ranked_by`.

    With `zoned` (`month, lon, lat, zone, closed`), only its open cells are ranked. A flagged cell
    is a guess, so it is ranked only where no other is better known.
    """
    is_eligible = pl.lit(True)
    if zoned is not None:
        keys = ["month", "lon", "lat"]
        forecast = forecast.join(zoned, on=keys, how="left", maintain_order="left")
        is_eligible = pl.col("zone").is_not_null() & pl.col("closed").is_null()
    by_lead = _verdicts_by_lead(forecaster, forecast["lead"].unique().to_list())
    judged = forecast.join(by_lead, on="lead", maintain_order="left")

    merit: pl.Expr = pl.when(pl.col("ranked_by") == forecaster.name).then("predicted")
    settings = forecaster.settings.ranking_baselines
    for name, baseline_class in _BASELINES_THAT_RANK.items():
        if settings and name != forecaster.name and name in by_lead["ranked_by"]:
            baseline = baseline_class()
            baseline.settings = settings
            predicted = predict_cpue(baseline, history, history.targets(forecast))
            merit = pl.when(pl.col("ranked_by") == name).then(pl.Series(predicted)).otherwise(merit)

    doubt = pl.col("flag").replace_strict(FLAGS, default=0, return_dtype=pl.Int8)
    least_doubt = pl.when(is_eligible).then(doubt).min()
    is_ranked = is_eligible & (doubt == least_doubt)
    judged = judged.with_columns(merit=pl.when(is_ranked).then(merit))
    rank = pl.col("merit").rank("ordinal", descending=True).over("month").cast(pl.Int64)
    return judged.select(*forecast.columns, rank.alias("rank"), "verdict", "ranked_by")


def nearest_tested_lead(lead: int, tested_leads: pl.Series) -> int:
    """
    >>> nearest_tested_lead(25, pl.Series([1, 12, 24, 30]))
    24
    """
    return tested_leads[int(np.abs(np.log(tested_leads.to_numpy() / lead)).argmin())]


def _verdicts_by_lead(forecaster: Forecaster, leads: list[int]) -> pl.DataFrame:
    """`lead, verdict, ranked_by`. A lead takes the result of the nearest one that was tested."""
    skill = forecaster.skill.filter(model=forecaster.name)
    rows = []
    for lead in leads:
        nearest = nearest_tested_lead(lead, skill["lead"])
        result = skill.row(by_predicate=pl.col("lead") == nearest, named=True)
        ranked_by: str | None = forecaster.name
        if result["verdict"] == WORSE and forecaster.settings.ranking_baselines:
            ranked_by = result["baseline"] if result["baseline"] in _BASELINES_THAT_RANK else None
        verdict = UNTESTED if lead > max(skill["lead"]) else result["verdict"]
        rows.append((lead, verdict, ranked_by))
    columns = {"lead": pl.Int64, "verdict": pl.String, "ranked_by": pl.String}
    return pl.DataFrame(rows, columns, orient="row")
