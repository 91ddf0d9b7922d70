"""The one setting for loops that Numba compiles."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

from numba import njit

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def kernel(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Compile on first use and keep the result on disk.

    Kernels release the GIL, so threads run them side by side.
    """
    return cast(
        Callable[_Arguments, _Result], njit(cache=True, nogil=True, error_model="numpy")(function)
    )
