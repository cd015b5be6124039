"""Modules that are slow to import, and that many builds name but never use."""

import importlib
from types import ModuleType
from typing import Any


class Deferred(ModuleType):
    """Stands for the module of this name, and imports it when one of its names is first used."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # Tools that inspect every module ask for these.
            raise AttributeError(name)
        return getattr(importlib.import_module(self.__name__), name)
