"""Wald's test of terms that a test adds to a model."""

from collections.abc import Collection

import report
from report.kits.text import Text


def added_name(name: object) -> str:
    """No formula can give a term this name, which has an odd number of backticks."""
    return f"added `{str(name).replace('`', '')}"


def wald_of_added(larger: report.Model, names: Collection[str], if_none: Text) -> report.TestResult:
    """That those of the named terms which were not collinear are all zero."""
    named = set(names)
    positions = [place for place, term in enumerate(larger.terms) if term.name in named]
    if not positions:
        raise report.NotApplicable(if_none)
    if larger.is_perfect:
        raise report.NotApplicable(report.Phrase("diagnostics.perfect_with_added"))
    return larger.test_zero(positions)


def require_linear(model: report.Model) -> None:
    if not model.line:
        raise report.NotApplicable(
            report.Phrase("diagnostics.not_linear"), "State restrictions on its parameters with `hypothesis`."
        )
