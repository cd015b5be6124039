"""Working on several blocks at once. numpy releases the interpreter's lock, so threads are enough."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from typing import TypeVar

import polars as pl

from report.modeling.blocks import Block

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_MAX_THREADS = 8
#: From this width BLAS keeps every core busy by itself, and a block is too large to hold several of.
_WIDE = 256


def in_parallel(function: Callable[[Block], _Result], blocks: Iterable[Block]) -> Iterator[_Result]:
    """`map`, with the results in order and only a few blocks ahead, so that memory stays flat."""
    blocks, threads = iter(blocks), min(pl.thread_pool_size(), _MAX_THREADS)
    first = list(islice(blocks, 2))
    alone = len(first) < 2 or threads == 1 or first[0].X.shape[1] >= _WIDE
    blocks = chain(iter(first), blocks)
    del first
    yield from map(function, blocks) if alone else in_threads(function, blocks)


def in_threads(function: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """`map` on every core, with the results in order."""
    threads = min(pl.thread_pool_size(), _MAX_THREADS)
    pending: deque[Future[_Result]] = deque()
    with _blas.single_threaded(), ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class _Blas:
    """On narrow blocks its own threads only spin against ours. Passes overlap, so they are counted."""

    def __init__(self) -> None:
        self._passes = 0
        self._lock = threading.RLock()
        self._limit = ExitStack()

    @contextmanager
    def single_threaded(self) -> Iterator[None]:
        from threadpoolctl import threadpool_limits

        with self._lock:
            self._passes += 1
            if self._passes == 1:
                self._limit.enter_context(threadpool_limits(1, "blas"))
        try:
            yield
        finally:
            with self._lock:
                self._passes -= 1
                if not self._passes:
                    self._limit.close()


_blas = _Blas()
single_threaded_blas = _blas.single_threaded
