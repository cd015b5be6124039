"""From the command line to an exit status. Each command imports what it needs only when it runs."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from report.cli import authoring, batches, building
from report.cli.parser import Parser
from report.errors import ReportError
from report.process.startup import start_quickly
from report.version import __version__

AT_FAULT = 2
#: Not Python's own 1 for an uncaught exception, which here means that a report was built.
INTERNAL_ERROR = 70
INTERRUPTED = 130
PIPE_CLOSED = 141

_EPILOG = """\
Start with `report init`, which writes an example, or `report init DATA` for your own file.
`report COMMAND --help` explains a command.

exit status:
  0  built
  1  built, but an `expect` line or one report of a batch failed
  2  the spec, the data or a plugin is at fault"""


def make_parser() -> Parser:
    parser = Parser(prog="report", description="Econometric reports from a short YAML spec.", epilog=_EPILOG)
    parser.add_argument("--version", action="version", version=f"report {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (building, batches, authoring):
        module.add_commands(subparsers)
    parser.commands = subparsers.choices
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # The process is the command's own, not that of a program that calls it.
        _leave_ascii_behind()
        _stop_on_signals()
        start_quickly()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _run(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except ReportError as error:
        from report.cli.summary import tell

        tell(error, is_bad=True)
        return AT_FAULT
    except OSError as error:
        print(f"{error.filename or 'report'}: {error.strerror or error}", file=sys.stderr)
        return AT_FAULT
    except Exception:
        import traceback

        traceback.print_exc()
        print(f"\nThis is a fault in report {__version__} itself, not in your spec.", file=sys.stderr)
        return INTERNAL_ERROR
    return status


def _leave_ascii_behind() -> None:
    """Python that takes file names for ASCII cannot open 数据.csv, and chooses only as it starts."""
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONUTF8": "1"})


def _stop_on_signals() -> None:
    """SIGTERM and SIGHUP unwind as Ctrl-C does: workers end, temporary files go, and the history is told."""
    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    numbers = [number for number in known if signal.getsignal(number) != signal.SIG_IGN]  # As under nohup.

    def stop(*_: object) -> NoReturn:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)  # A second one must not cut the tidying short.
        raise KeyboardInterrupt

    for number in numbers:
        signal.signal(number, stop)


def _run(arguments: Sequence[str]) -> int:
    try:
        parsed = make_parser().parse_command(arguments or ["--help"])
    except SystemExit:  # after --help or --version
        return 0
    status: int = parsed.run(parsed)
    return status
