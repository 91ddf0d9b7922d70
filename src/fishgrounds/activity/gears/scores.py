"""How well the examples' own families are recognised while they are hidden."""

import numpy as np
import polars as pl

from fishgrounds.activity.gears.examples import Examples
from fishgrounds.geo.sphere import Floats

ALL_FAMILIES = "all"
WITH_POSITION = "with position"
WITHOUT_POSITION = "without position"
POOR_F1 = 0.6

_PROBABILITY_EDGES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def score_families(model: str, probabilities: Floats, examples: Examples) -> pl.DataFrame:
    """A row for each family, after one for all: their plain mean, whose `f1` is the macro F1."""
    from sklearn.metrics import precision_recall_fscore_support

    predicted = probabilities[examples.rows].argmax(axis=1)
    precision, recall, f1, vessels = precision_recall_fscore_support(
        examples.classes, predicted, zero_division=0
    )
    by_family = pl.DataFrame(
        {
            "family": examples.families,
            "vessels": vessels.astype(np.int64),
            "correct": np.bincount(examples.classes, predicted == examples.classes).astype(
                np.int64
            ),
            "precision": precision,
            "recall": recall,
            "f1": f1,
        }
    )
    overall = by_family.select(
        pl.lit(ALL_FAMILIES).alias("family"),
        pl.col("vessels", "correct").sum(),
        pl.col("precision", "recall", "f1").mean(),
    )
    return pl.concat([overall, by_family]).select(pl.lit(model).alias("model"), pl.all())


def count_confusions(probabilities: Floats, examples: Examples) -> pl.DataFrame:
    """A row for each named family, and a column for each family that its vessels were taken for."""
    counts = np.zeros((len(examples.families),) * 2, np.int64)
    np.add.at(counts, (examples.classes, probabilities[examples.rows].argmax(axis=1)), 1)
    taken_for = dict(zip(examples.families, counts.T, strict=True))
    return pl.DataFrame({"named": examples.families, **taken_for})


def check_calibration(probabilities: Floats, examples: Examples) -> pl.DataFrame:
    """For each band of stated probability, the share of the answers that were right."""
    stated = probabilities[examples.rows].max(axis=1)
    is_right = probabilities[examples.rows].argmax(axis=1) == examples.classes
    band = np.digitize(stated, _PROBABILITY_EDGES)
    answers = pl.DataFrame({"band": band, "probability": stated, "is_right": is_right})
    bands = answers.group_by("band").agg(
        vessels=pl.len(),
        probability=pl.col("probability").mean(),
        share_right=pl.col("is_right").mean(),
    )
    return bands.sort("band").drop("band")
