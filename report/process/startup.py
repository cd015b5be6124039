"""Settings for a process that is ours alone: the command, or one of its helpers. Never a caller's."""

import atexit
import gc
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Sequence
from types import ModuleType

_ALLOCATIONS_PER_COLLECTION = 1_000_000
#: scipy.special fetches every name in numpy, and so would run these, which we never call.
_DEFERRED = frozenset({"numpy.f2py", "numpy.testing"})


def start_quickly() -> None:
    """Most of a small report's time goes on imports, which make many objects and little garbage."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
    # An idle OpenBLAS thread otherwise spins for 2²⁸ cycles, on the core that is drawing the charts.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # pydantic otherwise reads every installed package's metadata, in search of plugins of its own.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    sys.meta_path.insert(0, _Deferring())


class _Deferring:
    """Has these modules run on their first use, rather than on import."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in _DEFERRED else None
        if spec and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
        return spec
