"""Whatever is typed, the result is a value or our own error."""

import random
from contextlib import suppress
from datetime import date

import polars as pl
import pytest

from report import Dataset, DatasetSpec, ReportError
from report.language.functions import SIGNATURES
from report.modeling.drawing import draw_sample
from report.modeling.linear import least_squares
from report.modeling.plan import SampleNeeds
from report.modeling.planning import plan_model
from report.modeling.shared import SharedWork
from report.spec.model import ModelSpec, Written

ATOMS = [
    "x",
    "z",
    "g",
    "b",
    "d",
    "t",
    "0",
    "1",
    "2.5",
    "1e999",
    "'a'",
    "'2020Q1'",
    "NA",
    "TRUE",
    "$k",
    "$l",
    ".",
]
OPERATORS = ["+", "-", "*", "/", "^", ":", "%%", "%in%", "==", "<", "&", "|", "=", "~"]
NOISE = [*"()[],`'\"$!\\{}#@\n\0，收", "by =", "c(", "n()"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    rows = range(12)
    columns = {
        "y": [float(i * i % 7) for i in rows],
        "x": [None, *(i * 1.5 - 3 for i in range(11))],
        "z": [i % 5 for i in rows],
        "g": list("abc" * 4),
        "b": [i % 2 == 0 for i in rows],
        "d": [date(2020, 1 + i, 1) for i in rows],
        "t": list(rows),
    }
    pl.DataFrame(columns).write_parquet(folder / "data.parquet")
    return Dataset.load(DatasetSpec(path="data.parquet", time="t", folder=folder), {"k": 2, "l": (1, 2)})


def expression(rng, depth=3):
    choice = rng.random()
    if depth == 0 or choice < 0.25:
        return rng.choice(ATOMS)
    if choice < 0.55:
        return f"{expression(rng, depth - 1)} {rng.choice(OPERATORS)} {expression(rng, depth - 1)}"
    if choice < 0.65:
        return f"{rng.choice(['-', '!', ''])}({expression(rng, depth - 1)})"
    name = rng.choice(list(SIGNATURES))
    given = [p for p in SIGNATURES[name] if not p.endswith("?") or rng.random() < 0.4]
    return f"{name}({', '.join(('by = ' if p == 'by?' else '') + expression(rng, depth - 1) for p in given)})"


def mistyped(rng, text):
    place = rng.randrange(len(text) + 1)
    return text[:place] + rng.choice(NOISE) + text[place + rng.randrange(2) :] if rng.random() < 0.2 else text


def test_any_expression_gives_a_column_or_our_error(data):
    rng, made = random.Random(1), 0
    for _ in range(2500):
        with suppress(ReportError):
            made += data.derive("new", mistyped(rng, expression(rng))).rows == data.rows
    assert made > 500


def test_any_formula_gives_a_fit_or_our_error(data):
    rng, fitted = random.Random(2), 0
    for _ in range(1200):
        formula = Written(mistyped(rng, f"y ~ {expression(rng)}"))
        with suppress(ReportError):
            fitted += (
                least_squares(
                    draw_sample(plan_model(ModelSpec("m", formula), data, SampleNeeds(), SharedWork()))
                ).df_residual
                > 0
            )
    assert fitted > 100
