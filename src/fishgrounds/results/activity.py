"""What `evaluate_activity` returns."""

from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from fishgrounds.activity.evaluation.comparison import Comparison
from fishgrounds.results.base import Result
from fishgrounds.tables import write_csv

_DECIMALS = 5


@dataclass(kw_only=True, repr=False, eq=False)
class Evaluation(Comparison, Result):
    """How well each method recognises fishing. Each table has the columns of its file."""

    command = "activity evaluate"

    def write_files(self, folder: Path) -> None:
        from fishgrounds.report.activity import write_activity_report

        for name in ("scores", "by_vessel", "thinning", "importance"):
            write_csv(getattr(self, name), folder / f"{name}.csv", _DECIMALS)
        self.calls.write_parquet(folder / "calls.parquet")
        write_activity_report(self, self.notes, folder / "report.html")

    def picture(self) -> Markup:
        from fishgrounds.report.activity import effort_errors

        return effort_errors(self)
