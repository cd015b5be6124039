import report
from report.kits.tables import Cell
from report.kits.text import percent


@report.output
def cointegration_rank(words: report.Words, *, model: report.Model) -> list[report.Table]:
    """The trace test of each cointegrating rank, from the model's `johansen` test.

    Example:
        cointegration_rank: economy
    """
    tables, level = [], round(1 - model.confidence, 10)
    for test in model.tests:
        if (frame := model.tables.get(f"{test.id}_ranks")) is None:
            continue
        rows: list[list[Cell]] = [
            [
                f"r ≤ {row['rank']}" if row["rank"] else "r = 0",
                report.Number(row["eigenvalue"], decimals=4),
                *(report.Number(row[key], decimals=2) for key in ("max_eigenvalue", "statistic")),
                report.Number(row["p_value"], "p_value"),
            ]
            for row in frame.iter_rows(named=True)
        ]
        rank = next((rank for rank, p_value in enumerate(frame["p_value"]) if p_value >= level), None)
        verdict = words(
            f"series.johansen.{'full' if rank is None else 'rank'}", rank=rank, level=percent(level)
        )
        header = [
            words(f"series.johansen.{key}") for key in ("eigenvalue", "max_eigenvalue", "trace", "p_value")
        ]
        title = words("series.johansen.table")
        tables.append(report.Table([words("tables.tests.null"), *header], rows, title, [verdict, test.note]))
    if not tables:
        raise report.NotApplicable("it has no test of cointegrating rank", "Add `johansen` to its `tests`.")
    return tables
