"""Settings for a process that is ours alone: the command, or one of its helpers. Never a caller's."""

import atexit
import gc
import os

_ALLOCATIONS_PER_COLLECTION = 1_000_000


def start_quickly() -> None:
    """Most of a small report's time goes on imports, which make many objects and little garbage."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
    # An idle OpenBLAS thread otherwise spins for 2²⁸ cycles, on the core that is drawing the charts.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
