"""Reaching a Dask cluster, and noticing that it has gone. Left to itself, Dask would wait for ever."""

import importlib
import time
from typing import Any

from report.errors import Location, ReportError

CONNECT_SECONDS = 15
#: How long a cluster may be without workers, as while they restart or scale up.
PATIENCE_SECONDS = 120


def connect(address: str) -> Any:
    where = Location("--cluster")
    try:
        distributed = importlib.import_module("distributed")
    except ImportError:
        raise ReportError("Dask is not installed", 'Run: pip install "dask[distributed]"', where) from None
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        remedy = "Start one with `dask scheduler`, and give the address that it prints: tcp://HOST:8786."
        raise ReportError(f"no Dask scheduler answers at `{address}`", remedy, where) from None


class ClusterWatcher:
    """Called while no result is arriving. Gives an error once the cluster has long been without workers."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._empty_since: float | None = None

    def __call__(self) -> ReportError | None:
        if self._has_workers():
            self._empty_since = None
            return None
        self._empty_since = self._empty_since or time.monotonic()
        if time.monotonic() - self._empty_since < PATIENCE_SECONDS:
            return None
        cause = f"the Dask cluster has had no workers for {PATIENCE_SECONDS} seconds"
        return ReportError(cause, "Start one with `dask worker ADDRESS`, and run the batch again.")

    def _has_workers(self) -> bool:
        try:
            return bool(self._client.nthreads(callback_timeout=CONNECT_SECONDS))
        except Exception:  # Dask raises many kinds when its scheduler has gone.
            return False
