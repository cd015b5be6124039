"""Tells one installation of this product and its libraries from another."""

import hashlib
import os
import sys
from functools import cache
from pathlib import Path

from report.version import __version__

_PACKAGE = Path(__file__).parents[1]


@cache
def installation() -> str:
    """A digest. Cached, since a process keeps running the code that it started with."""
    own = [
        (name, (status := os.stat(f"{folder}/{name}")).st_size, status.st_mtime_ns)  # noqa: PTH116
        for folder, _, names in os.walk(_PACKAGE)
        if not folder.endswith("__pycache__")
        for name in names
    ]
    # The names hold the versions, and importlib.metadata takes longer than an unchanged build may.
    libraries = {path.name for folder in sys.path for path in Path(folder).glob("*.dist-info")}
    return hashlib.sha256(ascii((__version__, sorted(own), sorted(libraries))).encode()).hexdigest()
