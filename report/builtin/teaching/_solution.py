"""From the data's sums to the least-squares coefficients."""

import math
from collections.abc import Iterator

import numpy as np

import report
from report.builtin.teaching._worked import Worked, Y, fraction, matrix, number, operand, steps, tex
from report.kits.stats import Array
from report.kits.tables import Cell, Element, Row
from report.kits.text import Markdown

_WORKSHEET_ROWS = 20
_LARGEST_MATRIX = 4
_X, _Y, _B, _E = (rf"\mathbf{{{letter}}}" for letter in "Xybe")


def sums(work: Worked) -> Iterator[Element]:
    x, n, means, central = work.x, work.n, work.means, work.central
    yield work.say(
        f"sums.{work.form}", x=work.model.terms[x].label, y=work.model.sample.outcome.label, n=tex(n)
    )
    if work.form == "origin":
        yield report.Formula(
            rf"\sum x_i^2 = {tex(work.raw[x, x])}, \qquad \sum x_i y_i = {tex(work.raw[x, Y])}"
        )
    if work.form == "simple":
        yield steps(r"\bar{x}", r"\frac{\sum x_i}{n}", fraction(n * means[x], n), tex(means[x]))
    if work.form in ("simple", "mean"):
        yield steps(r"\bar{y}", r"\frac{\sum y_i}{n}", fraction(n * means[Y], n), tex(means[Y]))
    if work.form == "simple":
        yield steps("S_{xx}", r"\sum (x_i - \bar{x})^2", tex(central[x, x]))
        yield steps("S_{xy}", r"\sum (x_i - \bar{x})(y_i - \bar{y})", tex(central[x, Y]))
    if work.form in ("simple", "mean"):
        yield steps("S_{yy}", r"\sum (y_i - \bar{y})^2", tex(central[Y, Y]))
    if work.form == "simple" and n <= _WORKSHEET_ROWS:
        yield _worksheet(work)


def _worksheet(work: Worked) -> report.Table:
    x, y = work.model.whole("X")[:, work.x], work.model.whole("y")
    dx, dy = x - work.means[work.x], y - work.means[Y]
    columns = np.column_stack([x, y, dx, dy, dx**2, dx * dy, dy**2])
    largest = np.abs(columns).max(axis=0)
    decimals = [max(_decimals(value) for value in column) for column in (x, y)]
    decimals += [max(2, 3 - math.floor(math.log10(size or 1))) for size in largest[2:]]

    def cells(name: str, values: Array) -> list[Cell]:
        cleaned = np.where(np.abs(values) < 1e-10 * largest, 0, values).tolist()
        return [
            name,
            *(report.Number(v, decimals=places) for v, places in zip(cleaned, decimals, strict=True)),
        ]

    across, up = r"x_i - \bar{x}", r"y_i - \bar{y}"
    heads = ("x_i", "y_i", across, up, f"({across})^2", f"({across})({up})", f"({up})^2")
    rows = map(cells, work.model.sample.row_names(range(work.n)), columns)
    return report.Table(
        [work.words("derivation.sums.row"), *(Markdown(f"${head}$") for head in heads)],
        [*rows, Row(cells(work.words("derivation.sums.total"), columns.sum(axis=0)), rule_above=True)],
        work.words("derivation.sums.title"),
    )


def _decimals(value: float) -> int:
    decimals = number(value).decimals
    return 4 if decimals is None else decimals


def estimates(work: Worked) -> Iterator[Element]:
    yield work.say(f"estimates.{work.form}")
    if work.form == "simple":
        yield from _line(work)
    elif work.form == "origin":
        yield steps("Q(b)", r"\sum (y_i - b x_i)^2")
        yield work.say("estimates.derivative")
        yield steps(r"\frac{dQ}{db}", r"-2 \sum x_i (y_i - b x_i)", "0")
        ratio = fraction(work.raw[0, Y], work.raw[0, 0])
        yield steps("b", r"\frac{\sum x_i y_i}{\sum x_i^2}", ratio, tex(work.model.coef[0]))
    elif work.form == "mean":
        yield steps("Q(a)", r"\sum (y_i - a)^2")
        yield work.say("estimates.derivative")
        yield steps(r"\frac{dQ}{da}", r"-2 \sum (y_i - a)", "0")
        yield steps("a", r"\bar{y}", tex(work.model.coef[0]))
        yield work.say("estimates.nothing_explained")
    else:
        yield steps(f"Q({_B})", f"({_Y} - {_X}{_B})'({_Y} - {_X}{_B})", f"{_E}'{_E}")
        yield work.say("estimates.gradient")
        yield steps(rf"\frac{{\partial Q}}{{\partial {_B}}}", f"-2{_X}'({_Y} - {_X}{_B})", r"\mathbf{0}")


def _line(work: Worked) -> Iterator[Element]:
    (a, b), x_mean, y_mean = work.model.coef, work.means[work.x], work.means[Y]
    sxx, sxy, syy = work.central[work.x, work.x], work.central[work.x, Y], work.central[Y, Y]
    yield steps("Q(a, b)", r"\sum e_i^2", r"\sum (y_i - a - b x_i)^2")
    yield work.say("estimates.derivatives")
    yield steps(r"\frac{\partial Q}{\partial a}", r"-2 \sum (y_i - a - b x_i)", "0")
    yield steps(r"\frac{\partial Q}{\partial b}", r"-2 \sum x_i (y_i - a - b x_i)", "0")
    yield work.say("estimates.moments")
    yield steps("b", r"\frac{S_{xy}}{S_{xx}}", fraction(sxy, sxx), tex(b))
    yield steps("a", r"\bar{y} - b\bar{x}", rf"{tex(y_mean)} - {operand(b)} \times {operand(x_mean)}", tex(a))
    yield work.say("estimates.correlation")
    r, s_x, s_y = sxy / math.sqrt(sxx * syy), math.sqrt(sxx / (work.n - 1)), math.sqrt(syy / (work.n - 1))
    filled = rf"\frac{{{tex(sxy)}}}{{\sqrt{{{tex(sxx)} \times {tex(syy)}}}}}"
    yield steps("r", r"\frac{S_{xy}}{\sqrt{S_{xx} S_{yy}}}", filled, tex(r))
    yield steps("b", r"r\,\frac{s_y}{s_x}", rf"{tex(r)} \times {fraction(s_y, s_x)}", tex(r * s_y / s_x))


def minimum(work: Worked) -> Iterator[Element]:
    if work.form == "simple":
        sxx = work.central[work.x, work.x]
        symbols = r"\begin{bmatrix} n & \sum x_i \\ \sum x_i & \sum x_i^2 \end{bmatrix}"
        yield work.say("minimum.simple")
        yield steps(r"\mathbf{H}", f"2 {symbols}", f"2 {matrix(work.raw[:2, :2])}")
        filled = rf"4 \times {tex(work.n)} \times {tex(sxx)}"
        yield steps(r"\det \mathbf{H}", "4 n S_{xx}", filled, f"{tex(4 * work.n * sxx)} > 0")
        yield work.say("minimum.simple_end")
    elif work.form == "general":
        gap = rf"(\mathbf{{c}} - {_B})"
        yield work.say("minimum.general")
        yield steps(r"Q(\mathbf{c})", f"{_E}'{_E} + {gap}'{_X}'{_X}{gap}")
        yield work.say("minimum.general_end")
    else:
        letter, curvature = ("a", "2n") if work.form == "mean" else ("b", r"2 \sum x_i^2")
        yield work.say("minimum.single")
        yield steps(rf"\frac{{d^2 Q}}{{d{letter}^2}}", curvature, f"{tex(2 * work.raw[0, 0])} > 0")


def in_matrices(work: Worked) -> Iterator[Element]:
    k, solution = work.k, f"({_X}'{_X})^{{-1}}{_X}'{_Y}"
    if k > _LARGEST_MATRIX:
        yield work.say("matrix.large", count=k)
        yield steps(_B, solution)
    else:
        yield work.say("matrix.lead", terms=[term.label for term in work.model.terms])
        yield steps(f"{_X}'{_X}", matrix(work.raw[:k, :k]))
        yield steps(f"{_X}'{_Y}", matrix(work.raw[:k, Y]))
        yield work.say("matrix.solve")
        yield steps(f"({_X}'{_X})^{{-1}}", matrix(work.inverse))
        yield steps(_B, solution, matrix(work.model.coef))
    yield work.say("matrix.accuracy")
