"""The results of `reproduce` for the two CPUE studies."""

from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from fishgrounds.report.studies import cnn_gru_attention, cnn_sa_xgboost
from fishgrounds.results.study import Study
from fishgrounds.studies.cnn_gru_attention import CnnGruAttention
from fishgrounds.studies.cnn_sa_xgboost import CnnSaXgboost


@dataclass(kw_only=True, repr=False, eq=False)
class CnnSaXgboostStudy(CnnSaXgboost, Study):
    """The tables `scores`, `predictions`, `split`, `inputs` and `annealing`."""

    def write_report(self, path: Path) -> None:
        cnn_sa_xgboost.write_report(self, path)

    def picture(self) -> Markup:
        return cnn_sa_xgboost.scatter_figure(self)


@dataclass(kw_only=True, repr=False, eq=False)
class CnnGruAttentionStudy(CnnGruAttention, Study):
    """The tables `scores`, `predictions`, `split`, `inputs` and `losses`."""

    def write_report(self, path: Path) -> None:
        cnn_gru_attention.write_report(self, path)

    def picture(self) -> Markup:
        return cnn_gru_attention.scatter_figure(self)
