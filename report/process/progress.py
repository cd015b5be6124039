"""How far a pass over the rows has come, told to whoever is listening."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

#: Called with what is being read, the number done in this pass, the number in all, and what they count.
Listener: TypeAlias = Callable[[str, int, int, str], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def advance(task: str, done: int, total: int, unit: str = "rows") -> None:
    if listener := _listener.get():
        listener(task, done, total, unit)
