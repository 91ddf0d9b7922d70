"""The report of `activity evaluate`."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl
from markupsafe import Markup
from matplotlib import color_sequences
from matplotlib.ticker import NullLocator, PercentFormatter

from fishgrounds.activity.evaluation.comparison import THINNED_MINUTES, Comparison
from fishgrounds.language import _
from fishgrounds.notes import Note
from fishgrounds.report.figures import BLUE, GREY, embed, new_figure
from fishgrounds.report.page import write_page

_SHOWN_FEATURES = 14
_LISTED_VESSELS = 40


def write_activity_report(result: Comparison, notes: Sequence[Note], path: Path) -> None:
    errors = result.by_vessel.with_columns(pl.col("effort_error") * 100)
    vessels = errors.pivot("model", index=["vessel", "labelled_hours"], values="effort_error")
    write_page(
        "activity.html",
        path,
        result=result,
        notes=notes,
        vessels=vessels.sort("labelled_hours", descending=True, maintain_order=True).head(
            _LISTED_VESSELS
        ),
        effort=effort_errors(result),
        thinning=_thinning(result.thinning),
        importance=_importance(result.importance.head(_SHOWN_FEATURES))
        if len(result.importance)
        else None,
    )


def effort_errors(result: Comparison) -> Markup:
    with new_figure(9.5, 0.9 + 0.38 * len(result.scores)) as figure:
        axes = figure.add_subplot()
        axes.axvline(0, color="#222", linewidth=0.7)
        for place, row in enumerate(result.scores.to_dicts()):
            each = (
                result.by_vessel.filter(model=row["model"])["effort_error"].drop_nulls().clip(-1, 1)
            )
            axes.plot(each, [place + 0.22] * len(each), "|", color=GREY)
            axes.plot(
                [row["effort_error_low"], row["effort_error_high"]],
                [place] * 2,
                color=BLUE,
                linewidth=2.5,
            )
            axes.plot([row["effort_error"]], [place], "o", color=BLUE)
        axes.set_yticks(range(len(result.scores)), result.scores["model"])
        axes.set(ylim=(len(result.scores) - 0.4, -0.6), xlabel=_("error in fishing hours"))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        return embed(figure, _("Effort error of each method"))


def _thinning(thinning: pl.DataFrame) -> Markup:
    with new_figure(9.5, 3.2) as figure:
        for axes, column, label in zip(
            figure.subplots(1, 2),
            ("accuracy", "effort_change"),
            (_("accuracy"), _("change in effort")),
            strict=True,
        ):
            axes.set_prop_cycle(color=color_sequences["tab10"])
            for rows in thinning.partition_by("model"):
                axes.plot(rows["minutes"], rows[column], "o-", markersize=4, label=rows["model"][0])
            axes.set(xscale="log", xlabel=_("minutes between pings"), ylabel=label)
            axes.set_xticks(THINNED_MINUTES, map(str, THINNED_MINUTES))
            axes.xaxis.set_minor_locator(NullLocator())
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        return embed(figure, _("Accuracy and effort at slower ping rates"))


def _importance(importance: pl.DataFrame) -> Markup:
    with new_figure(9.5, 3.6) as figure:
        axes = figure.add_subplot()
        axes.barh(importance["feature"].reverse(), importance["share"].reverse(), color=BLUE)
        axes.set_xlabel(_("share of the fall in training loss"))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        return embed(figure, _("Feature importance"))
