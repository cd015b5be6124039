"""Time the steps that methods.py leaves, every format and some hard cases, at a size and at ten times that.

    python tests/benchmarks/wide.py [NAME ...] [--all] [--scale 0.1] [--keep FOLDER]

A NAME is a case or a kind of case, as the tables print them. "Python" is `report.build` in a warm process,
and "command" is a whole `report build`. A step's time includes reading the data and fitting its model.
Growth is in CPU time: 10 is linear, and less means that fixed costs weigh.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from contextlib import chdir
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from measure import REPORT, compile_package, run

import report

HERE = Path(__file__).resolve().parent
#: These kinds get a row for each case, with its peak memory and its time through the command.
IN_FULL = ("hard", "input", "format")


@dataclass(frozen=True)
class Timing:
    """Of the larger size, but for `small`."""

    name: str
    size: str
    small: float
    seconds: float
    cpu: float
    growth: float
    megabytes: float | None
    command: float | None

    def row(self):
        command = "" if self.command is None else f"{self.command:.1f}"
        megabytes = "" if self.megabytes is None else f"{self.megabytes:,.0f}"
        return (
            f"| {self.name} | {self.size} | {self.small:.2f} | {self.seconds:.2f} | {self.cpu:.2f} "
            f"| {self.growth:.1f} | {megabytes} | {command} |"
        )


def build_warm(form, small, large):
    """The seconds and CPU seconds of each size, after one build that pays for the imports."""

    def timed(spec):
        with tempfile.TemporaryDirectory() as os.environ["REPORT_CACHE"]:
            start, used = time.perf_counter(), sum(os.times()[:4])
            report.build(spec, out="out", formats=[form], force=True)
            return time.perf_counter() - start, max(sum(os.times()[:4]) - used, 0.01)

    timed(small)
    return [*timed(small), *timed(large)]


def measure(case, scale, folder):
    size = max(round(case.size * scale), 10)
    specs = [folder / f"{case.name}-{each}.yaml" for each in (size // 10, size)]
    for path, each in zip(specs, (size // 10, size), strict=True):
        path.write_text(json.dumps(case.spec(each), indent=1), encoding="utf-8")
    if case.kind in IN_FULL:
        # A process of its own, so that the peak memory is this case's.
        code = "import sys; sys.path += sys.argv[1:2]; import wide; print(wide.build_warm(*sys.argv[2:]))"
        warm = run([sys.executable, "-c", code, HERE, case.format, *specs], folder, sample_memory=True)
        times, megabytes = json.loads(warm.output.splitlines()[-1]), warm.megabytes
        command = [REPORT, "build", specs[1], "--out", "out", "--format", case.format, "--force"]
        whole = run(command, folder).seconds
    else:
        times, megabytes, whole = build_warm(case.format, *specs), None, None
    small, small_cpu, seconds, cpu = times
    return Timing(case.name, f"{size:,} {case.unit}", small, seconds, cpu, cpu / small_cpu, megabytes, whole)


def measure_each(cases, scale, folder):
    for case in cases:
        try:
            yield measure(case, scale, folder)
        except (SystemExit, report.ReportError) as error:  # One failure must not cost the other rows.
            print(f"{case.name} FAILED: {str(error)[-400:]}", flush=True)


def show(kind, timings, in_full):
    print(f"\n| {kind} | size | a tenth, s | Python, s | CPU, s | growth | peak MB | command, s |")
    print("|---|---|" + "--:|" * 6, flush=True)
    if not in_full and (every := list(timings)):
        timings = dict.fromkeys(
            [max(every, key=lambda each: each.seconds), max(every, key=lambda each: each.growth)]
        )
    for timing in timings:
        print(timing.row(), flush=True)


def main():
    from wide_cases import CASES

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--all", action="store_true", help="every step, not the slowest and worst-growing")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the data and specs, for profiling")
    options = parser.parse_args()
    names = set(options.names)
    if unknown := names - {name for case in CASES for name in (case.kind, case.name)}:
        parser.error(f"there is no case {', '.join(unknown)}")
    chosen = [case for case in CASES if not names or names & {case.kind, case.name}]
    compile_package()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        with chdir(folder):
            for kind, cases in groupby(chosen, key=lambda case: case.kind):
                timings = measure_each(cases, options.scale, folder)
                show(kind, timings, options.all or kind in IN_FULL or bool(names and kind not in names))


if __name__ == "__main__":
    main()
