import report
from report.builtin.transforms import _r


@report.transform(r=_r.rename)
def rename(data: report.Dataset, *, columns: dict[str, str]) -> report.Dataset:
    """Give columns new names, written as `old: new`. Labels, units, `time` and `unit` follow them.

    Example:
        rename: {Country Name: country, GDPC96: gdp}
    """
    for old, new in columns.items():
        if not data.find(old) and data.find(new):
            raise report.ReportError(
                f"unknown column `{old}`", f"The old name comes first: did you mean `{new}: {old}`?"
            )
    new_names = {data.resolve(old): new.strip() for old, new in columns.items()}
    after = [new_names.get(name, name) for name in data.names]
    for new in new_names.values():
        if not new or after.count(new) > 1:
            cause = f"two columns would be called `{new}`" if new else "a new name is empty"
            raise report.ReportError(cause, "Choose another name.")
    return data.renamed(new_names)
