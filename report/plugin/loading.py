"""Runs plugin files as they are on disk, even in a process that ran them before they were edited."""

import builtins
import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from report.errors import ReportError
from report.plugin.files import PluginFile
from report.plugin.functions import FunctionFile

#: Set on an installed package once it is imported: the digests that its files had then.
_IMPORTED_FROM = "__report_digests__"


class Loader:
    """Runs each file once."""

    def __init__(self) -> None:
        self._modules: dict[Path, ModuleType] = {}
        self._folders: dict[Path, _DropInFolder] = {}

    def load(self, file: PluginFile) -> ModuleType:
        if isinstance(file, FunctionFile):
            return file.as_module()
        if file.built_in:
            return importlib.import_module(file.module)
        if file.path not in self._modules:
            try:
                self._modules[file.path] = _import_installed(file) if file.module else self._run(file)
            except (Exception, SystemExit) as error:
                remedy = "Mend the plugin, or take its step out of the spec."
                if isinstance(error, ModuleNotFoundError):
                    remedy = "Install what it imports, or put that file beside the plugin."
                raise file.blame(error, "this plugin file failed as it was imported", remedy) from error
        return self._modules[file.path]

    def _run(self, file: PluginFile) -> ModuleType:
        root = file.root.absolute()
        if root not in self._folders:
            self._folders[root] = _DropInFolder(root)
        return self._folders[root].run(file)


class _DropInFolder:
    """A folder as a private package, whose files have an `import` of their own that looks there first.

    Python's import system is not used: it would share the names with the rest of the process, and its
    caches would hide an edit.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._name = f"report_drop_in_{hashlib.sha256(ascii(root).encode()).hexdigest()[:12]}"
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._modules: dict[tuple[str, ...], ModuleType] = {}
        self._execute((), root, b"", is_package=True)

    def run(self, file: PluginFile) -> ModuleType:
        parts = (file.path.stem.replace(".", "-"),)
        module, path = self._modules.get(parts), file.path.absolute()
        return module if module and module.__file__ == str(path) else self._execute(parts, path, file.source)

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        parts, importer = tuple(name.split(".")) if name else (), globals or {}
        if level:
            package = importer["__package__"].split(".")
            if level > len(package):
                raise ImportError("a drop-in cannot import from above its folder")
            parts = (*package[1 : len(package) - level + 1], *parts)
        # Compiled libraries import through their caller's `__import__`, and only they pass a list.
        elif isinstance(fromlist, list) or not self._provides(parts[0], importer.get("__file__")):
            return builtins.__import__(name, globals, locals, fromlist or (), level)
        module = self._module(parts)
        for wanted in getattr(module, "__all__", ()) if fromlist == ("*",) else fromlist or ():
            if not hasattr(module, wanted) and self._find((*parts, wanted)):
                self._module((*parts, wanted))
        return module if fromlist else self._module(parts[:1])

    def _provides(self, name: str, importer: str | None) -> bool:
        """A library keeps its name against a plain folder, the importer itself and a file of steps.

        So `arch.py` can wrap the library `arch`.
        """
        if name == "report" or (path := self._find((name,))) is None:
            return False
        if path.is_file() and str(path) != importer and not _has_steps(path):
            return True
        try:
            library = importlib.util.find_spec(name)
        except ValueError:
            return False
        if library is None:
            return True
        places = [library.origin] if library.origin else library.submodule_search_locations or []
        return any(Path(place).absolute() == path for place in places)

    def _find(self, parts: tuple[str, ...]) -> Path | None:
        place = self._root.joinpath(*parts)
        files = (place / "__init__.py", place.with_name(f"{place.name}.py"))
        return next(filter(Path.is_file, files), place if place.is_dir() else None)

    def _module(self, parts: tuple[str, ...]) -> ModuleType:
        if parts:
            self._module(parts[:-1])  # Its package runs first, and may import it.
        if parts not in self._modules:
            if (path := self._find(parts)) is None:
                raise ModuleNotFoundError(f"No module named {'.'.join(parts)!r}")
            source = path.read_bytes() if path.is_file() else b""
            module = self._execute(parts, path, source, path.is_dir() or path.name == "__init__.py")
            setattr(self._modules[parts[:-1]], parts[-1], module)
        return self._modules[parts]

    def _execute(
        self, parts: tuple[str, ...], path: Path, source: bytes, is_package: bool = False
    ) -> ModuleType:
        module = ModuleType(".".join((self._name, *parts)))
        package = module.__name__ if is_package else module.__name__.rpartition(".")[0]
        vars(module).update(__file__=str(path), __package__=package, __builtins__=self._builtins)
        # Dataclasses and pickle look for a class's module in sys.modules.
        self._modules[parts] = sys.modules[module.__name__] = module
        try:
            exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
        except BaseException:
            del self._modules[parts]
            raise
        return module


def _has_steps(path: Path) -> bool:
    try:
        return bool(PluginFile(path, path.read_bytes()).definitions())
    except ReportError:
        return False


def _import_installed(file: PluginFile) -> ModuleType:
    digests = file.digests
    code = [path for path in digests if path.suffix == ".py"]
    packages = {path.relative_to(file.root).parts[0].removesuffix(".py") for path in code}
    earlier = [getattr(sys.modules.get(name), _IMPORTED_FROM, {}) for name in packages]
    if any(each.get(path, digests[path]) != digests[path] for each in earlier for path in code):
        for name in [name for name in sys.modules if name.partition(".")[0] in packages]:
            del sys.modules[name]
    for path in code:
        _drop_old_bytecode(path)
    importlib.invalidate_caches()
    try:
        return importlib.import_module(file.module)
    finally:
        for name in packages & sys.modules.keys():
            setattr(sys.modules[name], _IMPORTED_FROM, digests)


def _drop_old_bytecode(source: Path) -> None:
    """Python compares sizes and whole seconds, and so misses a quick edit of one digit."""
    compiled = Path(importlib.util.cache_from_source(str(source)))
    with suppress(OSError):
        if compiled.stat().st_mtime_ns <= source.stat().st_mtime_ns:
            compiled.unlink()
