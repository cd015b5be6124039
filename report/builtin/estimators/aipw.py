from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

import report
from report.kits import designs, stats
from report.kits.stats import Array
from report.kits.text import Text

#: Overlap is called poor when more than this share of the scores is this near to 0 or 1.
_EXTREME = 0.05


def _phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"matching.aipw.{key}", **values)


@report.estimator(weights=True, outcome="binary")
def aipw(sample: report.Sample, *, trim: Annotated[float, Field(ge=0, lt=0.5)] = 0) -> report.Fit:
    """The average effect of the first term, a 0/1 treatment, by augmented inverse probability weighting.

    The later terms enter a logit for the treatment, and a line for the outcome in each group. The estimate,
    `ATE`, is consistent if either is right. The errors are from the stacked estimating equations, and are
    clustered by unit on a panel. `trim: 0.1` leaves out the rows whose score is below 0.1 or above 0.9.

    Example:
        estimator: aipw
    """
    treatment = _treatment(sample)
    X, treated, w, p = _scored(sample)
    if trim:
        sample = sample.without(np.minimum(p, 1 - p) < trim, _phrase("trimmed", trim=trim))
        X, treated, w, p = _scored(sample)
    if certain := int((np.minimum(p, 1 - p) < designs.CERTAIN).sum()):
        raise report.NotApplicable(
            f"the covariates make the treatment certain or impossible in {certain:,} of {sample.n:,} rows, "
            "so its effect there cannot be estimated",
            "Leave those rows out with `aipw: {trim: 0.05}`, or remove the covariate that decides it.",
        )
    shares, y = w / w.sum(), sample.array("y")
    Q = designs.orthonormal(X, shares)
    (mean1, influence1), (mean0, influence0) = (
        _potential_mean(Q, y, arm, chance, shares) for arm, chance in ((treated, p), (1 - treated, 1 - p))
    )
    scores = (shares * (influence1 - influence0))[:, None]
    vcov, covariates = scores.T @ scores, [sample.terms[0], *sample.terms[2:]]
    weighting = designs.Weighting(
        covariates,
        X,
        treated,
        p,
        w,
        w / np.where(treated, p, 1 - p),
        sample.groups(sample.data.unit) if sample.data.unit else None,
        is_for_all=True,
        notes=[_phrase("weights")],
        doubts=_doubts(p),
    )
    own = report.Covariance(vcov, _phrase("errors"), robust_to=["heteroskedasticity"])
    numbers = {"n_treated": int(treated.sum()), "mean_treated": mean1, "mean_control": mean0}
    notes = [_phrase("covariates", terms=[each.label for each in covariates[1:]])] if covariates[1:] else []
    return report.Fit(
        np.array([mean1 - mean0]),
        vcov,
        terms=[report.Term("ATE", _phrase("term", treatment=treatment.label))],
        distribution="z",
        scores=scores,
        bread=np.eye(1),
        covariance=partial(designs.robust_by_unit, sample=sample) if sample.data.unit else own,
        sample=sample,
        stats=numbers,
        labels={key: _phrase(key) for key in numbers},
        method=_phrase("method"),
        meaning=stats.Meaning(lead=_phrase("lead", treatment=treatment.label), is_effect=True),
        assumes=[*designs.IGNORABILITY, stats.Assumption(_phrase("one_model"), _phrase("one_model_remark"))],
        outputs={
            "estimates": ["coefficients"],
            "reading": ["interpretation", "balance", "overlap_plot"],
            "checks": ["assumptions", "tests"],
        },
        notes=[*notes, _phrase("note"), *([_phrase("trim")] if trim else [])],
        cautions=weighting.doubts,
        details=weighting,
    )


def _treatment(sample: report.Sample) -> report.Term:
    if not sample.intercept or len(sample.terms) < 2 or len(sample.terms[1].parts) != 1:
        raise report.NotApplicable(
            "its first term must be the treatment, and it needs an intercept",
            "Write y ~ treated + covariates.",
        )
    name = sample.terms[1].parts[0].variable.name
    if any(part.variable.name == name for term in sample.terms[2:] for part in term.parts):
        raise report.NotApplicable(
            f"the treatment `{name}` must have two values, and be in no other term",
            "Write y ~ treated + covariates. Each group has its own line, so no interaction is needed.",
        )
    return sample.terms[1]


def _scored(sample: report.Sample) -> tuple[Array, Array, Array, Array]:
    """The covariates with the constant, the treatment, the weights and the propensity scores."""
    X, w = sample.array("X"), sample.array("weights")
    X, treated = np.delete(X, 1, axis=1), X[:, 1].copy()
    if not ((treated == 0) | (treated == 1)).all() or treated.min() == treated.max():
        raise report.NotApplicable(
            f"its first term, `{sample.terms[1].name}`, must be 0 in some rows and 1 in the rest",
            "Write the treatment first. For a number, use a condition such as I(dose > 0).",
        )
    return X, treated, w, designs.propensity_scores(X, treated, w)


def _potential_mean(Q: Array, y: Array, arm: Array, chance: Array, shares: Array) -> tuple[float, Array]:
    """The mean outcome if all were in this arm, and each row's influence (Lunceford and Davidian, 2004).

    The influence includes the row's part in the arm's line and in the logit. Q is orthonormal under `shares`.
    """
    moments = (Q.T * (shares * arm)) @ Q
    if np.linalg.eigvalsh(moments)[0] < 1e-12 or arm.sum() <= Q.shape[1]:
        raise report.NotApplicable(
            "one group has too few rows, or too little variation in the covariates, for a line of its own",
            "Use fewer covariates, or merge the rare levels of a factor.",
        )
    fitted = Q @ np.linalg.solve(moments, (shares * arm * y) @ Q)
    errors = arm * (y - fitted)
    terms = fitted + errors / chance
    of_line = Q @ np.linalg.solve(moments, (shares * (1 - arm / chance)) @ Q) * errors
    information = (Q.T * (shares * chance * (1 - chance))) @ Q
    of_logit = (
        Q @ np.linalg.solve(information, (shares * errors * (1 - chance) / chance) @ Q) * (arm - chance)
    )
    mean = float(shares @ terms)
    return mean, terms - mean + of_line - of_logit


def _doubts(p: Array) -> list[Text]:
    count = int((np.minimum(p, 1 - p) < _EXTREME).sum())
    is_poor = count > _EXTREME * len(p)
    return [report.Phrase("matching.caution.extreme", count=count, total=len(p))] if is_poor else []
