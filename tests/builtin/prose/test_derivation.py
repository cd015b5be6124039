"""Each figure is from R 4: lm, vcov, confint, var, cor and qchisq on the same file."""

import pytest

import report
from report.render.mathml import checked

KEYNES = "consumption ~ income"


def verdicts(text):
    return {line.split(" | ")[0]: line.split(" | ")[-1] for line in text.splitlines() if " | " in line}


@pytest.mark.parametrize(
    "step",
    [
        r"S_{xx} = \sum (x_i - \bar{x})^2 = 67,192.444",
        r"\frac{65,799.338}{67,192.444} = 0.979267",
        r"793.43 - 0.979267 \times 879.24 = -67.5807",
        r"b = r\,\frac{s_y}{s_x} = 0.995859 \times \frac{84.9654}{86.4050} = 0.979267",
        r"\sqrt{\frac{67.1257}{67,192.444}} = 0.0316071",
        r"\right)} = 27.9107",
        "= -0.878367",
        r"[0.906381,\ 1.05215]",
        r"[30.6256,\ 246.363]",
        "64,435.12 + 537.01 = 64,972.12",
    ],
)
def test_each_formula_has_the_datas_numbers(said, step):
    assert step in said("derivation", KEYNES)


def test_every_identity_holds_with_an_intercept(said):
    assert list(verdicts(said("derivation: {parts: [properties]}", KEYNES)).values()) == ["Yes"] * 6


def test_the_identities_that_fail_through_the_origin_are_marked(said):
    text = said("derivation: {parts: [properties]}", "consumption ~ 0 + income")
    assert [name for name, verdict in verdicts(text).items() if verdict == "**No**"] == [
        "The residuals sum to zero",
        "The fit passes through the means",
        "Total = explained + residual",
        "The centred $R^2$ is a squared correlation",
    ]
    assert all(figure in text for figure in ("−5.82330", "= 0.999854", "= 0.985678"))


def test_identities_are_computed_so_a_full_set_of_dummies_keeps_them(said):
    text = said("derivation: {parts: [properties]}", "wage ~ 0 + gender + age", "wages.csv")
    assert set(verdicts(text).values()) == {"Yes"}


@pytest.mark.usefixtures("tiny_blocks")
def test_several_regressors_get_the_matrix_form_in_any_block_size(said):
    text = said("derivation", "wage ~ education + age", "wages.csv")
    assert r"\begin{bmatrix} -5.53423 \\ 0.821107 \\ 0.105028 \end{bmatrix}" in text
    assert all(figure in text for figure in ("253,613", "= 1.27936", "= 0.0770457", "= 0.0171835"))


def test_a_constant_alone_gives_the_mean(said):
    assert r"a = \bar{y} = 793.43" in said("derivation", "consumption ~ 1")


@pytest.mark.parametrize("right", ["age", "0 + age", "1", "age + gender", "age + occupation"])
def test_every_form_is_valid_tex(output, right):
    step = "derivation: {parts: [sums, estimates, minimum, matrix, properties, precision]}"
    formulas = [e.tex for e in output(step, f"wage ~ {right}", "wages.csv") if isinstance(e, report.Formula)]
    assert len([checked(tex) for tex in formulas]) > 8


def test_robust_errors_are_told_apart_from_the_derived_ones(said):
    assert "These are the classical formulas" in said("derivation", f"{{formula: {KEYNES}, se: hc3}}")


def test_weights_are_declined(output):
    with pytest.raises(report.ReportError, match="no weights"):
        output("derivation", f"{{formula: {KEYNES}, weights: income}}")
