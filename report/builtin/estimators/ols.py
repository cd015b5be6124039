from collections.abc import Iterator
from dataclasses import replace

import report
from report.builtin.estimators import _r_regressions
from report.kits.adoption import has_event_study, two_way_cautions
from report.kits.stats import WrittenStep, least_squares

#: Beyond this many rows no inference leans on normal errors, and Breusch–Godfrey does all that
#: Durbin–Watson would.
_SMALL_SAMPLE = 1000
#: Breusch–Godfrey's default order: one year of periods, where the data have seasons.
_SEASONS = {"quarterly": 4, "monthly": 12}


@report.estimator(
    weights=True, effects=True, slopes=True, instruments=True, offset=True, r=_r_regressions.ols
)
def ols(sample: report.Sample) -> report.Fit:
    """Least squares, with any weights, offset, fixed effects and instruments that the model has. The default.

    Example:
        estimator: ols
    """
    fit = least_squares(sample)
    is_study = has_event_study(sample, fit)
    return replace(
        fit,
        tests=[*["pretrend"] * is_study, *_tests(sample, fit.df_residual or 0)],
        outputs=["event_plot"] if is_study else fit.outputs,
        find_cautions=lambda _: two_way_cautions(sample, fit),
    )


def _tests(sample: report.Sample, df_residual: int) -> Iterator[WrittenStep]:
    if sample.instruments:
        yield from ("weak_instruments", "wu_hausman", "sargan")
        return
    data, is_small = sample.data, sample.n <= _SMALL_SAMPLE
    yield from ("breusch_pagan", "reset")
    if is_small:
        yield from ("jarque_bera", "durbin_watson") if data.time else ("jarque_bera",)
    if data.time:
        order = min(_SEASONS.get(data.frequency or "", 1), max(1, df_residual // 5))
        yield {"breusch_godfrey": {"order": order}}
