"""What the commands show: progress on a terminal, and a closing summary."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

from fishgrounds.display import show
from fishgrounds.language import _, use_language
from fishgrounds.progress import Progress

if TYPE_CHECKING:
    import polars as pl

_COLUMN_GAP = "   "


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar per stage. Nothing is drawn unless standard error is a terminal."""
    from rich import progress

    console = Console(stderr=True)
    bars = progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    tasks: dict[str, progress.TaskID] = {}

    def update(stage: str, done: float, total: float) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage)
        bars.update(tasks[stage], completed=done, total=total or None)

    with bars:
        yield update


def say(lines: Iterable[str]) -> None:
    """Print plain lines. Brackets in users' names are not markup."""
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    for line in lines:
        console.print(line)


def say_where_the_report_is(out: Path, language: str) -> None:
    with use_language(language):
        say([_("Report: {path}", path=out / "report.html")])


def table_lines(table: "pl.DataFrame") -> list[str]:
    """A table as aligned text: names to the left in its first column, and values to the right."""
    names, *values = table.get_columns()
    columns = [_padded(names, "<"), *(_padded(column, ">") for column in values)]
    return [_COLUMN_GAP.join(cells) for cells in zip(*columns, strict=True)]


def _padded(column: "pl.Series", alignment: str) -> Sequence[str]:
    cells = [column.name, *map(show, column)]
    width = max(map(len, cells))
    return [f"{cell:{alignment}{width}}" for cell in cells]
