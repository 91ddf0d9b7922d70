"""Filling a template to make one HTML file that needs nothing else."""

from datetime import date, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from fishgrounds.language import _, current_language
from fishgrounds.notes import texts_of
from fishgrounds.report.interactive import map_scripts

_REPORTS = "fishgrounds.report"


def write_page(template: str, path: Path, /, **context: Any) -> None:
    path.write_text(render_page(template, **context), encoding="utf-8", newline="\n")


def render_page(template: str, package: str = _REPORTS, /, **context: Any) -> str:
    """Everything in `context` is escaped, except the Markup that figures return."""
    return (
        _environment(package)
        .get_template(template)
        .render(language=current_language.get(), **context)
    )


def show(value: Any, decimals: int | None = None) -> str:
    """A table cell. By default a number keeps about three significant digits, and all of its whole part."""
    if value is None or value != value:
        return "–"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, date):
        return f"{value:%Y-%m}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if decimals is None:
        size = abs(value)
        decimals = (
            0
            if isinstance(value, int) or size >= 100 or size == 0
            else 1
            if size >= 10
            else 2
            if size >= 1
            else 3
        )
    return f"{value:,.{decimals}f}"


def position(lon: float, lat: float) -> str:
    return f"{abs(lat):g}°{'S' if lat < 0 else 'N'} {abs(lon):g}°{'W' if lon < 0 else 'E'}"


@cache
def _environment(package: str) -> Environment:
    """A package's templates may use those of the reports."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(_REPORTS)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "ensure_ascii": False,
        "allow_nan": False,
    }
    environment.globals.update(
        _=_, position=position, map_scripts=map_scripts, version=version("fishgrounds")
    )
    environment.filters["show"] = show
    environment.filters["texts_of"] = texts_of
    return environment
