"""The sums behind a least-squares fit, and the pieces from which its derivation is written."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

import report
from report.kits.stats import Array, side_by_side
from report.kits.text import Markdown, tex_number

#: Enough that a reader who repeats a step on a calculator gets the printed result.
_DIGITS = 6
#: After the regressors, the sums have a column each for the outcome, the fitted values and the residuals.
Y, FITTED, RESIDUAL = -3, -2, -1


@dataclass(frozen=True)
class Worked:
    """`raw` and `central` are sums of products, about zero and about the `means`. A lone x is column `x`."""

    model: report.Model
    words: report.Words
    means: Array
    raw: Array
    central: Array

    @property
    def n(self) -> int:
        return self.model.sample.n

    @property
    def k(self) -> int:
        return len(self.model.coef)

    @property
    def x(self) -> int:
        return self.k - 1

    @property
    def form(self) -> Literal["simple", "origin", "mean", "general"]:
        if self.model.sample.intercept:
            return "mean" if self.k == 1 else "simple" if self.k == 2 else "general"
        return "origin" if self.k == 1 else "general"

    @property
    def inverse(self) -> Array:
        """(X'X)⁻¹, from the fit's own decomposition."""
        basis = self.model.fit.basis
        return np.asarray(np.linalg.inv(self.raw[: self.k, : self.k]) if basis is None else basis @ basis.T)

    def say(self, key: str, **values: object) -> report.Prose:
        return report.Prose(self.words.markdown(f"derivation.{key}", **values))


def work_out(model: report.Model, words: report.Words) -> Worked:
    """Two passes, since sums about the means lose digits when they are taken from sums about zero."""

    def columns() -> Iterator[Array]:
        return (side_by_side(each.X, each.y, each.fitted, each.residuals) for each in model.blocks())

    means = np.sum([block.sum(axis=0) for block in columns()], axis=0) / model.sample.n
    raw, central = np.zeros((2, len(means), len(means)))
    for block in columns():
        deviations = block - means
        raw += block.T @ block
        central += deviations.T @ deviations
    return Worked(model, words, means, raw, central)


def number(value: float) -> report.Number:
    """With no trailing zeros, which would claim that 879.24 had been rounded."""
    for decimals in range(4):
        if abs(value) < 10**_DIGITS and abs(value - round(value, decimals)) <= 1e-12 * abs(value):
            return report.Number(round(value, decimals), decimals=decimals)
    return report.Number(value, digits=_DIGITS)


def tex(value: float) -> Markdown:
    return Markdown(tex_number(number(float(value))))


def operand(value: float) -> str:
    """Enclosed where it could not follow an operator or take a power."""
    return f"({tex(value)})" if value < 0 or "times" in tex(value) else tex(value)


def fraction(above: float, below: float) -> str:
    return rf"\frac{{{tex(above)}}}{{{tex(below)}}}"


def matrix(values: Array) -> str:
    rows = r" \\ ".join(" & ".join(map(tex, np.atleast_1d(row))) for row in values)
    return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"


def steps(*sides: str) -> report.Formula:
    return report.Formula(" = ".join(sides))
