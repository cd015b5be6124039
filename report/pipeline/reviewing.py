"""What would change a reader's belief in each model, added to its results whichever outputs were chosen."""

from dataclasses import replace

from report.modeling.remarks import MOST_REVIEWED
from report.pipeline.findings import Findings
from report.pipeline.outputs import declared_elements
from report.records.document import Callout
from report.spec.model import Step

#: The output whose warnings become notes, and whose other boxes become advice.
_CAUTIONS = "cautions"


def reviewed(findings: Findings) -> Findings:
    models = dict(findings.results.models)
    for model in findings.models if len(models) <= MOST_REVIEWED else ():
        if model.is_tested:
            step, stored = Step(_CAUTIONS, {"model": model.name, "advice": True}), models[model.name]
            boxes = [each for each in declared_elements(step, findings) if isinstance(each, Callout)]
            notes = dict.fromkeys([*stored.notes, *(box.text for box in boxes if box.tone == "warning")])
            advice = tuple(box.text for box in boxes if box.tone == "note")
            models[model.name] = replace(stored, notes=tuple(notes), advice=advice)
    return replace(findings, results=replace(findings.results, models=models))
