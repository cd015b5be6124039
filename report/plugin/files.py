"""The files that may hold plugins. Their plugins are found by parsing, so that nothing runs unasked."""

import ast
import hashlib
import importlib.util
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import get_args

from report.errors import Location, ReportError
from report.plugin.dependencies import dependencies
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

    @property
    def root(self) -> Path:
        """A drop-in's folder, or the one that holds an installed file's top-level package."""
        return self.path.parents[
            self.module.count(".") + (self.path.stem == "__init__") if self.module else 0
        ]

    @cached_property
    def function_names(self) -> frozenset[bytes]:
        """Whatever follows a `def`. It tells which files are worth parsing, even those that do not parse."""
        return frozenset(re.findall(rb"def\s+([^\s(\[]+)\s*[(\[]", self.source))

    @cached_property
    def digests(self) -> dict[Path, str]:
        """The SHA-256 of this file, and then of each that it can depend on, as they are when first asked."""
        found = {self.path: hashlib.sha256(self.source).hexdigest()}
        for path in dependencies(self.path, self.root, self.module.partition(".")[0])[1:]:
            with suppress(OSError), path.open("rb") as stream:
                found[path] = hashlib.file_digest(stream, "sha256").hexdigest()
        return found

    @property
    def sha256(self) -> str:
        """Of all those files, wherever their folder is. A file that stands alone has its own digest."""
        if len(self.digests) == 1:
            return self.digests[self.path]
        named = [(path.relative_to(self.root).as_posix(), each) for path, each in self.digests.items()]
        return hashlib.sha256(ascii(sorted(named)).encode()).hexdigest()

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

    def blame(self, error: BaseException, what: str, remedy: str, line: int | None = None) -> ReportError:
        """The exception as a fault of this file or of a helper, at the last of their lines that ran."""
        own, path = {str(each.absolute()): each for each in self.digests}, self.path
        places = [(frame.f_code.co_filename, at) for frame, at in traceback.walk_tb(error.__traceback__)]
        said = str(error).strip().partition("\n\n")[0]
        if isinstance(error, SyntaxError) and error.filename in own:
            places.append((error.filename, error.lineno or 1))
            said = error.msg
        for name, number in places:
            if name in own:
                path, line = own[name], number
        file = self if path == self.path else PluginFile(path, path.read_bytes())
        cause = f"{what}: {type(error).__name__}: {said}".removesuffix(": ")
        return ReportError(cause, remedy, file.at(line))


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
def _entry_points(stamps: tuple[tuple[str, int], ...]) -> tuple[tuple[str, str, str], ...]:
    # importlib.metadata is slow to import, and most installations have no plugins for it to find.
    lists = (path for folder, _ in stamps for path in Path(folder).glob("*-info/entry_points.txt"))
    if not any(ENTRY_POINT_GROUP.encode() in path.read_bytes() for path in lists):
        return ()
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
        # With declarations, as in `@report.estimator(weights=True)`, or without.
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
