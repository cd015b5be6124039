"""The formats of a report. A new one is a writer in `report/render` and a row here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class OutputFormat:
    """`writer` is `module:function`, and is imported only when its format is asked for.

    It takes the outline, each chart's SVG by anchor, and the files' stem, and returns the files by name.
    `engine` is a module that is slow to load. If there is one, the writer also takes `run`, which calls
    a function in the process that has loaded it.
    """

    writer: str
    aliases: tuple[str, ...] = ()
    has_charts: bool = True
    engine: str = ""


DOCUMENT_FORMATS = {
    "html": OutputFormat("report.render.html:html_files"),
    "pdf": OutputFormat("report.render.pdf:pdf_files", engine="report.render.pdf"),
    "docx": OutputFormat("report.render.word:word_files", ("word",)),
    "tex": OutputFormat("report.render.latex:latex_files", ("latex",)),
    "tabular": OutputFormat("report.render.latex_table:tabular_files", has_charts=False),
    "xlsx": OutputFormat("report.render.excel:excel_files", ("excel",), has_charts=False),
}
#: `json` is the results alone, which every build writes. `r` is the data, with a script that checks them.
FORMAT_NAMES = (*DOCUMENT_FORMATS, "r", "json")
FORMAT_ALIASES = {alias: name for name, each in DOCUMENT_FORMATS.items() for alias in each.aliases}


def format_named(word: str) -> str:
    """Our name for a format that is written as `PDF`, `.docx` or `Word`."""
    name = word.strip(" .").lower()
    return FORMAT_ALIASES.get(name, name)
