"""The models of the two published CPUE studies, and the models that they were compared with.

`recipes.py` pairs each one's inputs (`inputs.py`) with a learner (`learners.py`, `boosting.py`).
`model.py` makes such a pair a forecast model. The networks are built in `layers.py` and
`networks.py`, and trained in `training.py`.
"""

NAMES = (
    *("linear", "random-forest", "bp", "xgboost", "cnn-xgboost", "cnn-sa-xgboost"),
    *("bp-surface", "gru", "cnn-gru", "cnn-gru-attention"),
    *("cnn-gru-attention-5x6", "cnn-gru-attention-years", "cnn-gru-attention-months"),
)

IMPORT_PATHS = {name: f"{__name__}.recipes:{name.upper().replace('-', '_')}" for name in NAMES}
"""For `forecast.model.MODELS`. They are only named here, because JAX is slow to import."""
