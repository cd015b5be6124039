"""Columns that came ready-made as a square or a product of other regressors, found by their values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

import report
from report.kits.columns import Variable
from report.kits.stats import Array, Part

#: The search is cubic in the columns, and is made on the first rows. What it finds is checked on all.
_MOST_COLUMNS, _ROWS_SEARCHED = 40, 5000
#: Files often keep seven digits.
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Product:
    """`scale` · `first` · `second`. Only a square may be scaled, as experience² / 100 is."""

    first: Part
    second: Part
    scale: float


_found: WeakKeyDictionary[report.Sample, Mapping[Variable, Product]] = WeakKeyDictionary()


def values_of(part: Part) -> pl.Expr:
    """The part's column of X."""
    variable = part.variable
    return (variable.expr == part.level.value if part.level else variable.number).cast(pl.Float64)


def ready_made(sample: report.Sample) -> Mapping[Variable, Product]:
    if sample not in _found:
        _found[sample] = _search(sample)
    return _found[sample]


def _search(sample: report.Sample) -> dict[Variable, Product]:
    alone = {term.parts[0].name: term.parts[0] for term in sample.terms if len(term.parts) == 1}
    parts = [p for p in alone.values() if not p.level or len(sample.levels[p.variable]) == 2][:_MOST_COLUMNS]
    if len(parts) < 2 or sample.curve:
        return {}
    columns = sample.select(*(values_of(part).alias(f"#{at}") for at, part in enumerate(parts))).drop_nulls()
    suspects = list(_suspects(parts, columns.head(_ROWS_SEARCHED).collect().to_numpy()))
    if not suspects:
        return {}
    checks = [
        ((z - scale * pl.col(f"#{i}") * pl.col(f"#{j}")).abs() <= _ROUNDING * z.abs()).all().alias(str(at))
        for at, (made, i, j, scale) in enumerate(suspects)
        for z in [pl.col(f"#{made}")]
    ]
    found: dict[Variable, Product] = {}
    for (made, i, j, scale), holds in zip(suspects, columns.select(checks).collect().row(0), strict=True):
        variable = parts[made].variable
        if holds and not any(_uses(parts[at].variable, variable, found) for at in (i, j)):
            found.setdefault(variable, Product(parts[i], parts[j], scale))
    return found


def _suspects(parts: Sequence[Part], X: Array) -> Iterator[tuple[int, int, int, float]]:
    """Each column that is proportional to the product of two others, the last first."""
    lengths = np.square(X).sum(axis=0)
    found = []
    for i in range(len(parts)):
        products = X[:, i:] * X[:, [i]]
        with np.errstate(all="ignore"):
            cross = products.T @ X
            scales = cross / np.square(products).sum(axis=0)[:, None]
            is_parallel = scales * cross / lengths > 1 - _ROUNDING**2
        for after, made in np.argwhere(is_parallel).tolist():
            j, scale, variable = i + after, float(scales[after, made]), parts[made].variable
            is_whole = abs(scale - 1) < _ROUNDING
            is_plain = not variable.is_factor and not variable.lineage.operations
            if is_plain and made not in (i, j) and (is_whole or i == j):
                found.append((made, i, j, 1.0 if is_whole else scale))
    yield from sorted(found, reverse=True)


def _uses(variable: Variable, other: Variable, found: Mapping[Variable, Product]) -> bool:
    """Among columns of ±1 each is the product of the other two, and only one may be read so."""
    product = found.get(variable)
    factors = (product.first, product.second) if product else ()
    return variable is other or any(_uses(part.variable, other, found) for part in factors)
