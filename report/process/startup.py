"""Settings for a process that is ours alone: the command, or one of its helpers. Never a caller's."""

import atexit
import dataclasses
import gc
import os
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

_ALLOCATIONS_PER_COLLECTION = 1_000_000
#: glibc's M_TRIM_THRESHOLD, M_MMAP_THRESHOLD and M_ARENA_MAX, as in mallopt(3).
_MALLOC_SETTINGS = {-1: 2**28, -3: 2**25, -8: 1}


def start_quickly() -> None:
    """Most of a small report's time goes on imports, which make many objects and little garbage."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
    # An idle OpenBLAS thread otherwise spins for 2²⁸ cycles, on the core that is drawing the charts.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    _reuse_freed_memory()
    # Python 3.13 has no such function, and compiles a class's methods together.
    if create := vars(dataclasses).get("_create_fn"):
        vars(dataclasses)["_create_fn"] = partial(_compiled_when_called, create)


def _reuse_freed_memory() -> None:
    """glibc otherwise hands each block's arrays back to the system, and faults them in again for the next."""
    if sys.platform == "linux":
        import ctypes

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            for setting, value in _MALLOC_SETTINGS.items():
                mallopt(setting, value)


def _compiled_when_called(
    create: Callable[..., Callable[..., Any]], name: str, *source: Any, **scope: Any
) -> Callable[..., Any]:
    """A dataclass's method. Few are ever called, and compiling them all is a tenth of a small build."""
    if name == "__init__" or not (scope.get("globals") or {}).get("__name__", "").startswith("report."):
        return create(name, *source, **scope)
    compiled = cache(lambda: create(name, *source, **scope))

    def method(*arguments: Any) -> Any:
        return compiled()(*arguments)

    method.__name__ = name
    return method
