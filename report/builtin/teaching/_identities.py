"""The algebraic properties of a least-squares fit, each computed rather than asserted."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import report
from report.builtin.teaching._worked import FITTED, RESIDUAL, Worked, Y, fraction, number, steps, tex
from report.kits.tables import Cell, Element
from report.kits.text import Markdown, tex_number

_ROUNDING = 1e-9
_COLUMNS = ("property", "identity", "left", "right", "verdict")
_RESIDUAL, _TOTAL, _EXPLAINED = r"\sum e_i^2", r"\sum (y_i - \bar{y})^2", r"\sum (\hat{y}_i - \bar{y})^2"


@dataclass(frozen=True)
class _Identity:
    """`size` is that of the terms that were summed, against which rounding is judged."""

    name: str
    tex: str
    left: float
    right: float
    size: float

    def row(self, words: report.Words) -> list[Cell]:
        tolerance = _ROUNDING * self.size
        verdict = "holds" if abs(self.left - self.right) <= tolerance else "fails"
        return [
            words.markdown(f"derivation.properties.{self.name}"),
            Markdown(f"${self.tex}$"),
            *(number(float(side) if abs(side) > tolerance else 0.0) for side in (self.left, self.right)),
            words.markdown(f"derivation.properties.{verdict}"),
        ]


def properties(work: Worked) -> Iterator[Element]:
    words, residual, total = work.words, work.raw[RESIDUAL, RESIDUAL], work.central[Y, Y]
    yield work.say("properties.lead")
    yield report.Table(
        [words(f"derivation.properties.{column}") for column in _COLUMNS],
        [identity.row(words) for identity in _identities(work)],
        words("derivation.properties.title"),
        [words("derivation.properties.rounding")],
    )
    if not work.model.sample.intercept:
        yield work.say("properties.origin")
        for name, symbol, about in (("u", r"\sum y_i^2", work.raw[Y, Y]), ("c", _TOTAL, total)):
            definition = rf"1 - \frac{{{_RESIDUAL}}}{{{symbol}}}"
            yield steps(
                f"R_{name}^2", definition, f"1 - {fraction(residual, about)}", tex(1 - residual / about)
            )
        yield work.say("properties.origin_end")
    elif work.form != "mean":
        explained = _explained(work)
        decimals = max(0, 6 - math.floor(math.log10(total)))  # Alike, so that the sum can be checked.
        parts = [tex_number(report.Number(each, decimals=decimals)) for each in (explained, residual, total)]
        yield work.say("properties.split")
        yield steps(_TOTAL, f"{_EXPLAINED} + {_RESIDUAL}", f"{parts[0]} + {parts[1]}", parts[2])
        yield steps("R^2", fraction(explained, total), tex(explained / total))


def _explained(work: Worked) -> float:
    return float(work.central[FITTED, FITTED] + work.n * (work.means[FITTED] - work.means[Y]) ** 2)


def _identities(work: Worked) -> Iterator[_Identity]:
    raw, central, means, k = work.raw, work.central, work.means, work.k
    lengths = np.sqrt(np.diag(raw))
    residual, total, root_n = raw[RESIDUAL, RESIDUAL], central[Y, Y], math.sqrt(work.n)
    yield _Identity("sum", r"\sum e_i = 0", work.n * means[RESIDUAL], 0, root_n * lengths[Y])
    if work.form == "general":
        worst = int(np.argmax(np.abs(raw[:k, RESIDUAL]) / lengths[:k]))
        orthogonal = r"\mathbf{X}'\mathbf{e} = \mathbf{0}"
        yield _Identity("each", orthogonal, raw[worst, RESIDUAL], 0, lengths[worst] * lengths[Y])
    elif work.form != "mean":
        yield _Identity(
            "orthogonal", r"\sum x_i e_i = 0", raw[work.x, RESIDUAL], 0, lengths[work.x] * lengths[Y]
        )
    yield _Identity("fitted", r"\sum \hat{y}_i e_i = 0", raw[FITTED, RESIDUAL], 0, raw[Y, Y])
    at_means = {"simple": r"a + b\bar{x}", "origin": r"b\bar{x}", "mean": "a"}.get(
        work.form, r"\bar{\mathbf{x}}'\mathbf{b}"
    )
    yield _Identity(
        "means", rf"\bar{{y}} = {at_means}", means[Y], float(means[:k] @ work.model.coef), lengths[Y] / root_n
    )
    split = (
        rf"S_{{yy}} = {_EXPLAINED} + {_RESIDUAL}"
        if work.form in ("simple", "mean")
        else f"{_TOTAL} = {_EXPLAINED} + {_RESIDUAL}"
    )
    yield _Identity("squares", split, total, _explained(work) + residual, math.sqrt(total) * lengths[Y])
    if not work.model.sample.intercept:
        about_zero = rf"\sum y_i^2 = \sum \hat{{y}}_i^2 + {_RESIDUAL}"
        yield _Identity("uncentred", about_zero, raw[Y, Y], raw[FITTED, FITTED] + residual, raw[Y, Y])
    if work.form != "mean" and central[FITTED, FITTED] > 0:
        other = r"\hat{y}" if work.form == "general" else "x"
        squared = central[FITTED, Y] ** 2 / (central[FITTED, FITTED] * total)
        yield _Identity("correlation", f"R^2 = r_{{{other}y}}^2", 1 - residual / total, squared, 1)
