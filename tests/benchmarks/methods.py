"""Time each estimator, test and resampling method beside its peers at two sizes, and compare their answers.

    python tests/benchmarks/methods.py [NAME ...] [--cpu] [--scale 0.1] [--keep FOLDER]

A NAME is a case of methods.yaml, or `estimator`, `resampling` or `test`. Both sides read a CSV and compute.
"Command" is a whole process, and "Python" is the same work again in a process that has done it once.
A time is of one run, and a ratio is to the fastest peer. Rscript must be on the PATH.
The status is 1 if any answers disagree.
"""

import argparse
import json
import math
import os
import re
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import simulated
import yaml
from measure import REPORT, compile_package, run

import report

HERE = Path(__file__).resolve().parent
CASES = yaml.safe_load((HERE / "methods.yaml").read_text(encoding="utf-8"))
KINDS = ("estimator", "resampling", "test")
INDEXES = {"rows": {}, "panel": {"unit": "unit", "time": "period"}, "series": {"time": "row"}}


@dataclass(frozen=True)
class Answer:
    name: str
    value: float
    command: float
    warm: float


@cache
def data_of(is_series, rows):
    return (simulated.time_series if is_series else simulated.outcomes)(rows)


def write_case(name, case, rows, folder):
    """The file has only the columns that the case names, so that reading does not hide the method."""
    kind = case.get("data", "rows")
    index, data = INDEXES[kind], data_of(kind == "series", rows)
    named = set(re.findall(r"\w+", json.dumps([case, list(index.values())])))
    path = folder / f"{name}-{rows}.csv"
    data.select(each for each in data.columns if each in named).write_csv(path, float_precision=6)
    models = {"other": case["other"]} if "other" in case else {}
    models = {key: {"tests": [], **model} for key, model in (models | {"m": case["model"]}).items()}
    spec = {"dataset": {"path": path.name, **index}, "models": models, "outputs": []}
    path.with_suffix(".yaml").write_text(json.dumps(spec, indent=1), encoding="utf-8")
    return path


def ours(case, spec, clock):
    whole = run([REPORT, "build", spec, "--out", "out", "--format", "json", "--force"], spec.parent)
    timer = time.process_time if clock == "cpu" else time.perf_counter
    for _ in range(2):  # The first pays for imports, unless it is too long for them to matter.
        with tempfile.TemporaryDirectory() as os.environ["REPORT_CACHE"]:
            start = timer()
            model = report.build(spec, out=spec.parent / "out", formats="json", force=True).models["m"]
            if (warm := timer() - start) > 2:
                break
    if "tests" in case["model"] and "term" not in case:
        value = model.tests[0].statistic
    elif "stat" in case:
        value = model.stats[case["stat"]]
    else:
        rows = (*model.coefficients, *model.auxiliary)
        row = next(row for row in rows if re.search(case.get("term", "x0"), row.term))
        value = getattr(row, case.get("field", "estimate"))
    return Answer("", value, getattr(whole, clock), warm)


def peer(name, code, path, clock):
    """The script stops the clock once it has its first answer, so the peer is not charged for its exit."""
    script = ["Rscript", HERE / "peer.R"] if name.startswith("R ") else [sys.executable, HERE / "peer.py"]
    start = time.time()
    found = json.loads(run([*script, path, code], path.parent).output.splitlines()[-1])
    whole = found["cpu"] if clock == "cpu" else found["finished"] - start
    return Answer(name, found["value"], whole, found[f"warm_{clock}"])


def compare(name, case, rows, folder, clock):
    """A row of the table, and whether every peer agrees."""
    path = write_case(name, case, rows, folder)
    own = ours(case, path.with_suffix(".yaml"), clock)
    peers = [peer(label, code, path, clock) for label, code in case["peers"].items()]
    cells = [name, f"{rows:,}"]
    for way in ("command", "warm"):
        best = min(peers, key=lambda each: getattr(each, way))
        mine, theirs = getattr(own, way), max(getattr(best, way), 0.001)
        cells += [best.name, f"{mine:.2f} / {theirs:.2f}", f"**{mine / theirs:.2f}**"]
    tolerance = float(case.get("tolerance", 1e-4))
    others = [each for each in peers if not math.isclose(own.value, each.value, rel_tol=tolerance)]
    cells.append(", ".join(f"NO: {own.value:.6g}, {each.name} {each.value:.6g}" for each in others) or "yes")
    return f"| {' | '.join(cells)} |", not others


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--cpu", action="store_true", help="CPU seconds, for a machine that is busy")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--only", choices=("small", "large"), help="one of the two sizes")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the data and specs, for profiling")
    options = parser.parse_args()
    names, clock, failed = set(options.names), "cpu" if options.cpu else "seconds", False
    if unknown := names - {name for kind in KINDS for name in (kind, *CASES[kind])}:
        parser.error(f"there is no case {', '.join(unknown)}")
    compile_package()
    print("| method | rows | fastest peer | command, s | ratio | fastest peer | Python, s | ratio | agree |")
    print("|---|--:|---|--:|--:|---|--:|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        for kind in KINDS:
            for name, case in CASES[kind].items():
                sizes = case["sizes"][{"small": slice(1), "large": slice(1, 2)}.get(options.only, slice(2))]
                for size in sizes if not names or names & {kind, name} else ():
                    rows = simulated.PERIODS * max(round(size * options.scale / simulated.PERIODS), 10)
                    try:
                        row, agrees = compare(name, case, rows, folder, clock)
                    except SystemExit as error:  # One missing package must not cost the other rows.
                        print(str(error)[-600:], file=sys.stderr)
                        row, agrees = f"| {name} | {rows:,} | | | | | | | NO: it failed |", False
                    print(row, flush=True)
                    failed |= not agrees
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
