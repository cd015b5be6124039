"""CPU seconds for each estimator on a million rows, in a warm process."""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import report

ROWS, PERIODS = 1_000_000, 20
RIGHT = "x0 + x1 + x2 + x3 + x4"
MODELS = {
    "ols": f"y ~ {RIGHT}",
    "two fixed effects": f"y ~ {RIGHT} | unit + time",
    "instruments": "y ~ x0 + x1 + x2 + x3 | endogenous ~ x4 + z",
    "random_effects": f"y ~ {RIGHT}, estimator: random_effects",
    "logit": f"binary ~ {RIGHT}, estimator: logit",
    "probit": f"binary ~ {RIGHT}, estimator: probit",
    "poisson": f"count ~ {RIGHT}, estimator: poisson",
    "prais_winsten": f"serial ~ {RIGHT}, estimator: prais_winsten",
    "nls": "curve ~ a + b * exp(x0 / 3)^g, estimator: {nls: {start: {a: 0, b: 1, g: 1}}}",
}


def data() -> pl.DataFrame:
    rng = np.random.default_rng(0)
    *X, z, error = rng.normal(size=(7, ROWS))
    unit, period = np.divmod(np.arange(ROWS), PERIODS)
    index = 0.3 * sum(X)
    return pl.DataFrame({f"x{place}": x for place, x in enumerate(X)}).with_columns(
        unit=unit,
        time=period,
        z=z,
        endogenous=X[4] + z + error,
        y=index + error + rng.normal(size=ROWS // PERIODS)[unit],
        binary=index + error > 0,
        count=rng.poisson(np.exp(index)),
        serial=index + error + 0.5 * np.roll(error, 1),
        curve=1 + 2 * np.exp(X[0] / 2) + error,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        data().write_parquet(Path(folder, "data.parquet"))
        spec = Path(folder, "spec.yaml")
        for name, model in MODELS.items():
            dataset = "dataset: {path: data.parquet, unit: unit, time: time}"
            spec.write_text(f"{dataset}\nmodels:\n  m: {{formula: {model}, tests: []}}\noutputs: []\n")
            for _ in range(2):
                start = time.process_time()
                report.build(spec, out=Path(folder, "out"), formats=["json"], force=True)
            print(f"{name:20}{time.process_time() - start:5.1f}")


if __name__ == "__main__":
    main()
