"""What every public function does with its arguments, and with faults of the computer."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from inspect import Parameter, signature
from typing import Any, ParamSpec, TypeVar, Unpack, get_args, get_origin, get_type_hints

from fishgrounds.conversion import convert
from fishgrounds.machine import explain_machine_faults

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def public(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Convert each argument to its annotated type, or refuse it with an InputError.

    None stands for an argument's default, unless that is True or False.
    """
    declared = signature(function)

    @wraps(function)
    def checked(*positional: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        call = declared.bind(*positional, **keywords)
        for name, value in call.arguments.items():
            call.arguments[name] = _converted(declared.parameters[name], value)
        with explain_machine_faults():
            return function(*call.args, **call.kwargs)

    return checked


def convert_fields(options: Any) -> None:
    """The same for a public dataclass. Call it first in `__post_init__`."""
    for field in fields(options):
        value = convert(field.name, getattr(options, field.name), field.type)
        object.__setattr__(options, field.name, value)  # the class may be frozen


def _converted(parameter: Parameter, value: Any) -> Any:
    annotation = parameter.annotation
    if annotation is parameter.empty or isinstance(annotation, str):
        annotation = Any  # text names a class that is imported late, whose reader then checks it
    if parameter.kind is parameter.VAR_KEYWORD:
        is_declared = get_origin(annotation) is Unpack
        by_name = get_type_hints(get_args(annotation)[0]) if is_declared else {}
        return {name: convert(name, one, by_name.get(name, Any)) for name, one in value.items()}
    has_default = parameter.default is not parameter.empty
    if value is None and has_default and annotation is not bool:
        return parameter.default
    return convert(parameter.name, value, annotation)
