"""Temporary folders, which may hold a copy of the data and so must not outlast the process.

A process that is killed cannot tidy up, and the signals of a program that calls us are not ours to handle.
So a small second process waits for this one to end, however it ends, and removes what is left.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from functools import cache
from pathlib import Path

#: The environment variable by which a parent chooses how its child's folders are named.
PREFIX_VARIABLE = "REPORT_TEMPORARY_PREFIX"
_CLEANER = """
import pathlib, shutil, signal, sys
for stop in (signal.SIGINT, signal.SIGTERM):
    signal.signal(stop, signal.SIG_IGN)
sys.stdin.buffer.read()
for folder in pathlib.Path().glob(sys.argv[1] + "*"):
    shutil.rmtree(folder, ignore_errors=True)
"""


def new_prefix() -> str:
    return f"report-{uuid.uuid4().hex[:12]}-"


_PREFIX = os.environ.pop(PREFIX_VARIABLE, None) or new_prefix()


def temporary_folder() -> "tempfile.TemporaryDirectory[str]":
    """Removed once nothing refers to it, or when the process ends."""
    prefix = f"{_PREFIX}{os.getpid()}-"  # A forked process has folders and a cleaner of its own.
    _cleaner(tempfile.gettempdir(), prefix)
    return tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True)


def remove_folders(prefix: str) -> None:
    """Those of a child that has ended. A service manager may kill its cleaner as soon as we exit."""
    for folder in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
        shutil.rmtree(folder, ignore_errors=True)


@cache
def _cleaner(parent: str, prefix: str) -> "subprocess.Popen[bytes]":
    """Its input closes when this process ends. Its own session spares it signals sent to our group."""
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _CLEANER, prefix],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        cwd=parent,
        start_new_session=True,
    )
