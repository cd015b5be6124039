"""A warm process that builds reports one at a time, so that a crash or a hang costs only one report."""

import importlib
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from report.errors import ReportError
from report.process.child import Child, ChildEnded

_T = TypeVar("_T")
_THREAD_LIMITS = (
    "POLARS_MAX_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class Worker(Child):
    def __init__(self, threads: int) -> None:
        super().__init__(dict.fromkeys(_THREAD_LIMITS, str(threads)))
        self.tasks = 0

    def perform(self, task: Callable[[], _T], timeout: float) -> _T:
        """The task's value. Whatever goes wrong is raised as a `ReportError`."""
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self.kill()

        timer = threading.Timer(min(timeout, threading.TIMEOUT_MAX), expire)
        timer.daemon = True
        try:
            if not self.tasks:
                self.call(_warm_up)
            self.tasks += 1
            timer.start()
            return self.call(task)
        except ChildEnded as ended:
            raise (_too_slow(timeout) if expired.is_set() else _crash(ended.status)) from None
        except RuntimeError as error:
            print(error, file=sys.stderr)
            last_line = str(error).strip().rpartition("\n")[2]
            remedy = "This is a fault in report itself, not in your spec."
            raise ReportError(f"the build stopped unexpectedly: {last_line}", remedy) from None
        finally:
            timer.cancel()


def _warm_up() -> None:
    """Keeps the imports out of the first report's time limit."""
    for module in ("report.spec.load", "report.plugin.registry", "report.pipeline.analysis"):
        importlib.import_module(module)


def _too_slow(timeout: float) -> ReportError:
    cause = f"the report timed out: it was stopped after {timeout:g} seconds"
    return ReportError(cause, "If it needs longer, raise `--timeout` (`timeout:` in a schedule).")


def _crash(status: int) -> ReportError:
    how = f"signal {-status}" if status < 0 else f"exit status {status}"
    return ReportError(
        f"the process that was building the report crashed ({how})",
        "Build it alone to see why. If memory ran out, use fewer `--jobs`.",
    )
