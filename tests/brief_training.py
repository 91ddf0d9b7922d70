"""A fixture for tests of what surrounds the published models, which need not train them fully."""

import pytest


@pytest.fixture(scope="module", autouse=True)
def brief_training():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fishgrounds.forecast.published.training.MOST_EPOCHS", 12)
        patch.setattr("fishgrounds.forecast.published.boosting.STEPS", 3)
        patch.setattr("fishgrounds.forecast.published.boosting.FOLDS", 2)
        patch.setattr("fishgrounds.forecast.published.learners.Forest.TREES", 5)
        yield
