"""A warm process that builds reports one at a time, so that a crash or a hang costs only one report.

It is a plain subprocess: a pool of multiprocessing's cannot kill one member, runs the caller's script again
when it starts, and may not be started from a Dask worker.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

from report.errors import ReportError

_T = TypeVar("_T")
_THREAD_LIMITS = (
    "POLARS_MAX_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class Worker:
    def __init__(self, threads: int) -> None:
        settings = dict.fromkeys(_THREAD_LIMITS, str(threads)) | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self.calls = 0
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **settings},
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[[], _T], timeout: float | None = None) -> _T:
        """The function's value. Whatever goes wrong is raised as a `ReportError`."""
        assert self._process.stdin and self._process.stdout
        self.calls += 1
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self.kill()

        timer = threading.Timer(min(timeout or threading.TIMEOUT_MAX, threading.TIMEOUT_MAX), expire)
        timer.daemon = True
        timer.start()
        try:
            _send(self._process.stdin, pickle.dumps(function))
            answer: _T | ReportError = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            raise (_too_slow(timeout) if expired.is_set() else _crash(self._process.returncode)) from None
        finally:
            timer.cancel()
        if isinstance(answer, ReportError):
            raise answer
        return answer

    def kill(self) -> None:
        """Safe from any thread, and at any moment of a build."""
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        assert self._process.stdin and self._process.stdout
        # An idle worker leaves by itself when its input ends, and so removes its temporary files.
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=2)
        self.kill()
        self._process.stdout.close()


def _too_slow(timeout: float | None) -> ReportError:
    cause = f"the report timed out: it was stopped after {timeout:g} seconds"
    return ReportError(cause, "If it needs longer, raise `--timeout` (`timeout:` in a schedule).")


def _crash(status: int) -> ReportError:
    how = f"signal {-status}" if status < 0 else f"exit status {status}"
    return ReportError(
        f"the process that was building the report crashed ({how})",
        "Build it alone to see why. If memory ran out, use fewer `--jobs`.",
    )


def _send(channel: IO[bytes], message: object) -> None:
    channel.write(pickle.dumps(message))
    channel.flush()


def serve() -> None:
    """The worker's side."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which decides.
    # The channel gets descriptors of its own, so that a plugin may print, or ask for input, harmlessly.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    calls: queue.Queue[bytes | None] = queue.Queue()
    threading.Thread(target=_listen, args=(incoming, calls), daemon=True).start()
    while call := calls.get():
        answer = _answer(call)
        sys.stdout.flush()
        with suppress(BrokenPipeError):
            _send(outgoing, answer)


def _listen(incoming: IO[bytes], calls: queue.Queue[bytes | None]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            calls.put(pickle.load(incoming))
    # The parent has finished or been killed. A report that hangs must not outlive it.
    calls.put(None)
    threading.Event().wait(1)
    os._exit(1)


def _answer(call: bytes) -> Any:
    try:
        return pickle.loads(call)()
    except ReportError as error:
        return error
    except Exception as error:
        traceback.print_exc()
        return ReportError(f"the build stopped on an unexpected {type(error).__name__}: {error}")
