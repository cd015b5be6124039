"""`report batch`, `report schedule` and `report history`; and `report build` with `for_each`."""

from __future__ import annotations

import argparse
import math
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from report.cli.options import add_build_options, as_spec, request_from
from report.cli.parser import Commands
from report.errors import Location, ReportError, suggest

if TYPE_CHECKING:
    from report.batch.jobs import Schedule
    from report.building.request import Request


def add_commands(commands: Commands) -> None:
    about = "Build many specs in parallel, each into a folder of its own, with index.html and estimates.csv."
    batch = commands.add_parser("batch", help="build many reports, with an index", description=about)
    batch.add_argument("specs", metavar="SPEC", nargs="+", help="a spec, a folder of specs, or a glob")
    add_build_options(batch)
    batch.add_argument("--jobs", metavar="N", type=_count, help="reports at once (default: one a core)")
    batch.add_argument("--cluster", metavar="ADDRESS", help="build on this Dask scheduler's workers")
    batch.add_argument(
        "--timeout", metavar="SECONDS", type=_seconds, help="stop a report after this long (default: 3600)"
    )
    batch.add_argument("--failed", action="store_true", help="build only what failed in the last batch")
    batch.set_defaults(run=_batch)

    about = "Run each job of a schedule file at its cron time, until stopped."
    schedule = commands.add_parser("schedule", help="run batches at cron times", description=about)
    schedule.add_argument("file", metavar="FILE", type=Path, help="a schedule file")
    schedule.add_argument("--once", action="store_true", help="run what is due, and exit")
    schedule.add_argument("--force", action="store_true", help="run now, due or not, and exit")
    schedule.add_argument("--failed", action="store_true", help="build what failed in the last run, and exit")
    schedule.add_argument("--dry-run", action="store_true", help="show who would get what, and send nothing")
    schedule.add_argument("--job", metavar="NAME", help="only this job")
    schedule.add_argument("--quiet", action="store_true", help="print only what went wrong")
    schedule.set_defaults(run=_schedule)

    about = "List a schedule's past runs, the newest first."
    history = commands.add_parser("history", help="list a schedule's past runs", description=about)
    history.add_argument("file", metavar="FILE", type=Path, help="a schedule file")
    history.add_argument("--job", metavar="NAME", help="only this job")
    history.add_argument("--last", metavar="N", type=_count, help="how many runs (default: 20)")
    history.add_argument("--estimates", action="store_true", help="print every run's estimates as CSV")
    history.add_argument("--run", metavar="N", type=_count, dest="number", help="each report of this run")
    history.set_defaults(run=_history)


def _batch(arguments: argparse.Namespace) -> int:
    from report.batch.executors import DEFAULT_TIMEOUT, Resources, start_workers
    from report.batch.names import find_specs
    from report.batch.runner import run_batch
    from report.cli.batch_display import print_batch, showing_progress

    requests = [request_from(arguments, spec) for spec in find_specs(arguments.specs)]
    resources = Resources(arguments.jobs, arguments.cluster, arguments.timeout or DEFAULT_TIMEOUT)
    with start_workers(resources) as workers, showing_progress(arguments.quiet) as progress:
        batch = run_batch(
            requests, arguments.out or Path("out"), workers, progress, only_failed=arguments.failed
        )
    print_batch(batch, quiet=arguments.quiet)
    return batch.status


def run_for_each(request: Request, *, quiet: bool) -> int:
    from report.batch import runner
    from report.batch.executors import Resources, start_workers
    from report.cli.batch_display import print_batch, showing_progress

    with start_workers(Resources()) as workers, showing_progress(quiet) as progress:
        batch = runner.run_for_each(request, workers, progress)
    print_batch(batch, quiet=quiet)
    return batch.status


def _schedule(arguments: argparse.Namespace) -> int:
    from report.batch.channels import channels_of
    from report.batch.history import History
    from report.batch.jobs import load_schedule
    from report.batch.recipients import Recipients
    from report.batch.scheduler import Scheduler
    from report.cli.batch_display import ProgressLines, log, print_notices

    if arguments.failed and (arguments.force or arguments.dry_run):
        raise ReportError(
            "it takes up the last run, and starts no new one", "Give it alone.", Location("--failed")
        )
    schedule = _only(load_schedule(as_spec(arguments.file)), arguments.job)
    # What would spoil every run is refused now, while someone is watching.
    if not arguments.dry_run:
        History(schedule.path).runs(limit=1)
    for job in schedule.jobs:
        if job.notify:
            channels_of(job.notify)
        if job.notify and job.notify.recipients:
            Recipients(job.notify.recipients)

    def say(news: str, is_bad: bool) -> None:
        if is_bad or not arguments.quiet:
            log(news, is_bad=is_bad)

    scheduler = Scheduler(say, ProgressLines(arguments.quiet))
    if arguments.dry_run:
        for job in schedule.jobs:
            print_notices(job.name, scheduler.rehearse(schedule, job))
        return 0
    if arguments.once or arguments.force or arguments.failed:
        return scheduler.once(schedule, force=arguments.force, only_failed=arguments.failed)
    try:
        scheduler.forever(schedule, lambda edited: _only(edited, arguments.job))
    except KeyboardInterrupt:
        say("stopped", False)
    return 0


def _only(schedule: Schedule, name: str | None) -> Schedule:
    jobs = tuple(job for job in schedule.jobs if name in (None, job.name))
    if name is not None and not jobs:
        remedy = suggest(name, [job.name for job in schedule.jobs], "jobs")
        raise ReportError(f"there is no job `{name}`", remedy, Location(str(schedule.path)))
    return replace(schedule, jobs=jobs)


def _history(arguments: argparse.Namespace) -> int:
    from report.batch.estimates import past_estimates_csv
    from report.batch.history import History
    from report.batch.jobs import load_schedule
    from report.cli.batch_display import print_run, print_runs

    history = History(arguments.file)
    if not history.path.exists():
        load_schedule(arguments.file)
        print(f"No job of {arguments.file} has run yet.")
    elif arguments.estimates:
        runs = reversed(history.runs(arguments.job, arguments.last or -1))
        sys.stdout.buffer.write(
            past_estimates_csv(history, [r for r in runs if arguments.number in (None, r.id)])
        )
    elif arguments.number is None:
        print_runs(history, history.runs(arguments.job, arguments.last or 20))
    elif run := history.run(arguments.number):
        print_run(history, run)
    else:
        remedy = "Leave out `--run` to list them."
        raise ReportError(f"there is no run {arguments.number}", remedy, Location("--run"))
    return 0


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) < 10**9:
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number from 1 up")
    return int(text)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not seconds > 0:
        raise argparse.ArgumentTypeError(f"`{text}` is not a number of seconds, such as 600")
    return seconds
