"""By hand, y = 1, 3, 2, 5, 4 on x = 1 to 5 has slope 0.8, standard error √0.12 = 0.3464 and p = 0.104."""

import html
import re
from pathlib import Path

import pytest

import report

FIRST = [1, 3, 2, 5, 4]
SPEC = """
dataset: d.csv
params: {least: 0}
models: {m: {formula: y ~ x, tests: [hypothesis: x = 1]}}
expect: [m.coef.x > 0]
outputs: [changes]
"""


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def text_of(y, spec=SPEC, unused=0, **options):
        Path("d.csv").write_text(
            "x,y,z\n" + "".join(f"{x},{value},{unused}\n" for x, value in enumerate(y, 1))
        )
        Path("s.yaml").write_text(spec)
        report.build("s.yaml", formats=["html"], **options)
        return html.unescape(re.sub(r"<[^>]*>", "", Path("out/s/s.html").read_text(encoding="utf-8")))

    assert "no earlier build" in text_of(FIRST)
    return text_of


def test_a_change_to_an_unused_column_moves_nothing(build):
    assert "No estimate or verdict has moved" in build(FIRST, unused=1)


def test_a_revision_tells_the_shift_the_sign_the_verdict_and_the_expectation(build):
    text = build([-y for y in FIRST])
    assert "the values of y differ" in text
    assert "x changed sign, from 0.8000 to −0.8000" in text
    assert "to −0.8000: it fell by 4.6 standard errors" in text  # 1.6 / 0.3464
    assert text.count("estimate for x") == 1
    assert "−4.62" in text
    assert "now rejects at the 5% level" in text  # t = −1.8 / 0.3464 on 3 degrees of freedom
    assert "m.coef.x > 0 no longer holds" in text


def test_a_flip_counts_only_if_the_estimate_moved(build):
    text = build([*FIRST, 6, 7])  # p falls from 0.104 to 0.003, and the slope moves by 0.4 standard errors.
    assert "gained 2 rows, from 5 to 7" in text
    assert "significant" not in text
    assert re.search(
        r"x is no longer significant at the 5% level \(p-value 1\.000, was 0\.003\)", build([1, 2] * 3 + [1])
    )


def test_readers_see_labels(build):
    text = build([-y for y in FIRST], SPEC.replace("d.csv", "{path: d.csv, labels: {x: Income}}"))
    assert "The estimate for Income changed sign" in text
    assert "(Intercept)" not in text


def test_a_small_move_is_only_in_the_table(build):
    text = build([1, 3, 2, 5, 4.1])
    assert "No estimate of interest moved by as much as one standard error" in text
    assert "0.8200" in text


def test_an_edit_to_the_spec_is_not_blamed_on_the_data(build):
    text = build(FIRST, SPEC.replace("y ~ x", "y ~ x + I(x^2)"), params={"least": 1})
    for said in (
        "The spec was edited",
        "least went from 0 to 1",
        "may not be comparable",
    ):
        assert said in text
    assert "revised" not in text


@pytest.mark.parametrize(
    ("language", "said"), [("zh-Hans", "下降了 4.6 个标准误"), ("zh-Hant", "下降了 4.6 個標準誤")]
)
def test_it_speaks_chinese(build, language, said):
    assert said in build([-y for y in FIRST], f"{SPEC}language: {language}\n")


def test_only_the_focus_is_told(build):
    text = build([3 * y + 10 for y in FIRST])
    assert "for x rose by 4.6" in text  # 1.6 / 0.3464
    assert "Intercept" not in text
