import numpy as np

import report
from report.kits.stats import RiskSets


def _phrase(key: str) -> report.Phrase:
    return report.Phrase(f"specification.proportional_hazards.{key}")


@report.test
def proportional_hazards(model: report.Model) -> report.TestResult:
    """Grambsch and Therneau's test that the coefficients of a Cox model do not change over time.

    It is the score test of each term times 1 − the Kaplan–Meier curve, as the global test of R's cox.zph.

    Example:
        tests: [proportional_hazards]
    """
    sets, sample = model.fit.details, model.sample
    if not isinstance(sets, RiskSets) or model.fit.likelihood_kind != "partial":
        raise report.NotApplicable(_phrase("not_cox"))
    X = sample.array("X")[:, [bool(t.parts) and t.name not in model.fit.dropped for t in sample.terms]]
    X -= X.mean(axis=0)
    k, index, Q = X.shape[1], X @ model.coef[: X.shape[1]], np.linalg.qr(X)[0]
    lasting = RiskSets(sample.array("y"), sets.ended, np.ones(sample.n)).kaplan_meier()[0]
    time = np.append(1, lasting[:-1])
    (_, _, own), (_, score, cross), (_, _, added) = (
        sets.evaluate(Q, index, time**power) for power in range(3)
    )
    information = added - cross @ np.linalg.solve(own, cross)
    if np.linalg.eigvalsh(information)[0] < 1e-10 * np.trace(own):
        raise report.NotApplicable(_phrase("few_times"))
    return report.chi_squared_test(
        float(score @ np.linalg.solve(information, score)),
        k,
        title=_phrase("title"),
        null=_phrase("null"),
        note="" if model.covariance.is_classical else report.Phrase("specification.classical"),
    )
