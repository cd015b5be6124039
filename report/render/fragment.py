"""Part of a report as HTML for another page, such as a notebook. Its styles reach nothing outside it."""

import re
from collections.abc import Mapping
from functools import cache

import tinycss2

from report.render.html import blocks_page, style_sheet
from report.render.outline import Outline

_CONTAINER = "report-output"
#: Notebooks stripe and right-align every table, and some have a dark theme.
_OWN = """
html { background: #fff; max-width: 46em; padding: 0.5em 1em; font-size: 15px }
.scroll, .formula { overflow-x: auto }
table { border-collapse: separate; table-layout: auto; color: inherit; font-size: 1em; margin: 0 }
tr, thead, tbody { background: none !important; border: 0 }
"""


def fragment(outline: Outline, drawings: Mapping[str, str]) -> str:
    language, body = outline.document.language, blocks_page(outline, drawings)
    return f'<div class="{_CONTAINER}" lang="{language}"><style>{_scoped_styles()}</style>\n{body}</div>'


@cache
def _scoped_styles() -> str:
    rules = tinycss2.parse_stylesheet(style_sheet("base") + _OWN, skip_comments=True, skip_whitespace=True)
    return "\n".join(
        f"{', '.join(map(_scoped, _selectors(rule.prelude)))} {{{tinycss2.serialize(rule.content)}}}"
        for rule in rules
        if rule.type == "qualified-rule"
    )


def _selectors(prelude: list[object]) -> list[str]:
    selectors = [""]
    for token in prelude:
        if token == ",":
            selectors.append("")
        else:
            selectors[-1] += tinycss2.serialize([token])
    return selectors


def _scoped(selector: str) -> str:
    """The container stands for `html` and `body`. Its class is repeated, to outweigh the page's own rules."""
    root, inner = re.fullmatch(r"\s*(?:html(\[[^\]]*\])?)?\s*(?:body\b)?(.*)", selector, re.DOTALL).groups("")  # type: ignore[union-attr]
    return f"{f'.{_CONTAINER}' * 3}{root} {inner}".strip()
