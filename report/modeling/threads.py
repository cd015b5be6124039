"""Working on several blocks at once. numpy releases the interpreter's lock, so threads are enough."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TypeVar

import polars as pl

from report.modeling.blocks import Block
from report.modeling.matrices import LARGE

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_MAX_THREADS = 8


def in_parallel(function: Callable[[Block], _Result], blocks: Iterable[Block]) -> Iterator[_Result]:
    """`map`, with the results in order and only a few blocks ahead, so that memory stays flat."""
    blocks, threads = iter(blocks), min(pl.thread_pool_size(), _MAX_THREADS)
    first = list(islice(blocks, 2))
    # On a wide block BLAS keeps every core busy by itself, and the block is too large to hold several of.
    if is_wide := bool(first) and first[0].X.shape[1] >= LARGE:
        _blas.release()
    alone = len(first) < 2 or threads == 1 or is_wide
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


@lru_cache(1)
def _libraries(modules_loaded: int) -> Any:
    """The search for them takes longer than a short pass, and only an import can bring another."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _Blas:
    """On narrow blocks its own threads only spin against ours. Passes overlap, so they are counted."""

    def __init__(self) -> None:
        self._passes = 0
        self._lock = threading.RLock()
        self._limit = ExitStack()
        self._until_wide: set[ExitStack] = set()

    @contextmanager
    def single_threaded(self) -> Iterator[None]:
        with self._lock:
            self._passes += 1
            if self._passes == 1:
                self._limit.enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
        try:
            yield
        finally:
            with self._lock:
                self._passes -= 1
                if not self._passes:
                    self._limit.close()

    @contextmanager
    def single_threaded_until_wide(self) -> Iterator[None]:
        """For a whole analysis, which is ten times slower if the threads wait on a busy machine."""
        with ExitStack() as held:
            held.enter_context(self.single_threaded())
            self._until_wide.add(held)
            try:
                yield
            finally:
                self._until_wide.discard(held)

    def release(self) -> None:
        """A model has so many terms that the threads are worth having."""
        with self._lock:
            while self._until_wide:
                self._until_wide.pop().close()


_blas = _Blas()
blas_threads_only_if_wide = _blas.single_threaded_until_wide
single_threaded_blas = _blas.single_threaded
