"""Where reports are built: on this machine's cores or on a Dask cluster.

Either way a `concurrent.futures.Executor` runs `_perform`, which hands the task to a warm worker process.
"""

import os
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from report.batch.cluster import ClusterWatcher, connect
from report.batch.worker import Worker
from report.errors import ReportError

_T = TypeVar("_T")
DEFAULT_TIMEOUT = 3600.0
#: A worker is replaced after this many reports, so that a plugin that leaks cannot fill the memory.
_REPORTS_PER_WORKER = 250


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
    """`lost` gives an error once there is no hope that the tasks in hand will be performed."""

    _executor: Executor
    _perform: Callable[[Callable[[], Any]], Any]
    lost: Callable[[], ReportError | None] = lambda: None

    def submit(self, function: Callable[..., _T], *arguments: object) -> Future[_T | ReportError]:
        return self._executor.submit(self._perform, partial(function, *arguments))


def start_workers(resources: Resources) -> AbstractContextManager[Workers]:
    """Processes start when they are first needed, and none outlives the block."""
    pool = uuid.uuid4().hex
    if resources.cluster:
        return _cluster(resources.cluster, pool, resources.timeout)
    return _local(resources.jobs, pool, resources.timeout)


@contextmanager
def _local(jobs: int | None, pool: str, timeout: float) -> Iterator[Workers]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    executor = ThreadPoolExecutor(jobs or cores)
    try:
        yield Workers(executor, partial(_perform, pool, max(1, cores // (jobs or cores)), timeout))
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        _close_pool(pool)
        executor.shutdown()
        del _POOLS[pool]


@contextmanager
def _cluster(address: str, pool: str, timeout: float) -> Iterator[Workers]:
    with connect(address) as client:
        try:
            yield Workers(
                client.get_executor(pure=False), partial(_perform, pool, 1, timeout), ClusterWatcher(client)
            )
        finally:
            with suppress(Exception):  # A worker that cannot be reached has taken its processes with it.
                client.run(_close_pool, pool, on_error="ignore")
