"""Filling a template to make one HTML file that needs nothing else."""

from datetime import date, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from fishgrounds.report.language import _, current_language


def write_page(template: str, path: Path, /, **context: Any) -> None:
    """Everything in `context` is escaped, except the Markup that figures return."""
    page = _environment().get_template(template).render(language=current_language.get(), **context)
    path.write_text(page, encoding="utf-8")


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
            0 if isinstance(value, int) or size >= 100 or size == 0 else 1 if size >= 10 else 2 if size >= 1 else 3
        )
    return f"{value:,.{decimals}f}"


def position(lon: float, lat: float) -> str:
    return f"{abs(lat):g}°{'S' if lat < 0 else 'N'} {abs(lon):g}°{'W' if lon < 0 else 'E'}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("fishgrounds.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(_=_, position=position, version=version("fishgrounds"))
    environment.filters["show"] = show
    return environment
