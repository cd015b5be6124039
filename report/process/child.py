"""Another Python process that runs functions on request, and never outlives this one.

It is a plain subprocess: multiprocessing would run the caller's script again, cannot kill one member of a
pool, and may not be used from a Dask worker.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import IO, TypeVar

from report.errors import ReportError
from report.process.startup import start_quickly
from report.process.temporary import PREFIX_VARIABLE, new_prefix, remove_folders

_T = TypeVar("_T")
_GRACE_SECONDS = 1


class ChildEnded(Exception):
    """The process ended without answering. `status` is negative for a signal."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


class Child:
    """`quiet` discards what it prints, which otherwise goes to standard error."""

    def __init__(self, environment: Mapping[str, str] | None = None, *, quiet: bool = False) -> None:
        search_path = os.pathsep.join(filter(None, sys.path))
        self._prefix = new_prefix()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as child; child.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            env={
                **os.environ,
                **(environment or {}),
                "PYTHONPATH": search_path,
                PREFIX_VARIABLE: self._prefix,
            },
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def tell(self, function: Callable[..., object], *arguments: object) -> None:
        """Have it run before any later call, without waiting. Its value, or its exception, is dropped."""
        with suppress(OSError):
            _send(self._requests, (pickle.dumps((function, arguments)), False))

    def call(self, function: Callable[..., _T], *arguments: object) -> _T:
        """A `ReportError` is raised here as it is, and any other exception as a `RuntimeError`."""
        request = pickle.dumps((function, arguments))
        value: _T
        try:
            _send(self._requests, (request, True))
            value, error = pickle.load(self._answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            raise ChildEnded(self._process.returncode) from None
        except BaseException:
            self.kill()  # An answer that nobody read would be taken for the next one.
            raise
        if error:
            raise error
        return value

    def kill(self) -> None:
        """Safe from any thread."""
        self._process.kill()
        self._process.wait()
        remove_folders(self._prefix)

    def close(self) -> None:
        """Gives it a moment to leave by itself."""
        with suppress(OSError):
            self._requests.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=_GRACE_SECONDS)
        self.kill()
        self._answers.close()


def _send(channel: IO[bytes], message: object) -> None:
    channel.write(pickle.dumps(message))
    channel.flush()


def serve() -> None:
    """The child's side."""
    start_quickly()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which decides.
    # The channel gets descriptors of its own, so that a plugin may print, or ask for input, harmlessly.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr  # Which can print any text, whatever the system's code page.
    inbox: queue.SimpleQueue[tuple[bytes, bool] | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    while message := inbox.get():
        request, is_awaited = message
        answer = _answer(request)
        sys.stdout.flush()
        if is_awaited:
            with suppress(BrokenPipeError):
                _send(answers, answer)


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[tuple[bytes, bool] | None]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    # The pipe closes however the parent ends. Then so do we, even in the middle of a call.
    inbox.put(None)
    threading.Event().wait(_GRACE_SECONDS)
    os._exit(0)


def _answer(request: bytes) -> tuple[object, Exception | None]:
    try:
        function, arguments = pickle.loads(request)
        return function(*arguments), None
    except ReportError as error:
        return None, error
    except Exception:
        return None, RuntimeError(traceback.format_exc())
