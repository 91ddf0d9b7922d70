"""The report of the CNN-GRU-Attention study."""

from pathlib import Path

import polars as pl
from markupsafe import Markup

from fishgrounds.forecast.published.training import MOST_EPOCHS
from fishgrounds.language import _
from fishgrounds.report.figures import BLUE, ORANGE, embed, new_figure
from fishgrounds.report.page import write_page
from fishgrounds.report.studies import nowcast
from fishgrounds.report.studies.claims import Claim, claim
from fishgrounds.studies.cnn_gru_attention import (
    COMPARED,
    ORDERS,
    PUBLISHED,
    VARIANTS,
    CnnGruAttention,
)

_FULL = "cnn-gru-attention"
_KEYS = ["model", "order"]


def write_report(result: CnnGruAttention, path: Path) -> None:
    full = pl.col("rmse").filter(pl.col("model") == _FULL).first().over("order")
    published = PUBLISHED.select(*_KEYS, published_rmse="rmse", published_epochs="epochs")
    compared = (
        result.scores.with_columns(above=pl.col("rmse") - full)
        .join(published, _KEYS, maintain_order="left")
        .select(*_KEYS, "rmse", "mae", "r", "above", "published_rmse", "epochs", "published_epochs")
    )
    others = result.scores.filter(~pl.col("model").is_in(COMPARED)).select(
        "model", "rmse", "mae", "r", "epochs"
    )
    first_order = result.predictions.filter(pl.col("order").ne_missing(ORDERS[1]))
    shown = [*COMPARED, *VARIANTS[1:], "auto-lead-1", "climatology"]
    write_page(
        "study_cnn_gru_attention.html",
        path,
        **nowcast.describe(result),
        scores=compared.rows(),
        others=others.rows(),
        claims=claims(result),
        test_year=result.stock.years[-1],
        most_epochs=MOST_EPOCHS,
        loss_figure=_loss_figure(result.losses),
        scatter_figure=nowcast.scatter_figure(first_order, shown, _(result.stock.table.cpue_unit)),
    )


def claims(result: CnnGruAttention) -> list[Claim]:
    """A claim holds if it does in both row orders."""

    def lower(text: str, measure: str, new: str, old: str) -> Claim:
        theirs, ours = (
            table.filter(model=new)[measure] - table.filter(model=old)[measure]
            for table in (PUBLISHED, result.scores)
        )
        shown = "{:+.0f}".format if measure == "epochs" else "{:+.3f}".format
        return claim(
            text, ", ".join(map(shown, theirs)), ", ".join(map(shown, ours)), bool((ours < 0).all())
        )

    return [
        lower(_("GRU has a lower RMSE than BP"), "rmse", "gru", "bp-surface"),
        lower(_("CNN-GRU has a lower MAE than GRU"), "mae", "cnn-gru", "gru"),
        lower(_("GRU has a lower RMSE than CNN-GRU"), "rmse", "gru", "cnn-gru"),
        lower(_("Attention lowers CNN-GRU's RMSE"), "rmse", _FULL, "cnn-gru"),
        lower(_("Attention lowers CNN-GRU's MAE"), "mae", _FULL, "cnn-gru"),
        lower(_("The full model has a lower RMSE than GRU"), "rmse", _FULL, "gru"),
        lower(_("The full model has a lower RMSE than BP"), "rmse", _FULL, "bp-surface"),
        lower(_("With attention, training takes fewer epochs"), "epochs", _FULL, "cnn-gru"),
    ]


def _loss_figure(losses: pl.DataFrame) -> Markup:
    runs = losses.partition_by(_KEYS)
    settled = losses.filter(pl.col("epoch") >= pl.col("epoch").max().over(_KEYS) / 20)
    with new_figure(9.5, 6.4) as figure:
        panels = figure.subplots(3, 4, sharex=True, sharey=True).ravel()
        for axes, run in zip(panels, runs, strict=False):
            axes.plot(run["epoch"], run["train"], color=BLUE, linewidth=1, label=_("Training"))
            axes.plot(
                run["epoch"], run["validation"], color=ORANGE, linewidth=1, label=_("Validation")
            )
            axes.set_title(f"{run['model'][0]}\n{run['order'][0]}", size=9)
        axes.set_ylim(0, 1.1 * settled.select("train", "validation").to_numpy().max())
        panels[-1].axis("off")
        panels[-1].legend(*axes.get_legend_handles_labels(), loc="center")
        figure.supxlabel(_("Epoch"), size=9)
        figure.supylabel(_("Mean squared error, scaled CPUE"), size=9)
        return embed(figure, _("Loss curves"))
