"""The outputs of `effort`, one to a file. A new file here is found by itself."""

import pkgutil
from functools import cache
from importlib import import_module
from inspect import getmembers, isclass

from fishgrounds.effort.output import Output


@cache
def all_outputs() -> tuple[type[Output], ...]:
    found = []
    for file in pkgutil.iter_modules(__path__):
        module = import_module(f"{__name__}.{file.name}")
        for _, member in getmembers(module, isclass):
            if issubclass(member, Output) and member.__module__ == module.__name__:
                found.append(member)
    return tuple(sorted(found, key=lambda output: output.rank))
