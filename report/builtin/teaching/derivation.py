from typing import Literal

import report
from report.builtin.teaching._identities import properties
from report.builtin.teaching._precision import precision
from report.builtin.teaching._solution import estimates, in_matrices, minimum, sums
from report.builtin.teaching._worked import work_out
from report.kits.stats import is_plain_least_squares
from report.kits.tables import Element

_PARTS = {
    "sums": sums,
    "estimates": estimates,
    "minimum": minimum,
    "matrix": in_matrices,
    "properties": properties,
    "precision": precision,
}


@report.output
def derivation(
    words: report.Words,
    *,
    model: report.Model,
    parts: list[Literal["sums", "estimates", "minimum", "matrix", "properties", "precision"]] | None = None,
) -> list[Element]:
    """Least squares worked by hand: each formula, with this data's numbers put in.

    `parts` picks among `sums` (means and sums of squares), `estimates` (the normal equations and their
    solution), `minimum` (why it is one), `matrix` (the matrix form), `properties` (the algebraic identities,
    computed) and `precision` (the error variance, standard errors, t and intervals). By default all are
    shown, `matrix` only with several regressors. It is for plain least squares, with or without an intercept.

    Example:
        outputs:
          - derivation: {model: keynes, parts: [sums, estimates]}
    """
    if not is_plain_least_squares(model):
        raise report.NotApplicable(report.Phrase("derivation.declined"))
    work = work_out(model, words)
    usual = [part for part in _PARTS if part != "matrix" or work.form == "general"]
    chosen = list(dict.fromkeys(parts or usual))
    elements: list[Element] = []
    for part in chosen:
        if len(chosen) > 1 and not (part == "sums" and work.form == "general"):
            elements.append(report.Heading(words(f"derivation.part.{part}"), 2))
        elements += _PARTS[part](work)
    return elements
