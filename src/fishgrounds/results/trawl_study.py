"""The result of `reproduce` for the trawl effort study."""

from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from fishgrounds.report.studies import trawl_effort
from fishgrounds.results.study import Study
from fishgrounds.studies.trawl_effort import TrawlEffort


@dataclass(kw_only=True, repr=False, eq=False)
class TrawlStudy(TrawlEffort, Study):
    """The tables `scores`, `predictions`, `split` and `effort`."""

    def write_report(self, path: Path) -> None:
        trawl_effort.write_report(self, path)

    def picture(self) -> Markup:
        return trawl_effort.confusion_figure(self.scores)
