import re

import pytest

from report.errors import ReportError
from report.render.mathml import checked, to_mathml
from report.render.maths import typeset


@pytest.mark.parametrize(
    ("tex", "reason"),
    [
        (r"\frac{a", "is not closed"),
        (r"\frac{a}", "lacks an argument"),
        ("a}", "closes nothing"),
        ("x^", "missing"),
        (r"\betta", r"`\betta` is not a command"),
        ("a & b", "`&` stands outside"),
        (r"\begin{pmatrix} a", "is not ended"),
        ("{" * 30 + "}" * 30, "nested"),
    ],
)
def test_bad_tex_is_an_error_that_says_why(tex, reason):
    with pytest.raises(ReportError, match=re.escape(reason)):
        typeset(tex, display=True)


@pytest.mark.parametrize(
    "tex",
    [
        r"\input{a}",
        r"\text{\input{a}}",
        r"\text{\input a}",
        r"\immediate\write1{a}",
        r"\csname input\endcsname{a}",
        r"^^5cinput{a}",
        r"\def\alpha{a}",
        r"\begin{filecontents}{a}b\end{filecontents}",
        r"\begin {input}{a}",
        r"\href{a}{b}",
        r"x$ a $y",
        r"x\) a \(y",
    ],
)
def test_only_mathematics_reaches_latex(tex):
    with pytest.raises(ReportError):
        checked(tex)


@pytest.mark.parametrize(
    "tex",
    [
        r"\hat\beta \xrightarrow{p} \beta,\ \operatorname{E}(\varepsilon \mid X) = 0",
        r"\begin{align} a &= 1 \\ b &= \begin{cases} 1 & \text{if } x \\ 0 \end{cases} \end{align}",
        r"a = 1 \\ b = 2 \text{ if $\hat{y} > 0$}",
        r"\bm{y} \sim \mathcal{N}\bigl(\mathbf{X}\boldsymbol\beta, \sigma^2 I\bigr)",
        r"\min_{a, b} \sum_{i=1}^{n} \underbrace{(y_i - a)^2}_{\text{残差}} \left.x\right| \binom{n}{k}",
        r"\text{}消费 = α + β \cdot 收入",
    ],
)
def test_the_mathematics_of_a_course_is_drawn(tex):
    drawn = typeset(tex, display=True)
    assert all(piece.width > 0.5 and 0.5 < piece.height < 8 and "<" in piece.drawing for piece in drawn)


def test_a_per_cent_sign_does_not_swallow_the_rest():
    assert "".join(to_mathml("5% + x").itertext()) == "5%+x"


def test_chinese_takes_about_an_em_for_each_character():
    (drawn,) = typeset(r"\text{可支配收入}", display=False)
    assert "可支配收入</text>" in drawn.drawing
    assert drawn.width == pytest.approx(5, rel=0.1)


def test_a_long_formula_breaks_between_terms_but_not_inside_brackets():
    term = r"(\text{aaaaaaaaaa} + \text{bbbbbbbbbb})"
    assert len(typeset(f"y = -{term} + {term} - {term}", display=True)) == 4
