"""Units of catch and effort. A unit is a name: one of `tables.units`, or a table's own word."""

from collections.abc import Collection, Iterable, Mapping

import polars as pl

from fishgrounds.arguments import Argument
from fishgrounds.catch.options import Measure
from fishgrounds.errors import InputError
from fishgrounds.notes import Note, detail
from fishgrounds.tables.units import EFFORTS, FISH, HOOKS, WEIGHTS, Unit, find_unit

CATCH_UNITS = (FISH, *WEIGHTS)
UNSTATED = ""
THOUSAND_HOOKS = "1000 hooks"
_KNOWN = {unit.name: unit for unit in (*CATCH_UNITS, *EFFORTS)}


def effort_unit_name(text: str) -> str:
    """One name for a unit of effort, however it is spelled.

    >>> effort_unit_name("NO.HOOKS"), effort_unit_name("FDAYS")
    ('hooks', 'fdays')
    """
    unit = find_unit(text, EFFORTS)
    return unit.name if unit else text.strip().lower()


def catch_unit_name(text: str) -> str:
    """One name for a unit of catch, however it is spelled.

    >>> catch_unit_name("MT")
    'tonnes'
    """
    unit = find_unit(text, CATCH_UNITS)
    return unit.name if unit else text.strip().lower()


def quantity_of(name: str) -> str:
    """What a unit measures. Units of one quantity convert into each other.

    >>> quantity_of("1000 hooks"), quantity_of("boxes")
    ('hooks', 'boxes')
    """
    return _unit(name).quantity


def measure_of(name: str) -> Measure | None:
    """Whether a unit of catch is a number or a weight, if it is known to be either."""
    if name == FISH.name:
        return "number"
    return "weight" if _unit(name) in WEIGHTS else None


def common_unit(names: Collection[str]) -> str:
    """The unit in which to add amounts of one quantity: the largest, and hooks in thousands.

    >>> common_unit(["kg", "tonnes"]), common_unit(["hooks"])
    ('tonnes', '1000 hooks')
    """
    largest = max(names, key=lambda name: _unit(name).size, default=UNSTATED)
    return THOUSAND_HOOKS if HOOKS.name in names else largest


def common_catch_unit(file_of_unit: Mapping[str, str]) -> str:
    """The unit in which to add catches, given a file that uses each. Refuse if there is none."""
    if len(set(map(quantity_of, file_of_unit))) <= 1:
        return common_unit(file_of_unit)
    listed = " and ".join(f"{unit or 'no unit'} ({file})" for unit, file in file_of_unit.items())
    if all(map(measure_of, file_of_unit)):
        fix = f"Choose {Argument('measure', 'number')} or {Argument('measure', 'weight')}."
    else:
        fix = "Use one unit, and state it in each file, as in a header `catch (kg)`."
    raise InputError(f"The catch is in {listed}, which cannot be added. {fix}")


def convert(amount: pl.Expr, unit: pl.Expr, names: Iterable[str], into: str) -> pl.Expr:
    """Amounts whose `unit` is among `names`, in another unit. Null where that is impossible."""
    target = _unit(into)
    sizes = {name: _unit(name).size for name in names if quantity_of(name) == target.quantity}
    size = unit.replace_strict(sizes, default=None, return_dtype=pl.Float64)
    return amount * size / target.size


def in_base_unit(amount: pl.Expr, names: pl.Series) -> pl.Expr:
    """Amounts as single hooks, hours and so on, so that equal ones compare equal."""
    sizes = {name: _unit(name).size for name in names.unique()}
    return amount * names.replace_strict(sizes, return_dtype=pl.Float64)


def conversion_notes(names: Iterable[str], into: str) -> list[Note]:
    """Say which of the units were converted."""
    return [
        detail("Amounts in {unit} are converted to {into}.", unit=name, into=into)
        for name in sorted(names)
        if name != into
    ]


def factor_between(name: str, into: str) -> float:
    """What to multiply by, to turn an amount in one unit into one in the other."""
    return _unit(name).factor_to(_unit(into))


def describe_cpue_unit(catch_unit: str, effort_unit: str) -> str:
    """
    >>> describe_cpue_unit("fish", "1000 hooks"), describe_cpue_unit("", "days")
    ('fish per 1000 hooks', 'catch per day')
    """
    is_multiple = effort_unit[:1].isdigit()
    per = effort_unit if is_multiple else effort_unit.removesuffix("s")
    return f"{catch_unit or 'catch'} per {per or 'unit of effort'}"


def _unit(name: str) -> Unit:
    return _KNOWN.get(name) or Unit(name, quantity=name, size=1.0)
