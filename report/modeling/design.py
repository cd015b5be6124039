"""From a formula's products to the columns of X, with R's rules for coding factors."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from report.data.variables import Level, Variable
from report.errors import ReportError
from report.language.formula import MAX_TERMS, too_many_terms
from report.modeling.blocks import Array
from report.text.phrases import Phrase, Text

#: The name of the constant term.
INTERCEPT = "(Intercept)"
Levels = Mapping[Variable, tuple[Level, ...]]
Role = Literal["coefficient", "auxiliary", "internal"]
#: Factors that leave out their first level whatever R's rules say, each with the product that it is in.
Contrasted = frozenset[tuple[frozenset[Variable], Variable]]


@dataclass(frozen=True, eq=False)
class Indicators(Variable):
    """A factor inside `i()`. It leaves out its `references`, whatever else is in the formula."""

    references: tuple[object, ...] = ()

    def parts(self, levels: Sequence[Level], *, needs_reference: bool) -> list["Part"]:
        omitted = [
            levels[0] if given is True and self.type != "logical" else self.level(given, levels)
            for given in self.references
        ] or levels[:needs_reference]
        return [Part(self, level, next(iter(omitted), None)) for level in levels if level not in omitted]


@dataclass(frozen=True)
class Part:
    """A number, or the indicator of one level of a factor. `reference` is the level that was left out."""

    variable: Variable
    level: Level | None = None
    reference: Level | None = None

    @property
    def name(self) -> str:
        joint = "::" if isinstance(self.variable, Indicators) else ""
        return self.variable.name + (joint + self.level.name if self.level else "")

    @property
    def label(self) -> Text:
        if self.level is None or self.level.value is True:
            return self.variable.label
        return Phrase("model.level", of=self.variable.label, level=self.level.name)


@dataclass(frozen=True)
class Term:
    """One parameter: R's name for it, and the parts whose product is its column, if it has one.

    `equation` tells apart the parameters of a model that has several. An `auxiliary` parameter, such as a
    scale, is listed after the coefficients. An `internal` one is not listed, and is there for tests.
    """

    name: str
    label: Text = ""
    parts: tuple[Part, ...] = ()
    endogenous: bool = False
    equation: str = ""
    role: Role = "coefficient"

    @property
    def key(self) -> str:
        """What a hypothesis calls it: its name, after its equation's if it has one."""
        return f"{self.equation}.{self.name}" if self.equation else self.name


def term_of(parts: Sequence[Part], *, endogenous: bool = False, equation: str = "") -> Term:
    name = ":".join(part.name for part in parts) or INTERCEPT
    return Term(name, product_label([part.label for part in parts]), tuple(parts), endogenous, equation)


def product_label(labels: Sequence[Text]) -> Text:
    """The product of nothing is the constant."""
    label, *others = labels or [Phrase("model.intercept")]
    for other in others:
        label = Phrase("model.interaction", first=label, second=other)
    return label


def code_terms(
    products: Sequence[Sequence[Variable]],
    levels: Levels,
    *,
    has_constant: bool,
    forced: Contrasted = frozenset(),
) -> list[list[list[Part]]]:
    """For each product, the parts of each of its columns.

    A factor drops its first level if the rest of its product is within an earlier one. Without a
    constant, the first factor that would have dropped it keeps it instead.
    """
    coded, count = [], 0
    for place, product in enumerate(products):
        choices = []
        for variable in product:
            if not variable.is_factor:
                choices.append([Part(variable)])
                continue
            margin = set(product) - {variable}
            if isinstance(variable, Indicators):
                choices.append(variable.parts(levels[variable], needs_reference=has_constant and not margin))
                has_constant = has_constant or not (margin or variable.references)
                continue
            contrasted = not margin or any(margin <= set(earlier) for earlier in products[:place])
            if not has_constant:
                contrasted, has_constant = False, True
            contrasted = contrasted or (frozenset(product), variable) in forced
            reference = levels[variable][0] if contrasted else None
            choices.append([Part(variable, level, reference) for level in levels[variable][contrasted:]])
        count += math.prod(map(len, choices))
        if count > MAX_TERMS:
            raise too_many_terms()
        # R varies the first factor fastest, and fixest's i() the last.
        way = 1 if all(isinstance(variable, Indicators) for variable in product) else -1
        columns = [list(parts[::way]) for parts in itertools.product(*choices[::way])]
        if way == 1 and len(product) > 1 and not any(part.reference for each in columns[:1] for part in each):
            # Every cell of two factors is here, and they add up to the constant.
            columns, has_constant = columns[has_constant:], True
        coded.append(columns)
    return coded


def check_levels(variable: Variable, values: pl.Series, rows: int) -> None:
    if len(values) == 1:
        raise ReportError(
            f"`{variable.name}` does not vary: its only level in the sample is "
            f"{variable.levels(values)[0].name}",
            "Remove it from the formula, or widen the sample.",
        )
    if len(values) > MAX_TERMS or len(values) > max(50, 0.9 * rows):
        raise ReportError(
            f"`{variable.name}` has {len(values):,} levels in {rows:,} rows, too many for a factor",
            f"If it is an identifier, remove it, or absorb it as a fixed effect: y ~ x | {variable.name}. "
            "If it holds numbers, say so under `types` in the dataset.",
        )


def level_codes(values: pl.Expr, levels: Sequence[Level]) -> pl.Expr:
    return values.replace_strict([level.value for level in levels], range(len(levels)), default=None)


def matrix(
    terms: Sequence[Term],
    values: Mapping[Variable, Array],
    levels: Levels,
    rows: int,
    out: Array | None = None,
) -> Array:
    """`values` holds each number, and each factor's place among its levels."""
    X = np.empty((rows, len(terms)), order="F") if out is None else out
    places = {(variable, level): place for variable in levels for place, level in enumerate(levels[variable])}
    for column, term in zip(X.T, terms, strict=True):
        first, *rest = [
            values[part.variable] == places[part.variable, part.level]
            if part.level
            else values[part.variable]
            for part in term.parts
        ] or [1.0]
        column[:] = first
        for factor in rest:
            column *= factor
    return X
