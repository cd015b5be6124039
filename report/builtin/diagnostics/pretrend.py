from dataclasses import replace

import report
from report.builtin.diagnostics._residuals import sentences
from report.kits.adoption import event_paths
from report.kits.text import p_equals

#: With fewer clusters for each period tested, or treated units in any, Wald's test rejects far too often.
_FEW = 10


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
    doubt = report.Phrase("did.pretrend.thin") if _is_thin(model, places) else ""
    level, note = 1 - model.confidence, doubt
    supported = _well_supported(model, places)
    if 0 < len(supported) < len(places) and (p_value := model.test_zero(supported).p_value) is not None:
        values = {"count": len(supported), "fewest": _FEW, "p": p_equals(p_value)}
        note = sentences([doubt, report.Phrase("did.pretrend.supported", **values)])
        # The thin periods excuse a rejection only if it goes away without them.
        doubt = note if p_value >= level else ""
    is_rejected = result.p_value is not None and result.p_value < level
    caution = report.Phrase("did.pretrend.caution", p=p_equals(result.p_value))
    return replace(
        result,
        title=report.Phrase("did.pretrend.title"),
        null=report.Phrase("did.pretrend.null"),
        note=sentences([result.note, note]),
        caution=sentences([caution, doubt]) if is_rejected else "",
    )


def _well_supported(model: report.Model, places: list[int]) -> list[int]:
    """The effects that rest on enough treated units. Where those are not counted, all of them."""
    event = model.tables.get("event")
    if event is None or "adopters" not in event:
        return places
    thin = {f"event::{time}" for time in event.filter(event["adopters"] < _FEW)["time"]}
    return [place for place in places if model.terms[place].name not in thin]


def _is_thin(model: report.Model, places: list[int]) -> bool:
    has_few_clusters = any(groups.count < _FEW * len(places) for groups in model.covariance.clusters)
    return has_few_clusters or _well_supported(model, places) != places
