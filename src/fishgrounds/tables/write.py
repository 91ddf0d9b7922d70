"""Writing results so that they appear whole or not at all."""

import errno
import json
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError, OutputError

RUN_FORMAT_VERSION = 1
RUN_FILE = "run.json"
_STAGING = ".fishgrounds-run-"
_DRAFT = ".fishgrounds-file-"
_RENAME_KEEPS_PRIVATE = sys.platform == "win32"
_POLARS_DISK_FAULT = "underlying IO error: "  # its Parquet writer raises no OSError
_LIBRARIES = ("fishgrounds", "polars", "numpy", "numba")


def write_csv(
    table: pl.DataFrame, path: Path, decimals: int | None = None, append: bool = False
) -> None:
    """Write CSV that spreadsheets open safely. A column of dates called `month` gives 2021-09."""
    is_new = not (append and path.exists())
    # Excel takes a file without a byte order mark for the local code page.
    # Other programs are better off without the mark.
    needs_mark = is_new and not _is_ascii(table)
    table = _guard_against_formulas(table)
    if table.schema.get("month") == pl.Date:
        table = table.with_columns(pl.col("month").dt.strftime("%Y-%m"))
    if decimals is not None:
        amounts = pl.selectors.float() - pl.selectors.matches("lon$|lat$")
        table = table.with_columns(amounts.round(decimals))
    with path.open("wb" if is_new else "ab") as file:
        table.write_csv(
            file,
            include_header=is_new,
            include_bom=needs_mark,
            datetime_format="%Y-%m-%dT%H:%M:%SZ",
            float_scientific=False,
        )


def _is_ascii(table: pl.DataFrame) -> bool:
    texts = [pl.Series(table.columns, dtype=pl.String)]
    texts += table.select(pl.col(pl.String, pl.Categorical).cast(pl.String)).get_columns()
    # An enum's categories tell of text that a later, appended chunk may hold.
    texts += [dtype.categories for dtype in table.dtypes if isinstance(dtype, pl.Enum)]
    return not any(text.str.contains(r"[^\x00-\x7f]").any() for text in texts)


def _guard_against_formulas(table: pl.DataFrame) -> pl.DataFrame:
    """A spreadsheet would run text such as =1+1, unless it starts with an apostrophe."""
    table = table.with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String))
    table = table.with_columns(pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'${1}"))
    return table.rename(lambda name: f"'{name}" if name.startswith(("=", "+", "-", "@")) else name)


def check_replaceable(
    path: Path, is_ours: Callable[[Path], bool], kind: str, argument: str = "out"
) -> None:
    """A file may take the place of an earlier one of its kind, or of an empty one, and no other."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder. Give {Argument(argument)} the name of a file.")
    if path.exists() and path.stat().st_size and not is_ours(path):
        raise InputError(f"{path}: is not {kind}. Move it, or choose another {Argument(argument)}.")


@contextmanager
def output_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a private path to write to, which replaces `path` if the block succeeds."""
    with _explained(Path(path)), replacing(Path(path)) as draft:
        yield draft


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """As `output_file`, for a caller that explains an OSError itself.

    It acts like writing into the file: a link is followed, a read-only file is refused, and a
    private one stays private. On Windows it takes its folder's permissions instead.
    """
    target = path.resolve()
    if target.exists() and not _is_writable(target):
        raise PermissionError(errno.EACCES, "it is read-only")
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=_DRAFT, dir=target.parent) as staging:
        draft = Path(staging) / path.name
        yield draft
        with _with_usual_access(draft.parent, target.parent, _DRAFT) as folder:
            finished = folder / draft.name
            with finished.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                _copy_access(target, finished)
            finished.replace(target)


@contextmanager
def _with_usual_access(drafts: Path, destination: Path, prefix: str) -> Iterator[Path]:
    """Yield a folder of the finished drafts, with the permissions of new files in `destination`.

    On Windows, `mkdtemp` gives its folder an owner-only access list (CPython issue 118486). Files
    inherit that when they are made, and keep it when they are renamed. So there each one is
    copied into an ordinary folder, whose list comes from `destination`.
    """
    if not _RENAME_KEEPS_PRIVATE:
        yield drafts
        return
    ordinary = destination / f"{prefix}{token_hex(4)}"
    ordinary.mkdir()
    try:
        for draft in sorted(drafts.rglob("*")):
            copy = ordinary / draft.relative_to(drafts)
            if draft.is_dir():
                copy.mkdir()
            else:
                shutil.copyfile(draft, copy)
        yield ordinary
    finally:
        shutil.rmtree(ordinary, ignore_errors=True)


def _is_writable(path: Path) -> bool:
    """An administrator has access to any file, so the file's own mode is asked too."""
    anyone_writes = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & anyone_writes)


def _copy_access(old: Path, new: Path) -> None:
    if sys.platform != "win32":
        owners = old.stat()
        with suppress(PermissionError):  # only an administrator may give a file away
            os.chown(new, -1, owners.st_gid)
            os.chown(new, owners.st_uid, -1)
    shutil.copystat(old, new)  # the mode, and on Linux the access control list
    new.touch()


@contextmanager
def output_folder(
    out: str | os.PathLike[str], command: str, record: Mapping[str, Any], inputs: Sequence[Any] = ()
) -> Iterator[Path]:
    """Yield an empty private folder, whose files then replace this command's earlier ones in `out`.

    If the block fails, nothing is replaced. `record` (settings and inputs) goes into run.json
    when the block ends, so the block may still add to it. Files that fishgrounds did not write,
    and any paths among `inputs`, are never replaced or removed.
    """
    out = Path(out)
    with _explained(out), _folder_kept_if_filled(out), _only_writer(out):
        earlier = _earlier_outputs(out, command, inputs)
        for leftover in out.glob(f"{_STAGING}*/"):  # from a run that was killed
            shutil.rmtree(leftover)
        staging = Path(mkdtemp(prefix=_STAGING, dir=out))
        try:
            draft = staging / "new"
            draft.mkdir()
            yield draft
            names = _write_run_file(draft, command, record)
            with _with_usual_access(draft, out, _STAGING) as finished:
                _swap(out, finished, staging / "old", earlier, names)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _folder_kept_if_filled(folder: Path) -> Iterator[None]:
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _not_written(path, error.strerror or str(error)) from error
    except pl.exceptions.ComputeError as error:
        _, is_about_the_disk, cause = str(error).partition(_POLARS_DISK_FAULT)
        if not is_about_the_disk:
            raise
        raise _not_written(path, cause) from error


def _not_written(path: Path, cause: str) -> OutputError:
    first_line = cause.partition("\n")[0]
    return OutputError(f"{path}: cannot be written ({first_line}). Earlier results are intact.")


@contextmanager
def _only_writer(out: Path) -> Iterator[None]:
    path = out / ".fishgrounds.lock"
    try:
        lock = FileLock(path).acquire(timeout=0)
    except Timeout:
        raise OutputError(
            f"{out}: another run is writing here. Wait for it, or choose another {Argument('out')}."
        ) from None
    try:
        with lock:
            yield
    finally:
        with suppress(OSError):
            path.unlink()


def recorded_outputs(folder: Path) -> tuple[str | None, list[str]]:
    """The command whose results a folder holds, if any, and their names."""
    if not (folder / RUN_FILE).exists():
        return None, []
    try:
        run = json.loads((folder / RUN_FILE).read_bytes())
        return run["command"], [*map(str, run["outputs"]), RUN_FILE]
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{folder / RUN_FILE}: was not written by fishgrounds. "
            f"Choose another {Argument('out')}."
        ) from None


def _earlier_outputs(out: Path, command: str, inputs: Sequence[Any]) -> list[str]:
    earlier_command, names = recorded_outputs(out)
    if earlier_command not in (None, command):
        raise InputError(
            f"{out}: holds the results of `fishgrounds {earlier_command}`. "
            f"Choose another {Argument('out')}."
        )
    names = [
        name
        for name in names
        if out.resolve() in (out / name).resolve().parents and (out / name).is_file()
    ]
    given = {Path(one).resolve() for one in inputs if isinstance(one, str | os.PathLike)}
    for name in names:
        if (out / name).resolve() in given:
            raise InputError(
                f"{out / name}: is an input, and this run would replace it. "
                f"Choose another {Argument('out')}."
            )
    return names


def _write_run_file(folder: Path, command: str, record: Mapping[str, Any]) -> list[str]:
    names = sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()
    )
    versions = {"python": sys.version.split()[0]} | {
        library: version(library) for library in _LIBRARIES
    }
    run = {
        "format_version": RUN_FORMAT_VERSION,
        "command": command,
        **record,
        "versions": versions,
        "outputs": names,
    }
    (folder / RUN_FILE).write_text(
        json.dumps(run, indent=2, ensure_ascii=False, default=str) + "\n", encoding="utf-8"
    )
    return [*names, RUN_FILE]


def _swap(out: Path, new: Path, old: Path, earlier: list[str], names: list[str]) -> None:
    """Only renames happen here. If one fails, as when Excel holds a file, all are undone."""
    for name in names:
        if name not in earlier and (out / name).exists():
            raise InputError(
                f"{out / name}: was not written by fishgrounds. "
                f"Move it, or choose another {Argument('out')}."
            )
    moves = [(out / name, old / name) for name in earlier]
    moves += [(new / name, out / name) for name in names]
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            done.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(done):
            if not source.exists():
                target.replace(source)
        raise
    for folder in {(out / name).parent for name in earlier} - {out}:
        with suppress(OSError):
            folder.rmdir()
