"""What `recognise_gears` returns."""

from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from fishgrounds.activity.gears.recognition import Recognition
from fishgrounds.results.base import Result
from fishgrounds.tables import write_csv

_SCORE_DECIMALS = 4


@dataclass(kw_only=True, repr=False, eq=False)
class Gears(Recognition, Result):
    """Each vessel's family of gear as its track shows it, and how well that is recognised."""

    command = "activity gears"

    def write_files(self, folder: Path) -> None:
        from fishgrounds.report.gears import write_gears_report

        write_csv(self.gears, folder / "gears.csv")
        write_csv(self.scores, folder / "scores.csv", _SCORE_DECIMALS)
        write_gears_report(self, self.notes, folder / "report.html")

    def picture(self) -> Markup:
        from fishgrounds.report.gears import skill_by_family

        return skill_by_family(self)
