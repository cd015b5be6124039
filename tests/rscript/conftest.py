import os
import subprocess
from dataclasses import dataclass

import pytest

import report

#: One R process runs many scripts, each among objects of its own.
RUNNER = """
for (script in commandArgs(TRUE)) {
  said <- capture.output(fault <- try(suppressWarnings(source(script, new.env())), silent = TRUE))
  writeLines(c(said, if (inherits(fault, "try-error")) paste("STOPPED", fault)), paste0(script, ".said"))
}
"""
#: R's threads would only wait for those of the other tests.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}


@dataclass(frozen=True)
class Verdict:
    said: str

    @property
    def stopped(self):
        return "STOPPED" in self.said

    @property
    def agreed(self):
        """The models whose errors R checked too."""
        ending = " (n, estimates and standard errors)"
        return [line[8 : -len(ending)] for line in self.said.splitlines() if line.endswith(ending)]

    @property
    def unchecked(self):
        return self.said.partition("NOT CHECKED:")[2]


@pytest.fixture(scope="session")
def rscript(program):
    def run(*arguments, **environment):
        command = [program("Rscript"), *map(str, arguments)]
        return subprocess.run(
            command, env=os.environ | ONE_THREAD | environment, capture_output=True, encoding="utf-8"
        )

    program("Rscript")
    return run


@pytest.fixture(scope="session")
def run_in_r(rscript):
    def run(*scripts):
        done = rscript("-e", RUNNER, *scripts, LC_ALL="C.UTF-8")
        assert done.returncode == 0, done.stderr
        return [Verdict(each.with_suffix(".R.said").read_text("utf-8")) for each in scripts]

    return run


@pytest.fixture
def script(write_spec, tmp_path):
    """Build a spec in the format `r`, and give the script's path."""

    def build(text, data=None, **options):
        spec = write_spec(text, data)
        report.build(spec, out=tmp_path / spec.stem, formats=["r"], **options)
        return tmp_path / spec.stem / f"{spec.stem}.R"

    return build
