"""A process that loads one slow engine while this one does other work, and then runs its functions."""

import importlib
from collections.abc import Callable
from typing import TypeVar

from report.errors import ReportError
from report.process.child import Child, ChildEnded

_T = TypeVar("_T")


class EngineProcess:
    """Starts at once, and calls the `warm_up()` of the module named."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._child = self._start()

    def call(self, function: Callable[..., _T], *arguments: object) -> _T:
        if not self._child.alive:
            self.close()
            self._child = self._start()
        try:
            return self._child.call(function, *arguments)
        except ChildEnded as ended:
            raise ReportError(
                f"the process that draws charts and pages ended with status {ended.status}",
                "It may have run out of memory. Build again, with fewer rows in tables and charts.",
            ) from ended

    def close(self) -> None:
        self._child.kill()
        self._child.close()

    def _start(self) -> Child:
        child = Child(quiet=True)
        child.tell(_warm_up, self._module)
        return child


def _warm_up(module: str) -> None:
    importlib.import_module(module).warm_up()
