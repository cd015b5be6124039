from dataclasses import replace

import numpy as np

import report
from report.kits.stats import Hypothesis


@report.test
def hypothesis(model: report.Model, *, null: Hypothesis | list[Hypothesis]) -> report.TestResult:
    """Wald's test of restrictions on the coefficients, under the model's own covariance.

    `null` is always the null hypothesis. One restriction gives t, which is one-sided for `>=` and `<=`.
    A list of equations gives F. A restriction that is not linear is tested by the delta method.

    Example:
        tests:
          - hypothesis: income >= 1
    """
    texts = [null] if isinstance(null, str) else null
    if not texts:
        raise report.ReportError("`hypothesis` has no restriction", "Write one, as in `hypothesis: x = 0`.")
    restrictions = [model.algebra.restriction(text) for text in texts]
    one_sided = [each for each in restrictions if each.relation != "="]
    if isinstance(null, str) or (one_sided and len(texts) == 1):
        [only] = restrictions
        quantity = model.inference.quantity(only.distance, only.gradient, only.function)
        result, title = model.inference.single(quantity, only.relation), "single"
    elif one_sided:
        raise report.ReportError(
            f"`{one_sided[0].text}` is an inequality, and a joint test takes only equations",
            "Give it a `hypothesis` of its own.",
        )
    else:
        gradients = np.array([each.gradient for each in restrictions])
        distances = np.array([each.distance for each in restrictions])
        result, title = model.inference.joint(gradients, distances), "joint"
    return replace(
        result,
        title=report.Phrase(f"diagnostics.hypothesis.{'one_sided' if one_sided else title}"),
        null=", ".join(texts),
        is_restriction=True,
    )
