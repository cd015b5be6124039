"""The transforms as R code. Each gives lines that change the data frame `d`."""

from report.kits import r


def derive(step: r.RTransform, *, columns: dict[str, str]) -> str:
    return "\n".join(step.derive(name, expression) for name, expression in columns.items())


def log(step: r.RTransform, *, columns: list[str]) -> str:
    return "\n".join(step.derive(f"log_{name}", f"log(`{name}`)") for name in columns)


def demean(step: r.RTransform, *, columns: list[str], by: list[str] | None) -> str:
    def line(name: str) -> str:
        x = step.column(name)
        mean = (
            step.per_group(x, by, "function(x) mean(x, na.rm = TRUE)") if by else f"mean({x}, na.rm = TRUE)"
        )
        return f"d${step.column(f'demean_{name}')} <- with(d, {x} - {mean})"

    return "\n".join(map(line, columns))


def filter(step: r.RTransform, *, condition: str) -> str:
    return f"d <- d[with(d, {step.expression(condition)}) %in% TRUE, , drop = FALSE]"


def factor(step: r.RTransform, *, column: str, reference: object, levels: object) -> str:
    return "# Each model below lists the levels, with the reference first."


def origin(step: r.RTransform) -> str:
    return "# The formulas below have no constant."


def rename(step: r.RTransform, *, columns: dict[str, str]) -> str:
    return step.rename({step.data.resolve(old): new.strip() for old, new in columns.items()})


def winsorize(step: r.RTransform, *, columns: list[str], share: float, by: list[str] | None) -> str:
    def line(x: str) -> str:
        within = f"function(x) winsorized(x, {share})"
        return f"d${x} <- with(d, {step.per_group(x, by, within) if by else f'winsorized({x}, {share})'})"

    return "\n".join(line(step.column(name)) for name in dict.fromkeys(columns))


def aggregate(step: r.RTransform, *, by: list[str], values: dict[str, str] | list[str] | None) -> str:
    if not isinstance(values, dict):
        values = {name: f"mean(`{name}`)" for name in step.after.names if name not in by}
    keys = [step.name(name) for name in dict.fromkeys(by)]
    summaries = (f"{step.column(name)} = {step.expression(text)}" for name, text in values.items())
    kept = [*keys, *([".period"] if step.data.time in by else [])]
    function = f"function(d) with(d, {r.call('list', *summaries)})"
    return f"d <- {r.call('aggregated', 'd', r.literal(keys), r.literal(kept), function)}"
