"""Run report and its peers in turn, check that their estimates agree, and print the ratios.

    python tests/benchmarks/peers.py PEERS_FOLDER [small] [rebuild] [batch] [large] [panel] [huge]

PEERS_FOLDER holds the peers' scripts and our specs for the same work. It is copied to a temporary folder.
Rscript must be on the PATH. Every timed build starts with an empty cache.
"""

import argparse
import json
import math
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from measure import REPORT, Measured, compile_package, in_turn, run

HUGE_SPEC = """
dataset: huge
models:
  m:
    formula: y ~ x1 + x2 + x3 + x4 + x5 + x6 + x7 + x8 + x9 + x10
    se: hc1
"""


def build(spec, formats="html"):
    return [REPORT, "build", spec, "--out", "out", "--format", formats, "--force"]


def knit(name):
    return ["Rscript", "-e", f"rmarkdown::render('{name}.Rmd', quiet = TRUE)"]


def coefficient(folder, model=None, term=None):
    """By default, of the first model and its first term."""
    models = json.loads((folder / "results.json").read_text(encoding="utf-8"))["models"]
    rows = models[model or next(iter(models))]["coefficients"]
    return next(row for row in rows if term in (None, row["term"]))


def show(work, peer_name, ours, peer, target):
    memory = (
        f"{ours.megabytes:.0f} / {peer.megabytes:.0f} MB = {ours.megabytes / peer.megabytes:.2f}"
        if ours.megabytes
        else ""
    )
    ratio = f"{ours.seconds:.2f} / {peer.seconds:.2f} s = **{ours.seconds / peer.seconds:.2f}**"
    cpu = f"{ours.cpu:.2f} / {peer.cpu:.2f} s = {ours.cpu / peer.cpu:.2f}" if ours.cpu else ""
    print(f"| {work} | {peer_name} | {ratio} | {target} | {memory} | {cpu} |", flush=True)


def agree(condition, what):
    if not condition:
        raise SystemExit(f"the estimates disagree: {what}")


def agree_with_output(row, peer, what, tolerance=1e-6):
    """The peer printed an estimate and its error last."""
    theirs = [float(each) for each in peer.output.split()[-2:]]
    agree(np.allclose([row["estimate"], row["std_error"]], theirs, tolerance, 0), f"{what}: {row}, {theirs}")


def small(folder, repeats):
    script = [sys.executable, "statsmodels_report.py"]
    commands = [build("small.yaml"), knit("ggplot"), [*script, "html"], knit("base")]
    commands += [build("small.yaml", "html,pdf"), [*script, "pdf"]]
    html, ggplot, python, base, pdf, python_pdf = in_turn(commands, folder, repeats)
    slope = coefficient(folder / "out", "linear", "income")["estimate"]
    for page, digits in (("ggplot", 3), ("script", 4), ("base", 7)):
        agree(f"{slope:.{digits}f}" in (folder / f"{page}.html").read_text(encoding="utf-8"), page)
    show("small report, HTML", "R Markdown, ggplot2", html, ggplot, 0.3)
    show("small report, HTML", "statsmodels script", html, python, 0.5)
    show("small report, HTML", "R Markdown, base graphics", html, base, 1)
    show("small report, HTML and PDF", "statsmodels script", pdf, python_pdf, 0.5)


def rebuild(folder, repeats):
    command = build("small.yaml")[:-1]
    unchanged, usage, base = in_turn([command, [REPORT, "--help"], knit("base")], folder, repeats)
    show("nothing changed", "R Markdown, base graphics", replace(unchanged, megabytes=0), base, 0.1)
    show("`report --help`", "R Markdown, base graphics", replace(usage, megabytes=0), base, "")
    show("a model edited under `--watch`", "R Markdown, base graphics", watched(folder, repeats), base, 0.5)


def text_of(page):
    """A document is absent for an instant while a build replaces it."""
    try:
        return page.read_text("utf-8")
    except FileNotFoundError:
        return ""


def watched(folder, repeats):
    """From saving the spec to seeing its new title in the page. Each edit changes the charted model too."""
    text, spec, page = (
        (folder / "small.yaml").read_text("utf-8"),
        folder / "edited.yaml",
        folder / "out/edited.html",
    )
    spec.write_text(text, "utf-8")
    times = []
    with subprocess.Popen(
        [*build(spec.name)[:-1], "--watch", "--quiet"], cwd=folder, stderr=subprocess.DEVNULL
    ) as watcher:
        try:
            for edit in range(repeats + 1):
                time.sleep(1 if edit else 5)
                edited = text.replace(
                    "formula: consumption ~ income", f"formula: consumption ~ I(income - {edit})"
                )
                start = time.perf_counter()
                spec.write_text(edited.replace("Consumption function", f"Edition{edit}"), "utf-8")
                while f"Edition{edit}" not in text_of(page):
                    if time.perf_counter() - start > 30:
                        raise SystemExit("--watch did not rebuild")
                    time.sleep(0.005)
                times.append(time.perf_counter() - start)
        finally:
            watcher.terminate()
    return Measured(statistics.median(times[1:]), 0, "")


def batch(folder, repeats, reports=200):
    data, rng = pl.read_csv(folder / "consumption.csv"), np.random.default_rng(0)
    text, many = (folder / "small.yaml").read_text("utf-8"), folder / "many"
    many.mkdir(exist_ok=True)
    for number in range(reports):
        own = data.with_columns((pl.col("consumption") + rng.normal(0, 5, data.height)).round(1))
        own.write_csv(many / f"{number}.csv")
        (many / f"r{number}.yaml").write_text(text.replace("consumption.csv", f"{number}.csv"), "utf-8")
    ours = [REPORT, "batch", "many", "--out", "batch", "--format", "html", "--force"]
    measured = in_turn([ours, ["Rscript", "batch.R", "base.Rmd", reports]], folder, max(1, repeats // 3))
    slope = coefficient(folder / "batch" / f"r{reports - 1}", "linear", "income")["estimate"]
    agree(math.isclose(slope, np.polyfit(own["income"], own["consumption"], 1)[0]), "the last report")
    show(f"{reports} reports on {reports} datasets", "warm parallel base R", *measured, 0.33)


def large(folder, repeats):
    if not (folder / "large.csv").exists():
        run([sys.executable, "make_large.py"], folder)
    for name, work, target in (
        ("ols", "HC1", "0.5; memory 0.2"),
        ("fe", "two effects, clustered", "0.5; memory 0.25"),
    ):
        ours, peer = in_turn(
            [build(f"large_{name}.yaml"), ["Rscript", "large.R", name]], folder, max(1, repeats // 2)
        )
        agree_with_output(coefficient(folder / "out", "m", "x1"), peer, name)
        show(f"10M rows of CSV, {work}", "data.table and fixest", ours, peer, target)


def panel(folder, repeats):
    """These peers draw nothing, so the target is for our results alone. The time with HTML follows."""
    made = None
    for name, work, units, target in (
        ("models", "12 models, two effects, clustered, 2M rows", 200_000, 0.5),
        ("poisson", "Poisson, three effects, 2M rows", 200_000, 0.5),
        ("did", "staggered difference in differences, 2M rows", 200_000, 0.5),
        ("placebo", "1,000 placebo fits, 40,000 rows", 4000, 0.15),
    ):
        if made != (made := units):
            run([sys.executable, "make_panel.py", units], folder)
        script = [sys.executable, "panel_did.py"] if name == "did" else ["Rscript", "panel.R", name]
        commands = [build(f"panel_{name}.yaml", "json"), build(f"panel_{name}.yaml"), script]
        results, html, peer = in_turn(commands, folder, max(1, repeats // 2))
        agree_with_output(coefficient(folder / "out"), peer, name, 1e-5)
        peer_name = "diff-diff" if name == "did" else "data.table and fixest"
        show(work, peer_name, results, peer, target)
        show("the same with HTML", peer_name, html, peer, "")


def huge(folder, repeats):
    """No peer fits this in memory, so the check is against the coefficients that made the data."""
    (folder / "huge.yaml").write_text(HUGE_SPEC, "utf-8")
    shutil.rmtree(folder / "huge", ignore_errors=True)
    (folder / "huge").mkdir()
    rng = np.random.default_rng(0)
    for millions in range(1, 101):
        x = rng.normal(size=(1_000_000, 10))
        y = x @ np.arange(1, 11) / 10 + rng.normal(size=len(x)) * (1 + abs(x[:, 0]))
        frame = pl.DataFrame({"y": y, **{f"x{i + 1}": x[:, i] for i in range(10)}})
        frame.write_parquet(folder / "huge" / f"{millions:03}.parquet", compression="snappy")
        if millions in (10, 100):
            ours = run(build("huge.yaml"), folder, sample_memory=True)
            row = coefficient(folder / "out", "m", "x1")
            agree(abs(row["estimate"] - 0.1) < 4 * row["std_error"], "huge")
            work = f"{millions}M rows of Parquet, HC1, automatic report"
            print(
                f"| {work} | none | {ours.seconds:.1f} s | linear; 2 GB | {ours.megabytes:.0f} MB | |",
                flush=True,
            )


def main():
    cases = {case.__name__: case for case in (small, rebuild, batch, large, panel, huge)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peers", type=Path)
    parser.add_argument("cases", nargs="*", default=list(cases))
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--scratch", type=Path, help="keep the generated data in this folder")
    options = parser.parse_intermixed_args()
    compile_package()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.scratch or Path(temporary)).resolve()
        shutil.copytree(options.peers, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        folder.chmod(0o755)
        print("| work | peer | time, ours / peer's | target | peak memory | CPU |\n|---|---|---|---|---|---|")
        for name in options.cases:
            cases[name](folder, options.repeats)


if __name__ == "__main__":
    main()
