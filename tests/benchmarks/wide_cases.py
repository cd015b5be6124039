"""What wide.py times. Given a size, a case writes its data in the working folder and returns its spec."""

import gzip
import sqlite3
import zipfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pyreadstat
import yaml
from simulated import outcomes, panel, time_series

from report.plugin.registry import Registry

RIGHT = "x0 + x1 + x2 + x3 + x4"
PLAIN = f"y ~ {RIGHT}"
INSTRUMENTED = {"formula": "y ~ x0 + x1 + x2 | endogenous ~ x4 + z"}
LOGIT_WITH_LEVELS = {"formula": "binary ~ x0 + factor(level)", "estimator": "logit"}


@dataclass(frozen=True)
class Case:
    """`size` is the larger of the two."""

    kind: str
    name: str
    spec: Callable[[int], dict]
    size: int = 1_000_000
    unit: str = "rows"
    format: str = "json"


def noise(rows, columns):
    values = np.random.default_rng(0).normal(size=(rows, columns + 1)).round(6)
    return pl.from_numpy(values, ["y", *(f"x{place}" for place in range(columns))])


def chained(rows):
    """Workers who move only between neighbouring firms: the worst case for alternating projections."""
    firm = pl.col("unit") // 5 + (pl.col("period") == 0)
    return panel(rows).with_columns(firm=firm)


def saved(name, make, write=pl.DataFrame.write_parquet):
    if not Path(name).exists():
        write(make(), name)
    return name


def panel_file(rows):
    return saved(f"panel-{rows}.parquet", lambda: panel(rows))


def write_workbook(frame, name):
    """The sheet's XML is made by polars, as a library would take minutes over 100 MB."""
    frame.head(0).write_excel(f"{name}.head", autofilter=False)
    line = pl.int_range(2, pl.len() + 2)
    cells = [
        pl.format(f'<c r="{chr(65 + place)}{{}}" t="inlineStr"><is><t>{{}}</t></is></c>', line, column)
        if dtype == pl.String
        else pl.format(f'<c r="{chr(65 + place)}{{}}"><v>{{}}</v></c>', line, column)
        for place, (column, dtype) in enumerate(frame.schema.items())
    ]
    rows = frame.select(pl.format('<row r="{}">{}</row>', line, pl.concat_str(cells))).to_series()
    body = f"{rows.str.join().item()}</sheetData>".encode()
    with (
        zipfile.ZipFile(f"{name}.head") as head,
        zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for part in head.namelist():
            book.writestr(part, head.read(part).replace(b"</sheetData>", body))


def write_messy(frame, name):
    """A title, a footnote, GBK, semicolons, decimal commas, currency signs, thousands marks and gaps."""
    money = pl.format("￥{}.234,50", (pl.col("y").abs() * 100).cast(int) + 1)
    frame = frame.with_columns(
        y=pl.when(pl.col("row") % 97 == 0).then(pl.lit("..")).otherwise(money),
        region=pl.col("region").replace({"north": "华北地区", "south": "华南; 沿海"}),
    )
    table = frame.write_csv(separator=";", decimal_comma=True, float_precision=4, line_terminator="\r\n")
    Path(name).write_bytes(f"各地区居民收入调查\r\n\r\n{table}\r\n资料来源：模拟数据\r\n".encode("gbk"))


def write_gzip(frame, name):
    Path(name).write_bytes(gzip.compress(frame.write_csv().encode(), 1))


def write_database(frame, name):
    with closing(sqlite3.connect(name)) as database, database:
        database.execute(f"create table panel ({', '.join(frame.columns)})")
        database.executemany(f"insert into panel values ({', '.join('?' * frame.width)})", frame.iter_rows())


def fitted(dataset, formula=PLAIN, outputs=(), others=None, **model):
    """One model and nothing else, unless more is asked for."""
    models = {**(others or {}), "m": {"formula": formula, "tests": [], **model}}
    return {"dataset": dataset, "models": models, "outputs": list(outputs)}


def automatic(dataset, **models):
    """The default tests and the report that is laid out unasked."""
    return {"dataset": dataset, "models": models}


def series(rows):
    return {"path": panel_file(rows), "time": "row"}


def many_terms(terms):
    return saved(f"terms-{terms}.parquet", lambda: noise(20_000, terms))


def many_levels(levels):
    make = lambda: panel(20_000).with_columns(level=pl.col("row") % levels)  # noqa: E731
    return saved(f"levels-{levels}.parquet", make)


def many_models(count):
    path = saved("panel-200000.csv", lambda: panel(200_000), pl.DataFrame.write_csv)
    return automatic(path, **{f"m{i}": f"y ~ x{i % 5} + I(z * (period > {i // 5}))" for i in range(count)})


def many_groups(groups):
    spec = automatic(panel_file(200_000), m={"formula": PLAIN, "by": "group"})
    return spec | {"transforms": [{"derive": {"group": f"round(row / {200_000 // groups} - 0.4999)"}}]}


def many_columns(columns):
    path = saved(f"columns-{columns}.csv", lambda: noise(1000, columns), pl.DataFrame.write_csv)
    return automatic(path, m=PLAIN)


def long_chain(steps):
    chain = {f"d{i + 1}": f"d{i} * 0.99 + x{i % 5}" for i in range(steps)}
    spec = automatic(panel_file(100_000), m=f"y ~ d{steps} + z")
    return spec | {"transforms": [{"derive": {"d0": "x0", **chain}}]}


def long_report(models):
    """Over two pages for each model."""
    parts = ("equation", "coefficients", "interpretation", "fit_plot", "residual_plot", "qq_plot", "tests")
    names = [f"m{i}" for i in range(models)]
    spec = automatic(panel_file(200), **{name: f"y ~ x{i % 5} + z" for i, name in enumerate(names)})
    return spec | {"outputs": [{part: name} for name in names for part in (*parts, "assumptions")]}


def long_table(rows):
    return fitted(
        panel_file(rows), outputs=[{"data": {"columns": ["unit", "region", "y", "x0"], "rows": rows}}]
    )


def reading(suffix, write):
    def spec(rows):
        path = saved(f"panel-{rows}.{suffix}", lambda: panel(rows), write)
        return fitted({"database": path, "query": "select * from panel"} if suffix == "sqlite" else path)

    return spec


def hard(name, spec, size, unit, form="html"):
    return Case("hard", name, spec, size, unit, form)


HARD = [
    hard("terms", lambda k: automatic(many_terms(k), m="y ~ ."), 500, "terms"),
    hard("models", many_models, 50, "models"),
    hard("levels", lambda k: automatic(many_levels(k), m="y ~ x0 + factor(level)"), 5000, "levels"),
    hard("logit_levels", lambda k: automatic(many_levels(k), m=LOGIT_WITH_LEVELS), 200, "levels"),
    hard(
        "clusters",
        lambda g: automatic(
            saved(f"pairs-{g}.parquet", lambda: panel(3 * g).with_columns(unit=pl.col("row") % g)),
            m={"formula": PLAIN, "se": {"cluster": "unit"}},
        ),
        1_000_000,
        "clusters",
    ),
    hard(
        "badly_connected",
        lambda n: automatic(saved(f"chain-{n}.parquet", lambda: chained(n)), m=f"{PLAIN} | unit + firm"),
        1_000_000,
        "rows",
    ),
    hard(
        "long_series",
        lambda n: automatic(series(n), m={"formula": PLAIN, "se": "newey_west", "tests": ["durbin_watson"]}),
        1_000_000,
        "rows",
    ),
    hard("long_table", long_table, 3000, "rows", "pdf"),
    hard("groups", many_groups, 300, "groups"),
    hard("columns", many_columns, 5000, "columns"),
    hard("derive_chain", long_chain, 500, "steps"),
    hard("workbook", reading("xlsx", write_workbook), 500_000, "rows", "json"),
    hard("messy_csv", reading("messy.csv", write_messy), 2_000_000, "rows", "json"),
]
INPUTS = {
    "csv": pl.DataFrame.write_csv,
    "csv.gz": write_gzip,
    "parquet": pl.DataFrame.write_parquet,
    "arrow": pl.DataFrame.write_ipc,
    "json": pl.DataFrame.write_json,
    "jsonl": pl.DataFrame.write_ndjson,
    "sqlite": write_database,
    "dta": pyreadstat.write_dta,
    "sav": pyreadstat.write_sav,
    "xpt": pyreadstat.write_xport,
}

#: Estimators, covariances and tests that have a case here are timed by methods.py.
_METHODS = yaml.safe_load(Path(__file__).with_name("methods.yaml").read_text(encoding="utf-8"))
METHODS = {
    name: case for cases in _METHODS.values() if isinstance(cases, dict) for name, case in cases.items()
}
#: A step that is not listed here is run by its bare name.
OPTIONS = {
    "aggregate": {"by": "unit"},
    "demean": {"columns": ["y", "x0"], "by": "unit"},
    "derive": {"growth": "diff(y) / lag(positive)", "share": "positive / sum(positive, by = unit)"},
    "factor": {"column": "period"},
    "filter": "x0 > 0 & region != 'west'",
    "log": ["positive"],
    "longer": {"keep": ["unit", "region", "row", "y", *RIGHT.split(" + ")]},
    "match": {"formula": "joined ~ x0 + x1"},
    "rename": {"z": "instrument"},
    "sample": {"share": 0.5},
    "wider": {"columns": ["y", "x0"], "names_from": "period", "by": "unit"},
    "winsorize": ["y", "x0"],
    "nls": {"start": {"a": 0, "b": 1, "g": 1}},
    "cluster": ["unit", "period"],
    "chow": "x0 > 0",
    "goldfeld_quandt": {"order_by": "x0"},
    "hausman": "other",
    "hausman_mcfadden": "other",
    "hypothesis": ["x0 = x1", "x2 = 0"],
    "nested": "other",
    "correlogram": "y",
    "lag_order": ["y", "arma"],
    "mediation": {"treatment": "x0", "mediators": "other", "outcome": "m", "draws": 99},
    "spec_curve": ["m", "other"],
    "text": "The slope is {{ m.coef.x0 }}.",
}
#: Steps that take the data and the model of a case in methods.yaml.
LIKE = {
    **dict.fromkeys(("balance", "overlap_plot"), "aipw"),
    **dict.fromkeys(("bandwidth_plot", "density_plot", "rd_plot"), "rd"),
    **dict.fromkeys(("forecasts", "forecast_plot", "impulse_plot", "variance_shares"), "var"),
    **dict.fromkeys(("acf_plot", "correlogram", "engle_granger", "lag_order", "unit_roots"), "prais_winsten"),
    "cointegration_rank": "johansen",
    "compare_forecasts": "prais_winsten",
    "event_plot": "did",
    "harvey_collier": "qlr",
    "lag_choice": "ardl",
    "model_table": "var",
    "opg": "logit",
    "placebo_plot": "placebo",
    "stability_plot": "qlr",
    "survival_plot": "cox",
    "system_fit": "sur",
    "volatility_plot": "garch",
}
#: What a step needs of its model, beyond `PLAIN`.
MODELS = {
    "probit": {"formula": f"binary ~ {RIGHT}"},
    "poisson": {"formula": f"count ~ {RIGHT}"},
    "hausman_mcfadden": {
        "formula": "grade ~ x0",
        "estimator": "multinomial",
        "others": {"other": {"formula": "grade ~ x0", "estimator": "multinomial", "subset": "grade < 3"}},
    },
    "mediation": {"formula": "y ~ x0 + latent", "others": {"other": {"formula": "latent ~ x0", "tests": []}}},
    "key_estimates": {"formula": "y ~ x0 + I(x0^2)"},
    "quantile_plot": {"estimator": {"quantile": [0.25, 0.5, 0.75]}},
    **{name: {"forecast": 8} for name in ("forecasts", "forecast_plot")},
    **{name: {"estimator": "ols"} for name in ("acf_plot", "correlogram", "engle_granger", "unit_roots")},
    "compare_forecasts": {
        **(_RIVAL := {"formula": "y ~ lag(y)", "estimator": "ols", "forecast": {"steps": 2, "backtest": 5}}),
        "others": {"other": _RIVAL | {"formula": "y ~ 1", "tests": []}},
    },
    "nls": {"formula": "curve ~ a + b * exp(x0 / 3)^g"},
    "hausman": {
        "estimator": "random_effects",
        "others": {"other": {"formula": f"{PLAIN} | unit", "tests": []}},
    },
    **{name: {"others": {"other": {"formula": "y ~ x0", "tests": []}}} for name in ("nested", "spec_curve")},
    "tests": {"tests": ["breusch_pagan", "reset"]},
    "predictions": {"predict": [dict.fromkeys(RIGHT.split(" + "), 1)]},
    "marginal_effects": {"formula": f"binary ~ {RIGHT} + region", "estimator": "logit"},
    **dict.fromkeys(("sargan", "weak_instruments", "wu_hausman", "first_stage"), INSTRUMENTED),
}


def step_case(kind, name):
    def spec(rows):
        options = None if (kind, name) == ("output", "sample") else OPTIONS.get(name)
        if name == "join":
            other = saved(f"other-{rows}.parquet", lambda: panel(rows).select("row", w="z").reverse())
            options = {"dataset": other, "by": "row"}
        step = name if options is None else {name: options}
        place = {"covariance": "se", "estimator": kind}.get(kind)
        use = {place: step} if place else {f"{kind}s": [step]}
        like = METHODS.get(LIKE.get(name), {"data": "panel", "model": {}})
        if like.get("data") == "series":
            dataset = {"path": saved(f"series-{rows}.parquet", lambda: time_series(rows)), "time": "row"}
        else:
            dataset = {"path": saved(f"outcomes-{rows}.parquet", lambda: outcomes(rows))}
            if like.get("data") == "panel" and name not in ("wider", "mediation"):
                dataset |= {"unit": "unit", "time": "period"}
        if name == "wider":
            use |= {"formula": "y_1 ~ x0_1"}
        found = fitted(
            panel_file(rows) if name == "longer" else dataset, **like["model"] | MODELS.get(name, {}) | use
        )
        return found | ({"estimates": {"gap": "m.coef.x0 - m.coef.x1"}} if name == "across_models" else {})

    size = {"shapiro_wilk": 5000, "simulation": 2000, "derivation": 2000, "mediation": 50_000}.get(
        name, 200_000
    )
    if name in LIKE:
        size = METHODS[LIKE[name]]["sizes"][1]
    return Case(kind, name, spec, size, format="html" if kind == "output" else "json")


_PLUGINS = Registry.discover((), drop_ins=False)
CASES = [
    *HARD,
    *(Case("input", suffix, reading(suffix, write), 200_000) for suffix, write in INPUTS.items()),
    *(Case("format", form, long_report, 10, "models", form) for form in ("html", "docx", "tex", "xlsx")),
    Case("format", "pdf", long_report, 30, "models", "pdf"),
    *(
        step_case(kind, name)
        for kind in ("transform", "estimator", "covariance", "test", "output")
        for name in _PLUGINS.names(kind)
        if name not in METHODS
    ),
]
