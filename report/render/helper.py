"""A second Python process that runs functions on request, so that its imports overlap with ours.

It is a plain subprocess: multiprocessing would import the caller's main script again.
"""

import gc
import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, BinaryIO, TypeVar, cast

from report.errors import ReportError

T = TypeVar("T")


class Helper:
    """Starts at once, and calls `warm_up()` of each of the modules named in `warm`."""

    def __init__(self, warm: Sequence[str]) -> None:
        self._warm = warm
        self._process = self._start()

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        if self._process.poll() is not None:
            self.close()
            self._process = self._start()
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump((function, arguments), self._process.stdin)
            self._process.stdin.flush()
            result, error = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as broken:
            self.close()
            raise ReportError(
                f"the process that draws charts and pages ended with status {self._process.returncode}",
                "It may have run out of memory. Build again, with fewer rows in tables and charts.",
            ) from broken
        except BaseException:
            self.close()  # An answer that nobody read would be taken for the next one.
            raise
        if error:
            raise error
        return cast(T, result)

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # Leaving it closes the pipes and waits.
            pass

    def _start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *self._warm],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )


def _listen(requests: BinaryIO, inbox: "queue.SimpleQueue[Any]") -> None:
    """The pipe closes when the parent ends, however it ends, and then so do we, even in mid-page."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def _serve(warm: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not be read as an answer.
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, inbox), daemon=True).start()
    gc.set_threshold(200_000)  # Imports and page layout make many objects and little garbage.
    for module in warm:
        with suppress(Exception):  # The real call meets the same fault, and reports it.
            importlib.import_module(module).warm_up()
    while True:
        function, arguments = inbox.get()
        try:
            answer = pickle.dumps((function(*arguments), None))
        except ReportError as error:
            answer = pickle.dumps((None, error))
        except Exception:
            answer = pickle.dumps((None, RuntimeError(traceback.format_exc())))
        answers.write(answer)
        answers.flush()


if __name__ == "__main__":
    _serve(sys.argv[1:])
