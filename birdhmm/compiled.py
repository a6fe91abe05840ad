"""How loops are compiled: cached on disk, and without the GIL so that threads use every core.

numba notices changes only to a function's own file, so all else must reach it as an argument.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., object])

# Sums may be reordered, which lets them vectorize; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


class _Loader:
    """A numba context that is prepared only for running code, not for compiling it."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        rtsys.initialize(self._context)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """numba's own would first import its whole compiler and scipy: a third of a short run."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        return super().load_overload(sig, _Loader(target_context))


def compiled(function: Function) -> Function:
    jit = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    # numba caches beside the source, else in the user's cache; with neither, each run compiles.
    with suppress(RuntimeError):
        jit._cache = _QuickCache(function)
    return cast(Function, jit)
