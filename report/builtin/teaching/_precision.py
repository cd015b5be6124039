"""From the residuals to standard errors, t ratios and intervals, by the classical formulas."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

import report
from report.builtin.teaching._worked import RESIDUAL, Worked, fraction, operand, steps, tex
from report.kits.stats import Array
from report.kits.tables import Element
from report.kits.text import percent

_MOST_COEFFICIENTS = 4


def precision(work: Worked) -> Iterator[Element]:
    model, df = work.model, work.model.df_residual
    if model.is_perfect:
        yield work.say("precision.perfect")
        return
    residual = work.raw[RESIDUAL, RESIDUAL]
    variance, tail, confidence = residual / df, (1 - model.confidence) / 2, percent(model.confidence)
    errors = np.sqrt(variance * np.diag(work.inverse))
    letters = {"simple": ["a", "b"], "origin": ["b"], "mean": ["a"]}.get(work.form) or [
        f"b_{{{place + 1}}}" for place in range(min(work.k, _MOST_COEFFICIENTS))
    ]
    yield work.say("precision.variance", count=work.k)
    definition = rf"\frac{{\sum e_i^2}}{{n - {work.k}}}"
    yield steps(
        "s^2", definition, fraction(residual, df), rf"{tex(variance)}, \qquad s", tex(math.sqrt(variance))
    )
    yield work.say("precision.errors")
    yield from _standard_errors(work, letters, variance, errors)

    critical = -special.stdtrit(df, tail)
    yield work.say("precision.ratios", df=df, confidence=confidence, critical=tex(critical))
    for letter, estimate, error in zip(letters, model.coef, errors, strict=False):
        ratio = rf"\frac{{{letter}}}{{{_se(letter)}}}"
        yield steps(f"t_{{{letter}}}", ratio, fraction(estimate, error), tex(estimate / error))
        filled = rf"{tex(estimate)} \pm {tex(critical)} \times {tex(error)}"
        interval = rf"[{tex(estimate - critical * error)},\ {tex(estimate + critical * error)}]"
        yield steps(rf"{letter} \pm t^* {_se(letter)}", filled, interval)
    if len(letters) < work.k:
        yield work.say("precision.more")

    upper, lower = special.chdtri(df, tail), special.chdtri(df, 1 - tail)
    yield work.say("precision.sigma", df=df, confidence=confidence)
    filled = rf"\left[{fraction(residual, upper)},\ {fraction(residual, lower)}\right]"
    yield steps(filled, rf"[{tex(residual / upper)},\ {tex(residual / lower)}]")
    if not model.covariance.is_classical:
        yield report.Callout(work.words("derivation.precision.classical", covariance=model.covariance.label))


def _se(letter: str) -> str:
    return rf"\mathrm{{se}}({letter})"


def _standard_errors(work: Worked, letters: list[str], variance: float, errors: Array) -> Iterator[Element]:
    def root(letter: str, symbols: str, filled: str) -> report.Formula:
        return steps(
            _se(letter), rf"\sqrt{{{symbols}}}", rf"\sqrt{{{filled}}}", tex(errors[letters.index(letter)])
        )

    if work.form == "mean":
        yield root("a", r"\frac{s^2}{n}", fraction(variance, work.n))
    elif work.form == "origin":
        yield root("b", r"\frac{s^2}{\sum x_i^2}", fraction(variance, work.raw[0, 0]))
    elif work.form == "simple":
        mean, sxx = work.means[work.x], work.central[work.x, work.x]
        yield root("b", r"\frac{s^2}{S_{xx}}", fraction(variance, sxx))
        filled = (
            rf"{tex(variance)} \left({fraction(1, work.n)} + \frac{{{operand(mean)}^2}}{{{tex(sxx)}}}\right)"
        )
        yield root("a", r"s^2 \left(\frac{1}{n} + \frac{\bar{x}^2}{S_{xx}}\right)", filled)
        filled = rf"-\frac{{{operand(mean)} \times {tex(variance)}}}{{{tex(sxx)}}}"
        symbols = r"-\frac{\bar{x}\, s^2}{S_{xx}}"
        yield steps(r"\mathrm{Cov}(a, b)", symbols, filled, tex(-mean * variance / sxx))
    else:
        inverse = r"(\mathbf{X}'\mathbf{X})^{-1}"
        yield steps(r"\mathrm{Var}(\mathbf{b})", f"s^2 {inverse}")
        for place, letter in enumerate(letters):
            filled = rf"{tex(variance)} \times {operand(work.inverse[place, place])}"
            yield root(letter, f"s^2 [{inverse}]_{{{place + 1}{place + 1}}}", filled)
