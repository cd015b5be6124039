"""Past a stated limit a spec is refused, and no text at all gives an exception that is not ours."""

import random

import pytest

from report import ReportError
from report.spec.load import load_spec
from report.spec.reading import MAX_BYTES, MAX_DEPTH, MAX_PROBLEMS, parse_yaml

SEED_SPEC = """\
title: "消费: a study"
author: [A, B]
confidence: 0.9
formats: [html, json]
params: {first: 1970, regions: [a, b]}
for_each: region
dataset:
  path: data/a.csv
  labels: {income: Income}
  types: {code: text}
  missing: [-99]
  encoding: gbk
  header_row: 2
transforms:
  - filter: year >= $first & name == 'x'
  - derive:
      z: lag(x, 2)
models:
  a: &a
    formula: y ~ x
    se: {cluster: [firm, year]}
    tests: [white, {ljung_box: {lags: 4}}]
    estimates: {k: 1 / (1 - x)}
    predict: [{x: 1.5}]
  b: {<<: *a, weights: w}
expect: [a.coef.x > 0]
outputs:
  - text: |
      {{ a.stats.n }} rows
"""
PIECES = [
    *"\n\t :,-[]{}#&*!|>'\"%@`?~\\\r：，【“\u3000\x00\x85\u2028\ufeff😀",
    *["\n  ", "\n- ", ": ", " #", "<<: ", "*a", "&a ", "!!int ", "---\n", "...\n", "? ", "null", "true"],
    *[
        ".nan",
        "-.inf",
        "1e999",
        "9" * 400,
        "0x",
        "[]",
        "{}",
        '""',
        '"\\0"',
        '"\\ud800"',
        "%YAML 1.3\n",
        "!%ff ",
    ],
]


def write(tmp_path, text):
    path = tmp_path / "spec.yaml"
    path.write_bytes(text.encode())
    return path


def mutated(generator):
    text = SEED_SPEC
    for _ in range(generator.randint(1, 3)):
        lines = text.split("\n")
        row, at = generator.randrange(len(lines)), generator.randrange(len(text))
        match generator.randrange(4):
            case 0:
                text = text[:at] + generator.choice(PIECES) + text[at + generator.randrange(4) :]
            case 1:
                lines.insert(generator.randrange(len(lines)), lines.pop(row))
                text = "\n".join(lines)
            case 2:
                lines[row] = f"{lines[row].partition(':')[0]}: {generator.choice(PIECES)}"
                text = "\n".join(lines)
            case 3:
                lines[row] = " " * generator.randrange(7) + lines[row].lstrip()
                text = "\n".join(lines)
    return text


@pytest.mark.parametrize("seed", range(3))
def test_a_mutated_spec_gives_a_spec_or_a_located_error(tmp_path, seed):
    generator, loaded = random.Random(seed), 0
    for _ in range(400):
        text = mutated(generator)
        try:
            load_spec(write(tmp_path, text))
        except ReportError as error:
            assert error.location and error.remedy and str(error).encode(), text
        else:
            loaded += 1
    assert 20 < loaded < 380


def test_random_bytes_give_our_own_error(tmp_path):
    generator, path = random.Random(0), tmp_path / "spec.yaml"
    for _ in range(300):
        path.write_bytes(
            generator.choice([b"", b"\xff\xfe", b"a: "]) + generator.randbytes(generator.randrange(40))
        )
        with pytest.raises(ReportError):
            load_spec(path)


def bomb(leaf):
    levels = [f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]" for i in range(1, 12)]
    return "\n".join([f"a0: &a0 {leaf}", *levels])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("#" * (MAX_BYTES + 1), "limit of 1,000,000 bytes"),
        ("a: " + "[" * 100_000, "limit of 30 levels"),
        ("- " * 100_000, "limit of 30 levels"),
        (
            "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(2000)),
            "limit of 30 levels",
        ),
        (bomb("x"), "aliases written out"),
        (bomb("x" * 500_000), "aliases written out"),
    ],
    ids=["size", "brackets", "dashes", "depth by aliases", "many aliases", "aliases of long text"],
)
def test_past_a_limit_the_spec_is_refused(tmp_path, text, said):
    with pytest.raises(ReportError, match=said):
        load_spec(write(tmp_path, text))


def test_nesting_up_to_the_limit_is_read():
    assert str(parse_yaml("[" * MAX_DEPTH + "1" + "]" * MAX_DEPTH, "text").plain()).count("[") == MAX_DEPTH


def test_a_thousand_models_are_within_the_limits(tmp_path):
    models = "".join(f"  m{i}: {{<<: *m, label: M{i}}}\n" for i in range(999))
    text = "dataset: a\nmodels:\n  m: &m {formula: y ~ x, se: hc1, tests: [white, reset]}\n" + models
    assert len(load_spec(write(tmp_path, text)).models) == 1000


def test_only_the_first_faults_of_very_many_are_told(tmp_path):
    with pytest.raises(ReportError) as caught:
        load_spec(write(tmp_path, "".join(f"key{i}: 1\n" for i in range(500))))
    assert len(caught.value.errors) == MAX_PROBLEMS
