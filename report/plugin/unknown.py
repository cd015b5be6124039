"""What to say of a step that no plugin provides."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

from report.errors import ReportError, suggest
from report.plugin.files import PluginFile
from report.plugin.marks import Kind
from report.plugin.plugin import PLACES, Plugin

_SURELY_A_TYPO = 0.8
#: Names from R, Stata and textbooks, and ours for the same thing.
_OURS = {
    **dict.fromkeys(("lm", "reg", "regress", "wls"), "ols"),
    **dict.fromkeys(("bp", "bptest", "hettest"), "breusch_pagan"),
    **dict.fromkeys(("bg", "bgtest", "bgodfrey"), "breusch_godfrey"),
    **dict.fromkeys(("dw", "dwtest", "dwatson"), "durbin_watson"),
    **dict.fromkeys(("mutate", "gen", "generate"), "derive"),
    **dict.fromkeys(("wald", "linearhypothesis"), "hypothesis"),
    "jb": "jarque_bera",
    "ovtest": "reset",
    "dfuller": "adf",
    "white": "robust",
    "hac": "newey_west",
    "iid": "classical",
    **dict.fromkeys(("table", "esttab", "modelsummary", "stargazer", "etable"), "compare"),
    **dict.fromkeys(("fan_chart", "fanchart"), "forecast_plot"),
    **dict.fromkeys(("event_study", "iplot", "ggdid"), "event_plot"),
    "accuracy": "compare_forecasts",
    **dict.fromkeys(("csdid", "att_gt", "callaway_santanna"), "did"),
    "ln": "log",
    "re": "random_effects",
}
#: What other programs do in a step, and how it is done here.
_ELSEWHERE = {
    **dict.fromkeys(
        ("drop_na", "dropna", "na.omit"), "Leave it out: each model drops its own incomplete rows."
    ),
    **dict.fromkeys(
        ("select", "sort", "arrange"), "Leave it out: models choose their columns, and `time` orders rows."
    ),
}
_OTHER_ESTIMATORS = {
    **dict.fromkeys(("iv", "2sls", "tsls", "ivreg"), "Put instruments in the formula: `y ~ x | endog ~ z`."),
    **dict.fromkeys(("fe", "within", "fixed_effects"), "Put fixed effects in the formula: `y ~ x | firm`."),
    **dict.fromkeys(("sun_abraham", "sunab"), "Write `estimator: {did: sun_abraham}`."),
    "twfe": "Write `estimator: {did: twfe}`, or put the effects in the formula: `y ~ x | firm + year`.",
}


def unknown_step(
    kind: Kind, name: str, plugins: Sequence[Plugin], files: Iterable[PluginFile]
) -> ReportError:
    return ReportError(f"there is no {kind} `{name}`", _remedy(kind, name, plugins, files))


def _remedy(kind: Kind, name: str, plugins: Sequence[Plugin], files: Iterable[PluginFile]) -> str:
    names, folded = (
        [plugin.name for plugin in plugins if plugin.kind == kind],
        unicodedata.normalize("NFKC", name).casefold(),
    )
    for plugin in plugins:
        if plugin.name == name and _OURS.get(folded) not in names:
            return f"It is one of the {plugin.kind}s: write it under `{PLACES[plugin.kind]}:`."
    unmarked = re.compile(rb"^def %b\(" % re.escape(name.encode("utf-8", "replace")), re.MULTILINE)
    for file in files:
        if not file.built_in and unmarked.search(file.source):
            return f"Put `@report.{kind}` on the line above `def {name}` in {file.path}."
    if (call := re.fullmatch(r"(\w+)(?:\((.+)\)| (.+))", name)) and call[1] in names:
        given = (call[2] or call[3]).replace("，", ",")
        step = f"{call[1]}: [{given}]" if "," in given and "=" not in given else f"{call[1]}: {given}"
        return (
            f"Write `{PLACES[kind]}: {{{step}}}`."
            if kind in ("estimator", "covariance")
            else f"Write `- {step}`."
        )
    if kind == "estimator" and folded in _OTHER_ESTIMATORS:
        return _OTHER_ESTIMATORS[folded]
    if kind == "transform" and folded in _ELSEWHERE:
        return _ELSEWHERE[folded]
    if _OURS.get(folded) in names or difflib.get_close_matches(folded, names, cutoff=_SURELY_A_TYPO):
        return suggest(_OURS[folded] if _OURS.get(folded) in names else folded, names)
    if kind == "output" and (name.count(" ") > 1 or name.startswith("#") or not name.isascii()):
        return "Words for the reader go in a `text` step: `- text: ...`."
    column = f" To make a column, write `- derive: {{{name}: ...}}`." if kind == "transform" else ""
    where = "Your own are found in plugins/, by `--plugins PATH`, or by a schedule's `plugins:`."
    return f"{suggest(name, names, f'{kind}s')}{column} {where}"
