"""Each published model: its inputs and its learner."""

from dataclasses import replace
from functools import partial

from fishgrounds.forecast.published.boosting import AnnealedCnnBoosted, Boosted, CnnBoosted
from fishgrounds.forecast.published.inputs import Design
from fishgrounds.forecast.published.learners import Forest, Linear, Neural
from fishgrounds.forecast.published.model import Recipe
from fishgrounds.forecast.published.networks import (
    Backpropagation,
    CnnGru,
    CnnGruOverMonths,
    PlainGru,
)
from fishgrounds.forecast.published.training import month_by_month, shuffled
from fishgrounds.ocean import STUDY_VARIABLES

# Yuan, Gao and Zhang
ALL_23 = Design(STUDY_VARIABLES, floor=0.0, fill="mean", has_year=True)

LINEAR = Recipe(ALL_23, Linear)
RANDOM_FOREST = Recipe(ALL_23, Forest)
BP = Recipe(ALL_23, partial(Neural, Backpropagation, shuffled))
XGBOOST = Recipe(ALL_23, Boosted)
CNN_XGBOOST = Recipe(ALL_23, CnnBoosted)
CNN_SA_XGBOOST = Recipe(ALL_23, AnnealedCnnBoosted)

# Yuan and Chen
SET_A = Design(("sst", "ssh", "chl"), floor=0.1, fill="plane")
SET_B = replace(SET_A, cell_as="squares")
_WITH_ATTENTION = partial(Neural, partial(CnnGru, attends=True), month_by_month)

BP_SURFACE = Recipe(SET_A, partial(Neural, Backpropagation, month_by_month))
GRU = Recipe(SET_A, partial(Neural, PlainGru, month_by_month))
CNN_GRU = Recipe(SET_B, partial(Neural, partial(CnnGru, attends=False), month_by_month))
CNN_GRU_ATTENTION = Recipe(SET_B, _WITH_ATTENTION)

# Variants: the shape that the paper prints, the inputs that it proposes, and ours
CNN_GRU_ATTENTION_5X6 = Recipe(replace(SET_B, cell_as="strips"), _WITH_ATTENTION)
CNN_GRU_ATTENTION_YEARS = Recipe(replace(SET_B, past="years"), _WITH_ATTENTION)
CNN_GRU_ATTENTION_MONTHS = Recipe(
    replace(SET_B, past="months"), partial(Neural, CnnGruOverMonths, month_by_month)
)
