"""Bringing a value to the type that an annotation names, where its meaning is plain."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from datetime import date, datetime, tzinfo
from inspect import signature
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from fishgrounds.arguments import Argument
from fishgrounds.errors import InputError

_WORDS: dict[Any, str] = {
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "text",
    date: "a date",
    os.PathLike: "a path",
    Sequence: "a list",
    Iterable: "a list",
    Mapping: "a dict",
    Callable: "a function",
}


@dataclass(frozen=True)
class Accepts:
    """For `Annotated[Any, ...]`, where no type can say what an argument takes."""

    words: str
    test: Callable[[Any], bool]


class _Unfit(Exception):
    """The value has no plain meaning as this type."""


def convert(name: str, value: Any, annotation: Any) -> Any:
    """The value of the argument `name`, as its annotation asks. One that fits is not changed.

    >>> convert("variables", "sst", Sequence[str] | None)
    ['sst']
    >>> convert("seed", 0.5, int)
    Traceback (most recent call last):
    fishgrounds.errors.InputError: `seed` takes a whole number, and cannot use this float.
    """
    try:
        return _as(annotation, value)
    except _Unfit:
        raise InputError(
            f"{Argument(name)} takes {_in_words(annotation)}, "
            f"and cannot use this {type(value).__name__}."
        ) from None


def _as(annotation: Any, value: Any) -> Any:
    kind = get_origin(annotation) or annotation
    parts = get_args(annotation)
    if kind is Any:
        return _listed(value) if isinstance(value, Iterator | Set | np.ndarray) else value
    if kind is Annotated:
        return _if_accepted(parts[1], _as(parts[0], value))
    if kind in (Union, UnionType):
        return _as_one_of(parts, value)
    if kind is Literal:
        return _as(type(parts[0]), value)
    if kind in (Sequence, Iterable):
        return _as_list_of(parts[0], value)
    if kind is Mapping and isinstance(value, Mapping):
        return {_as(parts[0], key): _as(parts[1], one) for key, one in value.items()}
    if is_dataclass(kind) and isinstance(value, Mapping):
        return _as_dataclass(kind, value)
    if kind in _SCALARS:
        with suppress(ValueError, OverflowError):
            return _SCALARS[kind](value)
    elif isinstance(value, kind):
        return value
    raise _Unfit


def _if_accepted(accepts: Accepts, value: Any) -> Any:
    if not accepts.test(value):
        raise _Unfit
    return value


def _as_one_of(annotations: Sequence[Any], value: Any) -> Any:
    """A type that the value has already, or else the first that it can be brought to."""
    conversions = []
    for annotation in annotations:
        with suppress(_Unfit):
            converted = _as(annotation, value)
            if converted is value:
                return value
            conversions.append(converted)
    if not conversions:
        raise _Unfit
    return conversions[0]


def _as_list_of(annotation: Any, value: Any) -> Sequence[Any]:
    lacks_order = isinstance(value, Set) and annotation is float  # such as the edges of a region
    if lacks_order or isinstance(value, Mapping | bytes) or hasattr(value, "columns"):
        raise _Unfit
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [_as(annotation, value)]
    given = value if isinstance(value, Sequence) else _listed(value)
    converted = [_as(annotation, one) for one in given]
    is_unchanged = all(new is old for new, old in zip(converted, given, strict=True))
    return given if is_unchanged else converted


def _listed(values: Iterable[Any]) -> list[Any]:
    if isinstance(values, np.ndarray):
        return np.atleast_1d(values).tolist()
    return sorted(values, key=str) if isinstance(values, Set) else list(values)


def _as_dataclass(kind: Any, values: Mapping[str, Any]) -> Any:
    try:
        signature(kind).bind(**values)
    except TypeError as error:
        names = ", ".join(field.name for field in fields(kind))
        raise InputError(f"{kind.__name__}: {error}. Its fields are {names}.") from None
    annotations = get_type_hints(kind)
    return kind(**{name: convert(name, one, annotations[name]) for name, one in values.items()})


def _as_bool(value: Any) -> bool:
    if isinstance(value, Integral | np.bool_) and value in (0, 1):
        return bool(value)
    raise _Unfit


def _as_float(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real | str):
        raise _Unfit
    if isinstance(value, int | float):
        return value
    return float(str(value))  # through text, so that a float32 of 0.1 stays 0.1


def _as_int(value: Any) -> int:
    number = value if isinstance(value, np.integer) else _as_float(value)
    if number != int(number):
        raise _Unfit
    return int(number)


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    is_pandas_period = type(value).__name__ == "Period"
    is_a_name = isinstance(value, Integral | tzinfo | np.datetime64) and not isinstance(value, bool)
    if is_pandas_period or is_a_name:
        return str(value)
    raise _Unfit


def _as_date(value: Any) -> date:
    if isinstance(value, datetime):
        return value.date()
    return value if isinstance(value, date) else date.fromisoformat(_as_text(value))


_SCALARS: dict[Any, Callable[[Any], Any]] = {
    bool: _as_bool,
    int: _as_int,
    float: _as_float,
    str: _as_text,
    date: _as_date,
}


def _in_words(annotation: Any) -> str:
    kind = get_origin(annotation) or annotation
    parts = get_args(annotation)
    if kind in (Union, UnionType):
        choices = [_in_words(part) for part in parts if part is not NoneType]
        return " or ".join(dict.fromkeys(choices))
    if kind is Annotated:
        return parts[1].words
    if kind is Literal:
        return " or ".join(map(repr, parts))
    if kind in (Sequence, Iterable, Mapping):
        return f"{_WORDS[kind]} (each {_in_words(parts[-1])})"
    return _WORDS.get(kind) or f"an object of the class {kind.__name__}"
