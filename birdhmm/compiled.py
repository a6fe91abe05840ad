"""How loops are compiled: cached on disk, and without the GIL so that threads use every core."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Sums may be reordered, which lets them vectorize; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def compiled(function: Function) -> Function:
    jit = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    # numba caches beside the source, else in the user's cache; with neither, each run compiles.
    with suppress(RuntimeError):
        jit.enable_caching()
    return cast(Function, jit)
