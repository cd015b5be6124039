"""The tests that run when a model names none. Any that declines is left out."""

from report.modeling.model import Model
from report.spec.model import Step

#: Beyond this many rows one observation rarely moves a fit, no inference leans on normal errors,
#: and Breusch–Godfrey does all that Durbin–Watson would.
SMALL_SAMPLE = 1000
#: Breusch–Godfrey's default order: one year of periods, where the data have seasons.
_SEASONS = {"quarterly": 4, "monthly": 12}


def default_tests(model: Model) -> list[Step]:
    if model.sample.instruments:
        return [Step("weak_instruments"), Step("wu_hausman"), Step("sargan")]
    if not model.fit.is_least_squares:
        return []
    data, is_small = model.sample.data, model.sample.n <= SMALL_SAMPLE
    steps = [Step("breusch_pagan"), Step("reset")]
    if is_small:
        steps.append(Step("jarque_bera"))
    if data.time and is_small:
        steps.append(Step("durbin_watson"))
    if data.time:
        order = min(_SEASONS.get(data.frequency or "", 1), max(1, model.df_residual // 5))
        steps.append(Step("breusch_godfrey", {"order": order}))
    return steps
