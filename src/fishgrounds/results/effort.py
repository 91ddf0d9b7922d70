"""What `map_effort` returns."""

from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from fishgrounds.effort.outputs.map_cells import MapCells
from fishgrounds.effort.outputs.public import PUBLIC_FOLDER, PublicEffort
from fishgrounds.effort.result import MeasuredEffort
from fishgrounds.results.base import Result


@dataclass(kw_only=True, repr=False, eq=False)
class Effort(MeasuredEffort, Result):
    """Fishing effort. Each table is an attribute with the name and the columns of its file.

    There are always `effort`, `public`, `public_by_family`, `hours`, `families`, `vessel_months`,
    `trips`, `gaps`, `rejected` and `ports`. The others, such as `effort_by`, `zones`, `catch`,
    `ices_table1`, `ices_table2`, `swept_area` and `pings`, are None unless they were asked for.
    `pings` is a lazy frame, because it can be large.
    """

    command = "effort"

    notice: str = ""
    """A line for the top of both reports."""

    def write_files(self, folder: Path) -> None:
        from fishgrounds.report.effort import write_effort_report, write_public_report

        for output in self.outputs:
            output.write(folder)
        write_effort_report(self, self.record["inputs"], folder / "report.html")
        write_public_report(
            self.output(PublicEffort),
            self.model["name"],
            self.timezone,
            folder / PUBLIC_FOLDER / "report.html",
            self.notice,
        )

    def picture(self) -> Markup | None:
        from fishgrounds.report.effort_figures import whole_map

        overview = self.output(MapCells).overview()
        return None if overview.rows.is_empty() else whole_map(overview, overview.hotspots())
