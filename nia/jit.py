"""The one way kernels are compiled.

Kernels are serial and release the GIL, so `nia.parallel` alone decides how many cores run.
A kernel may call only kernels of its own file: numba's cache does not see changes elsewhere.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # where package and home are read-only, each process compiles
        compiled.enable_caching()
    return cast(Function, compiled)
