from typing import Literal

import report
from report.builtin.diagnostics._series_tests import adf_test, df_gls_test, kpss_test, phillips_perron_test
from report.builtin.diagnostics._unit_root import chosen_lags
from report.kits.columns import numeric_columns
from report.kits.series import Criterion, LagCount, Series, series_of
from report.kits.tables import Cell, Row
from report.kits.text import percent, syntax

_Test = Literal["adf", "df_gls", "phillips_perron", "kpss"]
_WITH_LAGS = {"adf": adf_test, "df_gls": df_gls_test}
_PLAIN = {"phillips_perron": phillips_perron_test, "kpss": kpss_test}
_SHORT = {"adf": "ADF", "df_gls": "DF-GLS", "phillips_perron": "PP", "kpss": "KPSS"}


@report.output
def unit_roots(
    data: report.Dataset,
    results: report.Results,
    words: report.Words,
    *,
    columns: list[report.Expression] | None = None,
    tests: list[_Test] | None = None,
    lags: LagCount | Criterion = "aic",
    trend: bool = False,
    differences: bool = True,
) -> report.Table:
    """Unit-root tests of several columns or expressions, and of their first `differences`. It needs no model.

    `tests` are `adf`, `phillips_perron` and `kpss` by default, and may include `df_gls`. `lags` is for the
    Dickey–Fuller tests. `trend` adds a trend to the tests of the levels. The last column says what the tests
    agree on, at the level 1 − `confidence`.

    Example:
        unit_roots: {columns: [log(income), rate], trend: true}
    """
    names = list(dict.fromkeys(tests or ["adf", "phillips_perron", "kpss"]))
    variables = [*map(data.variable, columns)] if columns else numeric_columns(None, data, results)
    if differences and not data.time:
        raise report.NotApplicable(report.Phrase("model.needs_time"), "Add `time: COLUMN` to the dataset.")
    rows, notes, level = [], [], round(1 - results.confidence, 10)
    for variable in variables:
        for each in [
            variable,
            *([data.variable(f"diff({syntax.text_of(variable.node)})")] if differences else []),
        ]:
            own, has_trend = series_of(data, [each]), trend and each is variable
            cells: list[Cell] = [words.text(each.label), report.Number(len(own.values), "count")]
            stationary = set()
            for name in names:
                try:
                    result, used = _run(name, own, lags, trend=has_trend)
                except report.NotApplicable as refusal:
                    cells += [None] * (2 + (name in _WITH_LAGS))
                    notes.append(words("series.unit_roots.declined", name=each.label, reason=refusal.reason))
                    continue
                stationary.add(((result.p_value or 0) < level) != (name == "kpss"))
                cells += used
                cells += [
                    report.Number(result.statistic, decimals=2),
                    report.Number(result.p_value, "p_value"),
                ]
            verdict = "mixed" if len(stationary) > 1 else "stationary" if True in stationary else "unit_root"
            cells.append(words(f"series.unit_roots.{verdict}") if stationary else None)
            rows.append(Row(cells, rule_above=differences and each is variable))
    pair = [words("tables.tests.value"), words("tables.p_value")]
    columns_of = [[words("series.label.lags")] * (name in _WITH_LAGS) + pair for name in names]
    header = ["", "T", *(text for each in columns_of for text in each), words("series.unit_roots.verdict")]
    spanners = [
        ("", 2),
        *((_SHORT[name], len(each)) for name, each in zip(names, columns_of, strict=True)),
        ("", 1),
    ]
    told = [
        words(f"series.unit_roots.{'trend' if trend else 'constant'}"),
        words("series.unit_roots.null", level=percent(level)),
    ]
    told += [words("series.unit_roots.kpss")] if "kpss" in names else []
    told += (
        [words("series.unit_roots.lags", criterion=lags.upper())]
        if isinstance(lags, str) and set(names) & set(_WITH_LAGS)
        else []
    )
    return report.Table(
        header, rows, words("series.unit_roots.title"), [*told, *dict.fromkeys(notes)], spanners
    )


def _run(
    name: str, own: Series, lags: int | Criterion, *, trend: bool
) -> tuple[report.TestResult, list[Cell]]:
    """The result, and a cell for its lags if it has lagged differences."""
    if name in _PLAIN:
        return _PLAIN[name](own, None, trend=trend), []
    count = chosen_lags(own.values[:, 0], own.order, lags, None, 1 + trend)[0]
    return _WITH_LAGS[name](own, count, None, trend=trend), [report.Number(count, "count")]
