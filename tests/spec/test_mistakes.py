"""Each mistake is told at its own line, with what to type instead."""

import pytest

from report.errors import Problems, ReportError
from report.spec.load import load_spec

DATA = "dataset: a.csv\n"
MODEL = DATA + "models:\n  m:\n    formula: y ~ x\n"

#: The spec, the line at fault, and words that the cause or the remedy must hold.
MISTAKES = {
    "tab": ("dataset:\n\tpath: a.csv", 2, "Use two spaces"),
    "tab after spaces": (MODEL + "  \tse: hc1", 5, "Use two spaces"),
    "full-width colon first": ("title：消费\n" + DATA, 1, "Type `title: 消费`"),
    "full-width colon later": (DATA + "title：消费\nlanguage: en", 2, "Type `title: 消费`"),
    "full-width colon alone": ("dataset：a.csv", 1, "Type `dataset: a.csv`"),
    "full-width colon in the dataset": ("dataset:\n  path：a.csv\n  time：year", 2, "Type `path: a.csv"),
    "full-width colon in a step": (DATA + "transforms:\n  - log：x", 3, "Type `log: x`"),
    "full-width colon in models": (DATA + "models:\n  m：y ~ x", 3, "Type `m: y ~ x`"),
    "full-width colon in a model": (DATA + "models:\n  m:\n    formula：y ~ x", 4, "Type `formula: y ~ x`"),
    "full-width colon in braces": ("dataset: {path: a, time：year}", 1, "Type `time: year`"),
    "full-width comma": (DATA + "transforms:\n  - log: [收入，消费]", 3, "Type `收入, 消费`"),
    "full-width comma in braces": ("dataset: {path: a，time: t}", 1, "{path: a, time: t}"),
    "full-width brackets": (DATA + "transforms:\n  - log: 【a, b】", 3, "Type `[a, b]`"),
    "curly quotes": ("dataset: “a.csv”", 1, 'Type `"a.csv"`'),
    "full-width indent": ("dataset:\n\u3000path: a.csv", 2, "full-width or no-break space"),
    "no-break indent": ("dataset:\n\xa0\xa0path: a.csv", 2, "full-width or no-break space"),
    "no space after a colon": (DATA + "title:Hello\nlanguage: en", 2, "Type `title: Hello`"),
    "no space in braces": (MODEL + "    predict: [{x:1}]", 5, "Type `x: 1`"),
    "no space after a dash": (DATA + "transforms:\n  - origin\n  -log: x", 4, "Type `- log: x`"),
    "no space after any dash": (DATA + "transforms:\n  -log: x", 3, "`- log: ...`"),
    "no colon": (DATA + "models\n  m: y ~ x", 2, "Type `models:`"),
    "no colon in a model": (DATA + "models:\n  m\n    formula: y ~ x", 3, "Type `m:`"),
    "equals for a colon": (DATA + "title = Hello\npaper: A4", 2, "key: value"),
    "unquoted braces": (DATA + "outputs:\n  - text: {{ m.stats.n }}", 3, "Put the text in quotes"),
    "unquoted braces and more": (DATA + "outputs:\n  - text: {{ m.stats.n }} rows", 3, "text: |"),
    "colon in a title": ("title: Part 1: income\n" + DATA, 1, 'title: "Part 1: income"'),
    "colon late in a paragraph": (DATA + f"outputs:\n  - text: {'word ' * 99}thus: b", 3, "holds `: `"),
    "colon on a text's next line": (DATA + "outputs:\n  - text: One\n      and thus: two", 4, "`text: |`"),
    "two keys on a line": (MODEL + "    se: newey_west: 2", 5, "Type `se: {newey_west: 2}`"),
    "equals for a name": (MODEL + "    estimates: k = 1 / x", 5, "Write `k: 1 / x`"),
    "several values at a point": (MODEL + "    predict: {x: [1, 2]}", 5, "[{x: 1}, {x: 2}]"),
    "several datasets": ("dataset: [a.csv, b.csv]", 1, "glob"),
    "data for dataset": ("data: a.csv", 1, "Did you mean `dataset`"),
    "plugins in a spec": (DATA + "plugins: mine.py", 2, "cannot name code"),
    "missing style sheet": (DATA + "css: mine.css", 2, "no file `mine.css`"),
    "no-break space after a colon": ("title:\xa0A\n" + DATA, 1, "no-break space"),
    "no-break space in a step": (DATA + "transforms:\n  - log:\xa0x", 3, "no-break space"),
    "markdown fence": (f"```yaml\n{DATA}```", 1, "Remove this line"),
    "backtick first": (DATA + "models:\n  m: `a b` ~ x", 3, 'm: "`a b` ~ x"'),
    "bold first": (DATA + "outputs:\n  - text: **Note** this", 3, '- text: "**Note** this"'),
    "quote first": (DATA + "transforms:\n  - filter: 'a' == x", 3, "- filter: \"'a' == x\""),
    "text beside its bar": (DATA + "outputs:\n  - text: | Hello", 3, "next line"),
    "windows path": ('dataset: "C:\\Users\\a.csv"', 1, "single quotes"),
    "windows path with no bad escape": ('dataset: "data\\new\\table.csv"', 1, "single quotes"),
    "TeX in double quotes": (DATA + 'title: "On $\\beta$"', 2, "single quotes"),
    "open quote": ('title: "Hello\n' + DATA, 1, "not closed"),
    "open bracket": (DATA + "formats: [html, pdf\npaper: A4", 2, "not closed"),
    "bare tag": (DATA + "transforms:\n  - filter: ! is.na(x)", 3, '- filter: "! is.na(x)"'),
    "named tag": (DATA + "transforms:\n  - filter: !is.na(x)", 3, '- filter: "!is.na(x)"'),
    "python tag": ("dataset: !!python/object/apply:os.getcwd []", 1, "tag"),
    "cut in braces": (DATA + "transforms:\n  - derive: {z: lag(x, 2)}", 3, "`lag(x` is cut at a comma"),
    "cut in brackets": (DATA + "expect: [round(a, 2) > 0]", 2, "block style"),
    "cut label": ("dataset: {path: a, labels: {x: Income, real}}", 1, "`Income` is cut at a comma"),
    "thousands mark": (MODEL + "    predict: [{x: 1,100}]", 5, "cut at a comma"),
    "cut at a comment": (DATA + "transforms:\n  - filter: a == 'No #1'", 3, "\"a == 'No #1'\""),
    "cut title": (DATA + "title: Homework #3", 2, '"Homework #3"'),
    "heading read as a comment": (DATA + "outputs:\n  - text: ## Result", 3, '"## Result"'),
    "mark read as a comment": ("dataset:\n  path: a\n  missing: #N/A", 3, '"#N/A"'),
    "repeated key": (DATA + "models:\n  m: y ~ x\n  m: y ~ z", 4, "already on line 3"),
    "second document": (DATA + "---\ntitle: x", 3, "---"),
    "unknown anchor": (DATA + "params: &base {}\nmodels: *bsae", 3, "Did you mean `base`"),
    "alias of itself": (DATA + "params: &a {b: *a}", 2, "no anchor"),
    "merge of text": (DATA + "params: {<<: x}", 2, "only merge mappings"),
    "misspelt key": (DATA + "modles: {}", 2, "Did you mean `models`"),
    "misspelt dataset": ("datset: a.csv", 1, "Did you mean `dataset`"),
    "misspelt dataset key": ("dataset:\n  path: a\n  lables: {}", 3, "Did you mean `labels`"),
    "misspelt model key": (MODEL + "    wieghts: w", 5, "Did you mean `weights`"),
    "stata's name": (MODEL + "    vce: robust", 5, "Did you mean `se`"),
    "cluster as a key": (MODEL + "    cluster: firm", 5, "se: {cluster: "),
    "dataset key outdented": (DATA + "time: year", 2, "under `dataset:`"),
    "dataset key under a path": (DATA + "  time: year", 2, "path: a.csv"),
    "model key outdented": (MODEL + "  se: hc1", 5, "indent"),
    "model key under a formula": (DATA + "models:\n  m: y ~ x\n    se: hc1", 4, "formula: y ~ x"),
    "model with no name": (DATA + "models:\n  formula: y ~ x\n", 3, "Give the model a name"),
    "models as a list": (DATA + "models:\n  - m: y ~ x", 2, "no dash"),
    "no formula": (DATA + "models:\n  m: {se: hc1}", 3, "Add `formula:`"),
    "ragged indent": (MODEL + "   se: hc1", 5, "Line up"),
    "mapping for a list": (DATA + "transforms:\n  log: x", 3, "`- log: ...`"),
    "names with no brackets": (MODEL + "    tests: white, reset", 5, "Type `[white, reset]`"),
    "option outdented": (MODEL + "    tests:\n      - ljung_box:\n        lags: 2", 7, "ljung_box: {lags:"),
    "option beside a value": (DATA + "outputs:\n  - anova: m\n    title: A", 4, "name every option"),
    "list for one step": (MODEL + "    se: [hc1, hc3]", 5, "one step"),
    "list for one column": (MODEL + "    weights: [a, b]", 5, "one column"),
    "percent": (DATA + "confidence: 95", 2, "Type `confidence: 0.95`"),
    "percent sign": (DATA + "confidence: 90%", 2, "Type `confidence: 0.9`"),
    "level of significance": (DATA + "confidence: 0.01", 2, "Type `confidence: 0.99`"),
    "format": (DATA + "formats: [html, pfd]", 2, "Did you mean `pdf`"),
    "language": (DATA + "language: zh", 2, "en, zh-Hans, zh-Hant"),
    "decimal": ("dataset: {path: a, decimal: comma}", 1, '".", ","'),
    "encoding": ("dataset: {path: a, encoding: chinese-simple}", 1, "gbk"),
    "rows": ("dataset: {path: a, rows: many}", 1, "whole number"),
    "rows as a truth value": ("dataset: {path: a, header_row: true}", 1, "whole number"),
    "path and query": ("dataset:\n  path: a\n  query: SELECT 1", 3, "both `path` and `query`"),
    "query alone": ("dataset:\n  query: SELECT 1", 2, "database_env"),
    "no source": ("dataset:\n  time: year", 1, "path: FILE"),
    "run_date declared": (DATA + "params: {run_date: 2020}", 2, "--set run_date"),
    "control character": (DATA + "title: a\x07", 2, "control character"),
    "two encodings": (DATA.encode("utf-8-sig") + "title: 消费函数".encode("gbk"), 2, "encoding UTF-8"),
    "a formula for the models": (DATA + "models: y ~ x", 2, "indent `first: y ~ x`"),
    "a list of formulas": (DATA + "models:\n  - y ~ a:b", 2, "indent `first: y ~ a:b`"),
    "a schedule": ("plugins: mine\njobs: {}", None, "report schedule FILE"),
    "empty": ("# nothing yet\n", None, "dataset: FILE"),
    "blank dataset": ("dataset:", 1, "`dataset` has no value"),
    "no dataset": ("title: x", None, "Add `dataset:`"),
}


def errors_of(tmp_path, content):
    path = tmp_path / "spec.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode() + b"\n")
    with pytest.raises(ReportError) as caught:
        load_spec(path)
    return caught.value.errors if isinstance(caught.value, Problems) else (caught.value,)


@pytest.mark.parametrize(("content", "line", "said"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_gets_one_message_at_its_line(tmp_path, content, line, said):
    (error,) = errors_of(tmp_path, content)
    assert said in f"{error.cause} {error.remedy}"
    assert (error.location.file, error.location.line) == (str(tmp_path / "spec.yaml"), line)
    assert error.remedy


def test_all_faults_are_told_at_once_in_the_order_of_their_lines(tmp_path):
    text = """\
outputs: {anova: m}
dataset: {path: a, tme: t}
confidence: 95
models:
  m: {formula: y ~ x, subset: ! a}
  n: {formla: y ~ x}
paper: A4
paper: A4"""
    assert [error.location.line for error in errors_of(tmp_path, text)] == [1, 2, 3, 5, 6, 8]


@pytest.mark.parametrize(
    "text",
    [
        "dataset: {path: 'https://example.org/a.csv?key=SECRET', tme: t}",
        "dataset: {path: 'https://me:SECRET@example.org/a.csv', tme: t}",
        "dataset: {query: x, database_env: 'postgresql://me:SECRET@localhost/db'}",
        "dataset: {query: x, database_env: host=localhost password=SECRET}",
        "dataset: a\nconfidence: https://example.org/SECRET/a.csv",
        "dataset: https://example.org/a?SECRET: b",
    ],
)
def test_no_message_shows_the_secret_in_an_address(tmp_path, text):
    assert "SECRET" not in "".join(map(str, errors_of(tmp_path, text)))


def test_a_missing_spec_names_the_nearest_file(tmp_path):
    (tmp_path / "wages.yaml").touch()
    with pytest.raises(ReportError, match=r"Did you mean `.*wages\.yaml`"):
        load_spec(tmp_path / "wage.yaml")


@pytest.mark.parametrize(
    ("title", "encoding"),
    [("消费函数", "gbk"), ("一元线性回归", "gbk"), ("消費函數", "big5"), ("Demande d’été", "cp1252")],
)
def test_a_spec_saved_in_windows_own_encoding_is_no_mistake(tmp_path, title, encoding):
    (tmp_path / "spec.yaml").write_bytes(f"title: {title}\n{MODEL}".encode(encoding))
    assert load_spec(tmp_path / "spec.yaml").title == title


def test_a_format_may_be_called_by_its_program(write_spec):
    assert load_spec(write_spec(DATA + "formats: [Word, PDF]")).formats == ("docx", "pdf")
