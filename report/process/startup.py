"""Settings for a process that is ours alone: the command, or one of its helpers. Never a caller's."""

import atexit
import gc
import os
import sys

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


def _reuse_freed_memory() -> None:
    """glibc otherwise hands each block's arrays back to the system, and faults them in again for the next."""
    if sys.platform == "linux":
        import ctypes

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            for setting, value in _MALLOC_SETTINGS.items():
                mallopt(setting, value)
