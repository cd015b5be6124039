"""Where reports are built: on this machine's cores or on a Dask cluster.

Either way a `concurrent.futures.Executor` runs `_perform`, which hands the task to a warm worker process.
"""

import importlib
import os
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from report.batch.worker import Worker
from report.errors import Location, ReportError

_T = TypeVar("_T")
DEFAULT_TIMEOUT = 3600.0
#: A worker is replaced after this many reports, so that a plugin that leaks cannot fill the memory.
_REPORTS_PER_WORKER = 250
_CONNECT_SECONDS = 15


@dataclass(frozen=True)
class Resources:
    """`jobs` is the number of local workers, by default one a core. `timeout` is in seconds a report."""

    jobs: int | None = None
    cluster: str | None = None
    timeout: float = DEFAULT_TIMEOUT


class _Pool:
    """One batch's workers on one machine."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._closed = False

    @contextmanager
    def lend(self, threads: int) -> Iterator[Worker]:
        with self._lock:
            if self._closed:
                raise ReportError("the batch was stopped")
            self._idle = [worker for worker in self._idle if worker.alive]
            worker = self._idle.pop() if self._idle else Worker(threads)
            self._busy.add(worker)
        try:
            yield worker
        finally:
            with self._lock:
                self._busy.remove(worker)
                if reusable := not self._closed and worker.alive and worker.tasks < _REPORTS_PER_WORKER:
                    self._idle.append(worker)
            if not reusable:
                worker.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.kill()
        for worker in self._idle:
            worker.close()


_POOLS: dict[str, _Pool] = {}


def _perform(pool: str, threads: int, timeout: float, task: Callable[[], _T]) -> _T | ReportError:
    """A fault is returned, since Dask would log one that is raised as its own."""
    try:
        with _POOLS.setdefault(pool, _Pool()).lend(threads) as worker:
            return worker.perform(task, timeout)
    except ReportError as error:
        return error


def _close_pool(pool: str) -> None:
    # It stays registered, so that a task that starts late finds it closed.
    _POOLS.setdefault(pool, _Pool()).close()


@dataclass(frozen=True)
class Workers:
    _executor: Executor
    _pool: str
    _threads: int
    _timeout: float

    def submit(self, function: Callable[..., _T], *arguments: object) -> Future[_T | ReportError]:
        task = partial(function, *arguments)
        return self._executor.submit(_perform, self._pool, self._threads, self._timeout, task)


@contextmanager
def start_workers(resources: Resources) -> Iterator[Workers]:
    """Processes start when they are first needed, and none outlives the block."""
    pool = uuid.uuid4().hex
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    jobs = resources.jobs or cores
    with _cluster(resources.cluster, pool) if resources.cluster else _local(jobs, pool) as executor:
        yield Workers(executor, pool, 1 if resources.cluster else max(1, cores // jobs), resources.timeout)


@contextmanager
def _local(jobs: int, pool: str) -> Iterator[Executor]:
    executor = ThreadPoolExecutor(jobs)
    try:
        yield executor
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        _close_pool(pool)
        executor.shutdown()
        del _POOLS[pool]


@contextmanager
def _cluster(address: str, pool: str) -> Iterator[Executor]:
    with _connect(address) as client:
        try:
            yield client.get_executor(pure=False)
        finally:
            with suppress(Exception):  # A worker that cannot be reached has taken its processes with it.
                client.run(_close_pool, pool, on_error="ignore")


def _connect(address: str) -> Any:
    where = Location("--cluster")
    try:
        distributed = importlib.import_module("distributed")
    except ImportError:
        raise ReportError("Dask is not installed", 'Run: pip install "dask[distributed]"', where) from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        remedy = "Start one with `dask scheduler`, and give the address that it prints: tcp://HOST:8786."
        raise ReportError(f"no Dask scheduler answers at `{address}`", remedy, where) from None
    try:
        client.wait_for_workers(1, timeout=4 * _CONNECT_SECONDS)
    except TimeoutError:
        client.close()
        remedy = f"Start one with `dask worker {address}`."
        raise ReportError(f"the Dask scheduler at `{address}` has no workers", remedy, where) from None
    return client
