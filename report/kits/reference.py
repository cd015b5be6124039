"""The page of the manual that lists every public name.

`python -m report.kits.reference docs/api.md` writes that page again.
"""

import ast
import importlib
import re
import sys
from pathlib import Path

_KITS = ("stats", "series", "tables", "charts", "text", "columns", "adoption", "designs", "r")
_INTRODUCTION = """\
# Public names

<!-- Written from the docstrings by `python -m report.kits.reference docs/api.md`. -->

[Plugins](plugins.md) shows these in use, and Python's `help` gives each in full. Most plugins need only
`import report`. The kits hold what the built-in steps share. Any other module may change
between releases.
"""


def _source(module: str) -> str:
    return Path(importlib.import_module(module).__file__ or "").read_text(encoding="utf-8")


def summary_of(module: str, name: str) -> str:
    """The first paragraph of a docstring, or else the `#:` comment above an assignment."""
    source = _source(module)
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            return " ".join((ast.get_docstring(node) or "").partition("\n\n")[0].split())
        for alias in node.names if isinstance(node, ast.ImportFrom) else ():
            if (alias.asname or alias.name) == name:
                origin = getattr(node, "module", "")
                inner = f"{origin}.{alias.name}"
                if inner in sys.modules and getattr(sys.modules[origin], alias.name) is sys.modules[inner]:
                    return (sys.modules[inner].__doc__ or "").partition("\n")[0]
                return summary_of(origin, alias.name)
    found = re.search(rf"(?m)((?:^ *#: .*\n)+)(?:\w+.*=.*\n)*? *(?:\w+, )*{name}\b", source)
    return " ".join(found[1].replace("#:", "").split()) if found else ""


def public_names() -> dict[str, dict[str, str]]:
    """Each module's names, with their summaries."""
    modules = ["report.public", *(f"report.kits.{kit}" for kit in _KITS)]
    return {
        module: {name: summary_of(module, name) for name in importlib.import_module(module).__all__}
        for module in modules
    }


def api_page() -> str:
    parts = [_INTRODUCTION.strip()]
    for module, names in public_names().items():
        lead = importlib.import_module(module).__doc__ or ""
        if module == "report.public":
            module, lead = "report", "Beside the five decorators, `build`, `NotApplicable` and `ReportError`:"
        rows = [f"| `{name}` | {summary.replace('|', '&#124;')} |" for name, summary in names.items()]
        parts += [f"## {module}", lead.partition("\n")[0], "\n".join(["| name | is |", "|---|---|", *rows])]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(api_page(), encoding="utf-8", newline="\n")
