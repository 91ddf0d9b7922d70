"""What the commands show: progress on a terminal, and a closing summary."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console

from fishgrounds.progress import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar per stage. Nothing is drawn unless standard error is a terminal."""
    from rich import progress

    console = Console(stderr=True)
    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    tasks: dict[str, progress.TaskID] = {}
    with progress.Progress(
        *columns,
        progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as bars:

        def update(stage: str, done: float, total: float) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total or None)

        yield update


def say(lines: Iterable[str]) -> None:
    """Print plain lines. Brackets in users' names are not markup."""
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    for line in lines:
        console.print(line)
