"""Each published model: its inputs and its learner."""

from dataclasses import replace
from functools import partial

from fishgrounds.forecast.published import networks
from fishgrounds.forecast.published.boosting import AnnealedCnnBoosted, Boosted, CnnBoosted
from fishgrounds.forecast.published.inputs import Design
from fishgrounds.forecast.published.learners import Forest, Linear, Neural
from fishgrounds.forecast.published.model import Recipe
from fishgrounds.forecast.published.training import month_by_month, shuffled
from fishgrounds.ocean import STUDY_VARIABLES

# Yuan, Gao and Zhang. The 23 inputs are year, month, longitude, latitude and 19 ocean variables.
ALL_23 = Design(
    STUDY_VARIABLES, floor=0.0, fill="mean", has_year=True, cell_as="mean", order="lon-first"
)

LINEAR = Recipe(ALL_23, Linear)
RANDOM_FOREST = Recipe(ALL_23, Forest)
BP = Recipe(ALL_23, partial(Neural, networks.BACKPROPAGATION, shuffled))
XGBOOST = Recipe(ALL_23, Boosted)
CNN_XGBOOST = Recipe(ALL_23, CnnBoosted)
CNN_SA_XGBOOST = Recipe(ALL_23, AnnealedCnnBoosted)


def _trained_by_month(design: Design, architecture: networks.Architecture) -> Recipe:
    return Recipe(design, partial(Neural, architecture, month_by_month))


# Yuan and Chen. Set A has each cell's means, and set B its 1 degree squares.
SET_A = Design(
    ("sst", "ssh", "chl"),
    floor=0.1,
    fill="plane",
    has_year=False,
    cell_as="mean",
    order="lon-first",
)
SET_B = replace(SET_A, cell_as="squares")

BP_SURFACE = _trained_by_month(SET_A, networks.BACKPROPAGATION)
GRU = _trained_by_month(SET_A, networks.GRU)
CNN_GRU = _trained_by_month(SET_B, networks.CNN_GRU)
CNN_GRU_ATTENTION = _trained_by_month(SET_B, networks.CNN_GRU_ATTENTION)

# Variants: the shape that the paper prints, the inputs that it proposes, and ours
_AS_STRIPS = replace(SET_B, cell_as="strips")
_WITH_PAST_YEARS = replace(SET_B, past_years=3)
_WITH_PAST_MONTHS = replace(SET_B, past_months=12)

CNN_GRU_ATTENTION_5X6 = _trained_by_month(_AS_STRIPS, networks.CNN_GRU_ATTENTION)
CNN_GRU_ATTENTION_YEARS = _trained_by_month(_WITH_PAST_YEARS, networks.CNN_GRU_ATTENTION)
CNN_GRU_ATTENTION_MONTHS = _trained_by_month(_WITH_PAST_MONTHS, networks.CNN_GRU_OVER_MONTHS)
