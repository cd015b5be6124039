from dataclasses import replace

import report
from report.kits.adoption import event_paths
from report.kits.text import p_equals

#: With fewer clusters than this for each period that is tested, Wald's test rejects far too often.
_CLUSTERS_EACH = 10


@report.test(outputs=["event_plot"])
def pretrend(model: report.Model) -> report.TestResult:
    """Wald's test that every effect before the base period is zero, as parallel trends imply.

    It suits `estimator: did`, and a regression with a term such as i(year, treat, ref = 2005).

    Example:
        tests: [pretrend]
    """
    if not (places := [place for path in event_paths(model) for place in path.before]):
        raise report.NotApplicable(
            report.Phrase("did.pretrend.none"),
            "Use `estimator: did` or a term such as i(year, treat, ref = 2005), "
            "with two periods before treatment.",
        )
    result = model.test_zero(places)
    is_strained = len(places) > 1 and any(
        groups.count < _CLUSTERS_EACH * len(places) for groups in model.covariance.clusters
    )
    is_rejected = result.p_value is not None and result.p_value < 1 - model.confidence
    return replace(
        result,
        title=report.Phrase("did.pretrend.title"),
        null=report.Phrase("did.pretrend.null"),
        note=report.Phrase("did.pretrend.many") if is_strained else "",
        caution=report.Phrase("did.pretrend.caution", p=p_equals(result.p_value)) if is_rejected else "",
    )
