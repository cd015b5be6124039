"""`report init --template thesis`: an empirical chapter, with as many sections as the data allow."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from report.cli.first_look import FirstLook, as_yaml, look_at
from report.cli.first_spec import dataset_lines, introduction
from report.errors import Location, ReportError
from report.language.nodes import quoted
from report.text.markdown import CJK
from report.text.phrases import Language, Words

_CONTROLS = 3
_CODE = re.compile("(.+)(代码|编码|编号|名称|代碼|編碼|編號|名稱)")


def thesis_spec(path: str, folder: Path, language: Language | None) -> str:
    """Without a `language`, it is Chinese if a column's name or label is."""
    look = look_at(path, folder)
    measures, policy = look.measures(2 + _CONTROLS, within=True), _policy(look)
    if look.periods or len(measures) < 2:
        raise ReportError(
            "a chapter needs a row for each observation, and at least two columns of numbers",
            "Start with `report init DATA`, whose comments say what to mend.",
            Location(path),
        )
    names = "".join(name + column.label for name, column in look.data.columns.items())
    words = Words(language or ("zh-Hans" if CJK.search(names) else "en"))
    outcome, *others = measures
    regressor, *controls = [policy, *others] if policy else others
    lines = [
        *introduction(look.data),
        f"title: {words('thesis.title')}",
        f"language: {words.language}",
        "style: thesis\nchapter: 4\nappendix: false\nfooter: false\nformats: [docx, pdf]",
        "# template: school.docx\n# bibliography: papers.bib",
        "tables: {decimals: 3, below: t, statistics: [n, adj_r_squared]}",
        "charts: {black_and_white: true, width: 12, height: 6.5}\n",
        *dataset_lines(look, describes_all=False, unit_label=_unit_label(look)),
        f"params:    # {words('thesis.guessed')}",
        f"  y: {as_yaml(quoted(outcome))}",
        f"  x: {as_yaml(quoted(regressor))}",
        f"  controls: [{', '.join(as_yaml(quoted(name)) for name in controls[:_CONTROLS])}]\n",
        *_models(look, words, is_policy=bool(policy), has_controls=bool(controls)),
        *_outputs(words, is_policy=bool(policy), has_controls=bool(controls)),
    ]
    return "\n".join(lines) + "\n"


def _unit_label(look: FirstLook) -> str:
    """Tables should read 企业固定效应, and not 企业代码固定效应."""
    found = _CODE.fullmatch(look.data.label_of(look.unit) or look.unit) if look.unit else None
    return found[1] if found else ""


def _policy(look: FirstLook) -> str | None:
    """A 0/1 column of a panel that stays on once it is on, and that leaves many units untreated."""
    if not (look.unit and look.time):
        return None
    frame = look.frame.drop_nulls([look.unit, *look.time]).sort(look.unit, *look.time)
    for name, dtype in frame.schema.items():
        if dtype.is_numeric() and set(frame[name].unique()) == {0, 1} and "`" not in name:
            steps = pl.col(name).cast(pl.Int8).diff()
            units = frame.group_by(look.unit).agg(low=steps.min(), high=steps.max(), ever=pl.col(name).max())
            if (
                not (units["low"] < 0).any()
                and min((units["high"] > 0).sum(), (units["ever"] == 0).sum()) >= 10
            ):
                return name
    return None


def _models(look: FirstLook, words: Words, *, is_policy: bool, has_controls: bool) -> Iterator[str]:
    effects = f" | {' + '.join(map(quoted, (look.unit, '_'.join(look.time))))}" if look.unit else ""
    errors = f"{{cluster: {as_yaml(look.unit)}}}" if look.unit else "newey_west" if look.time else "robust"
    yield f"defaults: {{se: {errors}, tests: []}}\nmodels:"
    yield f"  steps:\n    formula: {as_yaml('$y ~ $x' + ' + csw0($controls)' * has_controls + effects)}"
    yield "    focus: $x"
    yield f"  base:\n    formula: {as_yaml(f'$y ~ $x + $controls{effects}')}"
    yield f"    focus: $x\n    label: {words('thesis.base')}"
    yield "  trimmed:\n    from: base\n    transforms: [winsorize: {columns: [$y], share: 0.01}]"
    yield f"    label: {words('thesis.trimmed')}"
    if is_policy:
        yield "  shuffled: {from: base, tests: [placebo: $x]}"
        yield "  event: {formula: $y ~ $x, estimator: {did: {window: [-4, 4]}}, tests: [pretrend]}"
    if is_policy and has_controls:
        yield "  matched:\n    from: base\n    weights: match_weight"
        yield "    transforms: [match: {formula: $x ~ $controls, method: kernel}]"
        yield f"    label: {words('thesis.matched')}"
    yield f"  # {words('thesis.more')}"
    yield f"  # iv: $y ~ $controls{effects} | $x ~ INSTRUMENT"
    yield f"  # channel: MEDIATOR ~ $x + $controls{effects}"
    yield "  # groups: {from: base, by: GROUP}\n"


def _outputs(words: Words, *, is_policy: bool, has_controls: bool) -> Iterator[str]:
    def section(name: str, *outputs: str) -> Iterator[str]:
        yield f"  - text: |\n      ## {words(f'thesis.{name}.heading')}\n      {words(f'thesis.{name}.text')}"
        yield from (f"  - {output}" for output in outputs)

    def titled(name: str) -> str:
        return f"title: {words(f'thesis.{name}.heading')}, id: {name}"

    columns = "columns: [$y, $x, $controls]"
    yield "outputs:"
    yield from section(
        "data",
        f"definitions: {{id: variables, text: {{}}}}    # {words('thesis.define')}",
        f"describe: {{{columns}, id: described}}",
        f"correlations: {{{columns}, stars: true, id: correlated}}",
    )
    yield from section("baseline", f"compare: {{models: steps, {titled('baseline')}}}")
    if is_policy:
        yield from section("trends", f"event_plot: {{models: event, {titled('trends')}}}", "tests: event")
        yield from section("placebo", f"placebo_plot: {{model: shuffled, {titled('placebo')}}}")
    checks = "base, trimmed" + ", matched" * (is_policy and has_controls)
    balance = ["balance: matched"] * (is_policy and has_controls)
    yield from section(
        "robust", f"compare: {{models: [{checks}], controls: $controls, {titled('robust')}}}", *balance
    )
    yield "  # - first_stage: iv"
    for name, more in (("iv", ""), ("channel", ""), ("groups", ", difference: $x")):
        yield f"  # - compare: {{models: {name}, controls: $controls{more}, {titled(name)}}}"
