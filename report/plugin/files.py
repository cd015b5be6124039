"""The files that may hold plugins. Their plugins are found by parsing, so that nothing runs unasked."""

import ast
import hashlib
import importlib
import importlib.util
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from types import ModuleType
from typing import get_args

from report.errors import Location, ReportError
from report.plugin.marks import Kind

KINDS: tuple[Kind, ...] = get_args(Kind)
ENTRY_POINT_GROUP = "report.plugins"
_BUILT_IN = Path(__file__).parent.with_name("builtin")


@dataclass(frozen=True)
class Definition:
    kind: Kind
    name: str
    line: int
    docstring: str
    parameters: ast.arguments


@dataclass(frozen=True)
class PluginFile:
    """`module` is its name for importing, and is empty for a drop-in, which is run from `source`."""

    path: Path
    source: bytes
    module: str = ""
    distribution: str = ""
    version: str = ""

    @property
    def built_in(self) -> bool:
        return self.module.startswith("report.builtin.")

    def at(self, line: int | None) -> Location:
        lines = self.source.splitlines()
        text = lines[line - 1].decode("utf-8-sig", "replace") if line and line <= len(lines) else ""
        return Location(str(self.path), line, text)

    def definitions(self) -> tuple[Definition, ...]:
        try:
            return _definitions(self.source)
        except (SyntaxError, ValueError) as error:
            cause = f"this plugin file is not valid Python: {getattr(error, 'msg', error)}"
            where = self.at(getattr(error, "lineno", None))
            raise ReportError(cause, "Mend it, and save the file as UTF-8.", where) from None

    def load(self) -> ModuleType:
        try:
            return importlib.import_module(self.module) if self.module else self._run()
        except (Exception, SystemExit) as error:
            if self.built_in:
                raise
            remedy = "Mend the plugin, or take its step out of the spec."
            if isinstance(error, ImportError):
                remedy = "Install what it imports. A drop-in is one file, and cannot import those beside it."
            raise self.blame(error, "this plugin file failed as it was imported", remedy) from error

    def blame(self, error: BaseException, what: str, remedy: str, line: int | None = None) -> ReportError:
        """The exception as a fault of this file, at the last of its lines that ran."""
        for frame, number in traceback.walk_tb(error.__traceback__):
            if Path(frame.f_code.co_filename) == self.path.absolute():
                line = number
        said = str(error).strip().partition("\n\n")[0]
        cause = f"{what}: {type(error).__name__}: {said}".removesuffix(": ")
        return ReportError(cause, remedy, self.at(line))

    def _run(self) -> ModuleType:
        # Not through the import system, whose caches would hide an edit from a warm process.
        path = str(self.path.absolute())
        module = ModuleType(f"report_drop_in_{hashlib.sha256(ascii(path).encode()).hexdigest()[:12]}")
        module.__file__ = path
        sys.modules[module.__name__] = module  # dataclasses look for their module there
        exec(compile(self.source, path, "exec", dont_inherit=True), module.__dict__)
        return module


@cache
def built_in_files() -> tuple[PluginFile, ...]:
    return tuple(
        PluginFile(path, path.read_bytes(), f"report.builtin.{path.parent.name}.{path.stem}")
        for path in sorted(_BUILT_IN.glob("*/[!_.]*.py"))
    )


def drop_in_files(path: Path) -> Iterator[PluginFile]:
    """One file, or the Python files directly inside a folder."""
    for each in sorted(path.glob("[!.]*.py")) if path.is_dir() else [path]:
        try:
            yield PluginFile(each, each.read_bytes())
        except OSError as error:
            # An unreadable file among others must not stop the specs that do not need it.
            if each == path:
                cause = f"plugins cannot be read from here: {error.strerror}"
                remedy = "Name a Python file, or a folder of them."
                raise ReportError(cause, remedy, Location(str(path))) from None


def installed_files() -> Iterator[PluginFile]:
    for module, distribution, version in _entry_points(tuple(map(_stamp, sys.path))):
        for name, path in _module_files(module):
            yield PluginFile(path, path.read_bytes(), name, distribution, version)


def _stamp(folder: str) -> tuple[str, int]:
    """Changes when a package is installed in the folder."""
    try:
        return folder, Path(folder).stat().st_mtime_ns
    except OSError:
        return folder, 0


@lru_cache(maxsize=1)
def _entry_points(_stamps: tuple[tuple[str, int], ...]) -> tuple[tuple[str, str, str], ...]:
    from importlib.metadata import entry_points

    points = entry_points(group=ENTRY_POINT_GROUP)
    return tuple(
        (point.value.partition(":")[0].strip(), point.dist.name, point.dist.version)
        for point in points
        if point.dist
    )


def _module_files(module: str) -> Iterator[tuple[str, Path]]:
    """The module's file, or all the files of a package, with their names. Nothing is imported."""
    top, *below = module.split(".")
    found = importlib.util.find_spec(top) if top.isidentifier() else None
    if found is None:
        return
    if found.submodule_search_locations is None and found.origin and found.origin.endswith(".py"):
        yield top, Path(found.origin)
    for root in map(Path, found.submodule_search_locations or ()):
        place = root.joinpath(*below)
        for path in sorted(place.rglob("[!.]*.py")) if place.is_dir() else [place.with_suffix(".py")]:
            if path.is_file():
                parts = path.relative_to(root).with_suffix("").parts
                yield ".".join((top, *parts)).removesuffix(".__init__"), path


@lru_cache(maxsize=512)
def _definitions(source: bytes) -> tuple[Definition, ...]:
    tree = ast.parse(source)
    marks = _spellings_of_marks(tree)
    return tuple(
        Definition(marks[spelling], node.name, node.lineno, ast.get_docstring(node) or "", node.args)
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
        for decorator in node.decorator_list
        # `@report.test()` counts too, so that its author is told why it fails.
        if (spelling := ast.unparse(decorator).partition("(")[0]) in marks
    )


def _spellings_of_marks(tree: ast.Module) -> dict[str, Kind]:
    """`report.test`, and any other name that the file's imports give to a decorator."""
    marks = {f"report.{kind}": kind for kind in KINDS}
    for node in tree.body:
        if isinstance(node, ast.Import):
            aliases = [each.asname for each in node.names if each.name == "report" and each.asname]
            marks |= {f"{alias}.{kind}": kind for alias in aliases for kind in KINDS}
        elif isinstance(node, ast.ImportFrom) and node.module == "report":
            marks |= {each.asname or k: k for each in node.names for k in KINDS if each.name in (k, "*")}
    return marks
