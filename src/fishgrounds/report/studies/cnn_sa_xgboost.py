"""The report of the CNN-SA-XGBoost study."""

from pathlib import Path

import polars as pl
from markupsafe import Markup

from fishgrounds.language import _
from fishgrounds.report.figures import BLUE, GREY, ORANGE, embed, new_figure
from fishgrounds.report.page import write_page
from fishgrounds.report.studies import nowcast
from fishgrounds.report.studies.claims import Claim, claim
from fishgrounds.studies.cnn_sa_xgboost import (
    PUBLISHED_R,
    PUBLISHED_RMSE,
    PUBLISHED_SETTING,
    CnnSaXgboost,
)

_FULL = "cnn-sa-xgboost"


def write_report(result: CnnSaXgboost, path: Path) -> None:
    scores, chosen = result.scores, result.annealing.sort("score", "step").row(0, named=True)
    published = pl.col("model").replace_strict(PUBLISHED_RMSE, default=None)

    def over_xgboost(rmse: pl.Expr) -> pl.Expr:
        return rmse / rmse.filter(pl.col("model") == "xgboost").first()

    table = scores.select(
        *("model", "rmse", "mae", "r"),
        ratio=over_xgboost(pl.col("rmse")),
        published=published,
        published_ratio=over_xgboost(published),
        published_r=pl.when(pl.col("model") == _FULL).then(PUBLISHED_R),
    )
    write_page(
        "study_cnn_sa_xgboost.html",
        path,
        **nowcast.describe(result),
        scores=table.rows(),
        claims=claims(result),
        chosen=chosen,
        settings=[
            (name, f"{chosen[name]:g}", f"{theirs:g}") for name, theirs in PUBLISHED_SETTING.items()
        ],
        steps=len(result.annealing),
        settings_scored=result.annealing["is_new"].sum(),
        annealing_figure=_annealing_figure(result.annealing),
        scatter_figure=nowcast.scatter_figure(
            result.predictions, scores["model"].to_list(), _(result.stock.table.cpue_unit)
        ),
    )


def claims(result: CnnSaXgboost) -> list[Claim]:
    rmse = dict(result.scores.select("model", "rmse").iter_rows())
    comparisons = [
        (_("The CNN's features lower XGBoost's RMSE"), "cnn-xgboost", "xgboost"),
        (_("Annealing lowers it further"), _FULL, "cnn-xgboost"),
        (_("CNN-SA-XGBoost beats plain XGBoost"), _FULL, "xgboost"),
        (_("It beats the random forest"), _FULL, "random-forest"),
        (_("It beats the BP network"), _FULL, "bp"),
        (_("It beats linear regression"), _FULL, "linear"),
    ]

    def change(errors: dict[str, float], new: str, old: str) -> str:
        return f"{errors[new] / errors[old] - 1:+.1%}" if errors[old] else "–"

    return [
        claim(text, change(PUBLISHED_RMSE, new, old), change(rmse, new, old), rmse[new] < rmse[old])
        for text, new, old in comparisons
    ]


def _annealing_figure(path: pl.DataFrame) -> Markup:
    accepted, refused = path.filter("is_accepted"), path.filter(~pl.col("is_accepted"))
    with new_figure(6, 3.2) as figure:
        axes = figure.subplots()
        axes.plot(
            accepted["step"],
            accepted["score"],
            ".-",
            color=BLUE,
            linewidth=0.8,
            label=_("Accepted"),
        )
        axes.plot(
            refused["step"], refused["score"], "x", color=GREY, markersize=4, label=_("Refused")
        )
        axes.step(
            path["step"],
            path["score"].cum_min(),
            where="post",
            color=ORANGE,
            label=_("Best so far"),
        )
        axes.set(xlabel=_("Step"), ylabel=_("Cross-validated RMSE, scaled CPUE"))
        figure.legend(loc="outside upper center", ncols=3)
        return embed(figure, _("The annealing path"))
