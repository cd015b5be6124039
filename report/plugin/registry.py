"""The plugins that one run can use."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from report.errors import ReportError, located
from report.plugin.files import KINDS, PluginFile, built_in_files, drop_in_files, installed_files
from report.plugin.functions import FunctionFile
from report.plugin.loading import Loader
from report.plugin.marks import DROP_IN_FOLDER, MARK, Kind
from report.plugin.plugin import Plugin
from report.plugin.unknown import unknown_step

if TYPE_CHECKING:
    from report.plugin.bound import Bound
    from report.plugin.signature import Signature
    from report.spec.model import Step


@dataclass(frozen=True)
class UsedPlugin:
    """A plugin that is not built in.

    `files` are `path` and all else that it can depend on: helpers, its package and translations.
    `sha256` covers them as they were when it was run.
    """

    kind: Kind
    name: str
    path: Path
    sha256: str
    distribution: str = ""
    version: str = ""
    files: tuple[Path, ...] = ()
    replaces_built_in: bool = False


class Registry:
    """Holds each file's text from the moment of discovery, and runs a file when a step first needs it."""

    def __init__(self, files: Iterable[PluginFile]) -> None:
        self.files = tuple(files)
        self._loader = Loader()
        self._found: dict[tuple[Kind, str], Plugin] = {}
        self._used: dict[tuple[Kind, str], UsedPlugin] = {}

    @staticmethod
    def discover(paths: Sequence[Path | Callable[..., object]] = (), *, drop_ins: bool = True) -> Registry:
        """The built-ins, installed plugins, `plugins/` in the working directory, and `paths` or functions."""
        places = [DROP_IN_FOLDER] if drop_ins and DROP_IN_FOLDER.is_dir() else []
        outside = [
            *installed_files(),
            *(file for path in [*places, *paths] if not callable(path) for file in drop_in_files(Path(path))),
        ]
        # One file may be reached by two routes.
        distinct = {file.path.resolve(): file for file in outside}
        return Registry(
            [*built_in_files(), *distinct.values(), *map(FunctionFile.of, filter(callable, paths))]
        )

    @cached_property
    def built_ins(self) -> Registry:
        """The built-ins alone, for the steps that run without the spec naming them."""
        return Registry(built_in_files())

    @property
    def used(self) -> tuple[UsedPlugin, ...]:
        """The plugins bound so far that are not built in."""
        return tuple(self._used.values())

    def names(self, kind: Kind) -> list[str]:
        return sorted({plugin.name for plugin in self.plugins() if plugin.kind == kind})

    def plugins(self) -> list[Plugin]:
        """Every plugin in force, by kind and name. Nothing is run."""
        plugins = _in_force(_survey(self.files)[0])
        return sorted(plugins, key=lambda plugin: (KINDS.index(plugin.kind), plugin.name))

    def replaces_built_in(self, plugin: Plugin) -> bool:
        return not plugin.file.built_in and bool(self.built_ins._named(plugin.kind, plugin.name)[0])

    def faults(self) -> list[ReportError]:
        """What would stop a spec that used it: each file that does not parse, and each clash of names."""
        plugins, faults = _survey(self.files)
        first: dict[tuple[Kind, str], Plugin] = {}
        for plugin in _in_force(plugins):
            if (earlier := first.setdefault((plugin.kind, plugin.name), plugin)) is not plugin:
                faults.append(_clash(earlier, plugin))
        return faults

    def find(self, kind: Kind, name: str) -> Plugin:
        if (kind, name) not in self._found:
            found, broken = self._named(kind, name)
            if broken and found and found[0].file.built_in:
                self._refuse_broken_replacement(name)
            if len(found) > 1:
                raise _clash(*found[:2])
            if not found:
                raise broken[0] if broken else unknown_step(kind, name, self.plugins(), self.files)
            self._found[kind, name] = found[0]
        return self._found[kind, name]

    def _named(self, kind: Kind, name: str) -> tuple[list[Plugin], list[ReportError]]:
        """Those in force under this name, and the faults of files that may hold another."""
        wanted = name.encode("utf-8", "replace")
        plugins, broken = _survey(file for file in self.files if wanted in file.function_names)
        return _in_force([each for each in plugins if (each.kind, each.name) == (kind, name)]), broken

    def _refuse_broken_replacement(self, name: str) -> None:
        """A slip in the user's own step must not bring back the built-in, and other numbers with it."""
        decorated = re.compile(rb"(?m)^@.*\n(?:(?!def |class ).*\n)*" + _definition(name))
        if broken := _survey(file for file in self.files if decorated.search(file.source))[1]:
            raise broken[0]

    def bind(self, kind: Kind, step: Step, folder: Path = Path()) -> Bound:
        """The step's plugin with its options validated. A dataset among them is relative to `folder`."""
        from report.plugin.bound import bind  # brings pydantic, which listing and finding do not need

        with located(step.location):
            plugin = self.find(kind, step.name)
            return bind(plugin, self.function(plugin), step, step.folder or folder)

    def function(self, plugin: Plugin) -> Callable[..., object]:
        """Runs the plugin's file, once."""
        file = plugin.file
        if not file.built_in:
            self._used[plugin.kind, plugin.name] = UsedPlugin(
                plugin.kind,
                plugin.name,
                file.path,
                file.sha256,
                file.distribution,
                file.version,
                files=tuple(file.digests),
                replaces_built_in=self.replaces_built_in(plugin),
            )
        function: Callable[..., object] | None = getattr(self._loader.load(file), plugin.name, None)
        if function is None or getattr(function, MARK, None) != plugin.kind:
            cause = f"once its file has run, `{plugin.name}` is no longer this {plugin.kind}"
            remedy = f"Put `@report.{plugin.kind}` above any other decorator, and do not reuse the name."
            raise ReportError(cause, remedy, plugin.location)
        return function

    def signature(self, plugin: Plugin) -> Signature:
        """For help and schemas. A drop-in's is read from its text, since no spec has asked to run it."""
        from report.plugin.declared import declared_signature
        from report.plugin.signature import signature_of

        if plugin.file.module:
            return signature_of(plugin, self.function(plugin))
        return declared_signature(plugin.definition.parameters)


def _definition(name: str) -> bytes:
    return rb"def\s+%b\s*[(\[]" % re.escape(name.encode("utf-8", "replace"))


def _in_force(plugins: Sequence[Plugin]) -> list[Plugin]:
    """Without the built-ins whose names a user's plugins have taken."""
    taken = {(plugin.kind, plugin.name) for plugin in plugins if not plugin.file.built_in}
    return [each for each in plugins if not (each.file.built_in and (each.kind, each.name) in taken)]


def _survey(files: Iterable[PluginFile]) -> tuple[list[Plugin], list[ReportError]]:
    plugins, broken = [], []
    for file in files:
        try:
            plugins += [Plugin(file, definition) for definition in file.definitions()]
        except ReportError as error:
            broken.append(error)
    return plugins, broken


def _clash(earlier: Plugin, later: Plugin) -> ReportError:
    cause = f"the {later.kind} `{later.name}` clashes with one of the same name at {earlier.location}"
    return ReportError(cause, "Give this function another name.", later.location)
