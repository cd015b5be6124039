"""`report build`, `report check` and `report init`."""

from __future__ import annotations

import argparse
import sys
import threading
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from report.cli import batches
from report.cli.options import add_build_options, add_plugin_options, add_set_option, as_spec, request_from
from report.cli.parser import SPEC_SUFFIXES, Commands, shell_word
from report.errors import ReportError

if TYPE_CHECKING:
    from report.building.request import Built, Request


def add_commands(commands: Commands) -> None:
    about = "Write a spec's report and results.json to out/<name of the spec>/, and print a summary."
    build = commands.add_parser("build", help="build the report that a spec declares", description=about)
    build.add_argument("spec", metavar="SPEC", type=Path, help="a YAML file")
    add_build_options(build)
    build.add_argument("--watch", action="store_true", help="build again whenever an input is saved")
    build.add_argument("--open", action="store_true", help="show the report; --watch refreshes it")
    build.set_defaults(run=_build)

    about = "Check a spec against its data's columns and list every problem. Nothing is fitted or written."
    check = commands.add_parser("check", help="list a spec's problems, fitting nothing", description=about)
    check.add_argument("spec", metavar="SPEC", type=Path, help="a YAML file")
    add_set_option(check)
    add_plugin_options(check)
    check.set_defaults(run=_check)

    about = "Write a working spec in this folder: a first one for DATA, or else the consumption example."
    init = commands.add_parser("init", help="write a first spec, for your data or ours", description=about)
    init.add_argument("data", metavar="DATA", type=Path, nargs="?", help="a data file")
    init.add_argument("--template", choices=["thesis"], help="start an empirical chapter")
    init.add_argument("--language", choices=["en", "zh-Hans", "zh-Hant"], help="the report's language")
    init.set_defaults(run=_init)


def _build(arguments: argparse.Namespace) -> int:
    from report.building.build import build_one
    from report.cli.progress_bar import progress_bar

    request = request_from(arguments, arguments.spec)
    if arguments.watch:
        return _watch(request, live=arguments.open, quiet=arguments.quiet)
    with progress_bar(shown=sys.stderr.isatty() and not arguments.quiet):
        built = build_one(request)
    if built:
        _print_built(built, quiet=arguments.quiet)
    status = built.status if built else batches.run_for_each(request, quiet=arguments.quiet)
    if arguments.open:
        _open_first(built.files if built else [request.folder / "index.html"])
    return status


def _watch(request: Request, *, live: bool, quiet: bool) -> int:
    import webbrowser

    from report.batch.entry import Batch
    from report.batch.index import ESTIMATES, INDEX
    from report.batch.watch import watch
    from report.cli.batch_display import ProgressLines, print_batch
    from report.cli.preview import Preview
    from report.cli.summary import tell

    with Preview() if live else nullcontext() as preview, suppress(KeyboardInterrupt):
        if preview:
            request = replace(request, extra_formats=("html",))
            tell(f"The report is shown at {preview.address}")
            # A browser that runs in the terminal would not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(preview.address,), daemon=True).start()
        for outcome in watch(request, ProgressLines(quiet)):
            if isinstance(outcome, ReportError):
                tell(outcome, is_bad=True)
                files = []
            elif isinstance(outcome, Batch):
                print_batch(outcome, quiet=quiet)
                files = [outcome.folder / INDEX, outcome.folder / ESTIMATES]
                files += (path for entry in outcome.entries for path in entry.files)
            else:
                _print_built(outcome, quiet=quiet)
                files = [path for path in outcome.files if path.suffix == ".html"]
            if preview and files:
                preview.show(request.folder, files)
            elif preview:
                preview.show_error(outcome)
            if not quiet:
                tell("Watching for changes. Press Ctrl-C to stop.")
    return 0


def _print_built(built: Built, *, quiet: bool) -> None:
    from report.cli.summary import failed_expectations, summary, tell, tell_kept, tell_plugins

    if not quiet:
        tell(f"{summary(built.results)}\n")
        tell_plugins(built.plugins)
        heading = "Nothing has changed, so these are current:" if built.skipped else "Wrote:"
        tell("\n  ".join([heading, *map(str, built.files)]))
    tell_kept(built.kept)
    for note in built.results.omitted_notes:
        tell(f"Not in the document: {note}", is_bad=True)
    for trouble in filter(None, [*failed_expectations(built.results), built.failure]):
        tell(trouble, is_bad=True)


def _open_first(files: Iterable[Path]) -> None:
    import webbrowser

    order = (".html", ".pdf", ".docx", ".xlsx")
    document = next((path for suffix in order for path in files if path.suffix == suffix), None)
    if document is None:
        print("There is no document to open: add html or pdf to the formats.", file=sys.stderr)
    elif not webbrowser.open(document.absolute().as_uri()):
        print(f"No browser was found. Open {document} yourself.", file=sys.stderr)


def _check(arguments: argparse.Namespace) -> int:
    from report.plugin.registry import Registry
    from report.spec.load import load_spec

    spec = load_spec(as_spec(arguments.spec), dict(arguments.set))
    registry = Registry.discover(arguments.plugins, drop_ins=not arguments.no_plugins)

    from report.cli.summary import tell_plugins
    from report.pipeline.check import check
    from report.render.renderer import check_document

    try:
        check(spec, registry, check_document)
    finally:
        tell_plugins(plugin.path for plugin in registry.used)
    print(f"{spec.path}: no problems found")
    return 0


def _init(arguments: argparse.Namespace) -> int:
    from report.cli.starter import write_starter

    written = write_starter(arguments.data, Path(), arguments.template, arguments.language)
    print("Wrote:", *(f"  {path}" for path in written), sep="\n")
    spec = next(path for path in written if path.suffix in SPEC_SUFFIXES)
    print(f"Build it with: report build {shell_word(spec)} --open")
    return 0
