from dataclasses import replace

import report
from report.kits.adoption import event_paths
from report.kits.text import Text, p_equals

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
    doubt = report.Phrase("did.pretrend.thin") if _is_thin(model, len(places)) else ""
    is_rejected = result.p_value is not None and result.p_value < 1 - model.confidence
    caution = report.Phrase("did.pretrend.caution", p=p_equals(result.p_value))
    return replace(
        result,
        title=report.Phrase("did.pretrend.title"),
        null=report.Phrase("did.pretrend.null"),
        note=_joined(result.note, doubt),
        caution=_joined(caution, doubt) if is_rejected else "",
    )


def _is_thin(model: report.Model, periods: int) -> bool:
    event = model.tables.get("event")
    if (
        event is not None
        and "adopters" in event
        and (event.filter(event["time"] < 0)["adopters"] < _FEW).any()
    ):
        return True
    return any(groups.count < _FEW * periods for groups in model.covariance.clusters)


def _joined(first: Text, second: Text) -> Text:
    return report.Phrase("did.sentences", first=first, second=second) if first and second else first or second
