"""For discontinuities and matching, and their outputs: `from report.kits import designs`."""

from report.kits.designs.discontinuity import Discontinuity, Response, discontinuity_of, running_values
from report.kits.designs.errors import robust_by_unit
from report.kits.designs.matched import IGNORABILITY, Matched, weightings_of
from report.kits.designs.propensity import CERTAIN, minimize_convex, orthonormal, propensity_scores
from report.kits.designs.samples import sample_of, zero_or_one
from report.kits.designs.weighting import IMBALANCED, Balance, Weighting, effective_size

__all__ = [
    "CERTAIN",
    "IGNORABILITY",
    "IMBALANCED",
    "Balance",
    "Discontinuity",
    "Matched",
    "Response",
    "Weighting",
    "discontinuity_of",
    "effective_size",
    "minimize_convex",
    "orthonormal",
    "propensity_scores",
    "robust_by_unit",
    "running_values",
    "sample_of",
    "weightings_of",
    "zero_or_one",
]
