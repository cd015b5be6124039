"""`report plugins` and `report schema`."""

from __future__ import annotations

import argparse
import shutil
import sys
import textwrap
from typing import TYPE_CHECKING

from report.cli.options import add_plugin_options
from report.cli.parser import Commands, shell_word
from report.errors import Location, ReportError, suggest

if TYPE_CHECKING:
    from report.plugin.plugin import Plugin
    from report.plugin.registry import Registry

_PLUGINS_USAGE = """report plugins [NAME] [--plugins PATH] [--no-plugins]
       report plugins new KIND NAME"""
_PLUGINS_ABOUT = """\
List every step that a spec can use, or explain one. No drop-in file is run.

`new` writes a working plugin, a spec that uses it and its test, in plugins/.
KIND is transform, estimator, covariance, test or output."""


def add_commands(commands: Commands) -> None:
    plugins = commands.add_parser(
        "plugins",
        help="list or explain steps, or start your own",
        usage=_PLUGINS_USAGE,
        description=_PLUGINS_ABOUT,
    )
    plugins.add_argument("words", metavar="NAME", nargs="*", help="a step, or a kind of step")
    add_plugin_options(plugins)
    plugins.set_defaults(run=_plugins)

    about = "Print the JSON Schema of a spec, plugins included, for completion in an editor."
    schema = commands.add_parser("schema", help="print the spec's JSON Schema", description=about)
    add_plugin_options(schema)
    schema.set_defaults(run=_schema)


def _registry(arguments: argparse.Namespace) -> Registry:
    from report.plugin.registry import Registry

    return Registry.discover(arguments.plugins, drop_ins=not arguments.no_plugins)


def _plugins(arguments: argparse.Namespace) -> int:
    registry = _registry(arguments)
    match arguments.words:
        case ["new", kind, name]:
            _new(kind, name, registry)
        case [] | ["list"]:
            _list(registry.plugins(), registry)
            print("`report plugins NAME` explains a step. `report plugins new KIND NAME` starts your own.")
        case [name] if name != "new":
            _explain(name, registry)
            return 0
        case ["new", *_]:
            remedy = (
                "Write `report plugins new KIND NAME`, as in `report plugins new test my_test`. "
                "KIND is transform, estimator, covariance, test or output."
            )
            raise ReportError(
                "a new plugin needs a kind and a name of one word", remedy, Location("report plugins")
            )
        case _:
            remedy = (
                "Write `report plugins NAME`, or `report plugins new KIND NAME`, as in `new test my_test`."
            )
            raise ReportError(f"`report plugins {' '.join(arguments.words)}` is not a command", remedy)
    for fault in registry.faults():
        print(f"\n{fault}", file=sys.stderr)
    return 0


def _origin(plugin: Plugin, registry: Registry) -> str:
    file = plugin.file
    if file.built_in:
        return ""
    place = f"{file.distribution} {file.version}" if file.module else str(file.path)
    return f"{place}, in place of the built-in" if registry.replaces_built_in(plugin) else place


def _list(plugins: list[Plugin], registry: Registry) -> None:
    from report.plugin.topics import by_topic

    names = max((len(plugin.name) for plugin in plugins), default=0)
    kinds = max((len(plugin.kind) for plugin in plugins), default=0)
    indent = names + kinds + 6
    width = max(shutil.get_terminal_size((1000, 24)).columns, indent + 20)
    for topic, listed in by_topic(plugins).items():
        print(topic)
        for plugin, line in listed:
            text = line + (f" [{origin}]" if (origin := _origin(plugin, registry)) else "")
            start = f"  {plugin.name:{names}}  {plugin.kind}".ljust(indent)
            print(textwrap.fill(text, width, initial_indent=start, subsequent_indent=" " * indent))
        print()
    print("Transforms, tests and outputs go under `transforms:`, `tests:` and `outputs:`.")
    print("A model's `estimator:` names an estimator, and its `se:` a covariance.")


def _explain(name: str, registry: Registry) -> None:
    plugins = registry.plugins()
    if named := [plugin for plugin in plugins if plugin.name == name]:
        print(*(_entry(plugin, registry) for plugin in named), sep="\n\n")
    elif of_kind := [plugin for plugin in plugins if name in (plugin.kind, f"{plugin.kind}s")]:
        _list(of_kind, registry)
    else:
        nearest = suggest(name, [plugin.name for plugin in plugins])
        remedy = nearest if nearest.endswith("?") else "`report plugins` lists them all."
        raise ReportError(f"there is no step `{name}`", remedy)


def _entry(plugin: Plugin, registry: Registry) -> str:
    from report.cli.summary import aligned
    from report.plugin.options import accepted_options, look_options
    from report.plugin.reference import option_rows

    origin = "built in" if plugin.file.built_in else f"from {_origin(plugin, registry)}"
    parts = [f"{plugin.name} ({plugin.kind}, {origin})", plugin.summary, plugin.details]
    signature = registry.signature(plugin)
    options = accepted_options(plugin.kind, signature.options, signature.needs)
    if rows := option_rows(options | (look_options(plugin.kind, signature) if signature.makes else {})):
        table = aligned([("option", "takes", "default"), *rows], "<<<")
        parts.append("Options:\n" + textwrap.indent("\n".join(table), "  "))
    if plugin.example:
        parts.append("Example:\n" + textwrap.indent(plugin.example, "  "))
    return "\n\n".join(filter(None, parts))


def _new(kind: str, name: str, registry: Registry) -> None:
    from report.cli.scaffold import write_plugin

    written = write_plugin(kind, name, registry)
    print("Wrote:", f"  {written.plugin}", f"  {written.spec}", f"  {written.test}", sep="\n")
    print(f"See it in a report with: report build {shell_word(written.spec)} --open")
    print(f"Test it with: pytest {shell_word(written.test)}")


def _schema(arguments: argparse.Namespace) -> int:
    import json

    from report.plugin.schema import spec_schema

    schema, faults = spec_schema(_registry(arguments))
    print(json.dumps(schema, indent=2))
    for fault in faults:
        print(fault, file=sys.stderr)
    return 0
