"""Plugins that are given as functions, as from a notebook's cell, and not found in a file."""

import ast
import hashlib
import inspect
import linecache
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType

from report.errors import Location, ReportError
from report.plugin.files import Definition, PluginFile
from report.plugin.marks import MARK


@dataclass(frozen=True, kw_only=True)
class FunctionFile(PluginFile):
    """Stands for the file of one function that has already been defined."""

    function: Callable[..., object]

    @staticmethod
    def of(function: Callable[..., object]) -> "FunctionFile":
        if not hasattr(function, MARK):
            raise ReportError(
                f"`{getattr(function, '__name__', function)}` is not a plugin",
                "Put a decorator such as `@report.test` on the line above its `def`.",
            )
        path = Path(inspect.unwrap(function).__code__.co_filename)
        return FunctionFile(path, f"def {function.__name__}(".encode(), function=function)

    @cached_property
    def _lines(self) -> list[str]:
        """IPython keeps each cell's text here."""
        return linecache.getlines(str(self.path))

    @cached_property
    def digests(self) -> dict[Path, str]:
        return {self.path: hashlib.sha256("".join(self._lines).encode() or self.source).hexdigest()}

    def at(self, line: int | None) -> Location:
        return Location(
            str(self.path), line, self._lines[line - 1] if line and line <= len(self._lines) else ""
        )

    def definitions(self) -> tuple[Definition, ...]:
        function, line = self.function, inspect.unwrap(self.function).__code__.co_firstlineno
        # Only help and schemas read parameters from a plugin's text, and those list files alone.
        unread = ast.arguments([], [], None, [], [], None, [])
        return (
            Definition(
                getattr(function, MARK), function.__name__, line, inspect.getdoc(function) or "", unread
            ),
        )

    def as_module(self) -> ModuleType:
        module = ModuleType(self.function.__name__)
        setattr(module, self.function.__name__, self.function)
        return module
