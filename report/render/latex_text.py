"""Text, Markdown and mathematics as LaTeX. Whatever users wrote is escaped or checked."""

import re
import unicodedata
from collections.abc import Callable
from urllib.parse import quote

from markdown_it.token import Token

from report.records.formatting import RAISED, TEX_ESCAPES
from report.render.items import Inline, inline
from report.render.mathml import checked

_GREEK = {
    letter: "\\" + unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA").lower()
    for letter in "αβγδζηθικλμνξπρστυχψω"
}
# Text faces often lack these, and every TeX has them in mathematics.
_SYMBOLS = (
    _GREEK
    | {letter: "\\" + _GREEK[letter.lower()][1:].title() for letter in "ΓΔΘΛΞΠΣΨΩ"}
    | {"ε": r"\varepsilon", "φ": r"\varphi", "Φ": r"\Phi", "−": "-", "×": r"\times", "±": r"\pm"}
    | {"≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "∞": r"\infty", "√": r"\surd"}
    | {"→": r"\rightarrow", "←": r"\leftarrow", "∑": r"\Sigma", "∈": r"\in", "′": r"{}^\prime"}
    | {"✓": r"\checkmark", "✗": r"\times", "∂": r"\partial", "∼": r"\sim", "⋅": r"\cdot"}
)
# `[` and `*` would be read as options of the `\\` that ends the row before.
_TEXT = str.maketrans(
    TEX_ESCAPES
    | {"[": "{[}", "]": "{]}", "*": "{*}", "<": r"\textless{}", ">": r"\textgreater{}", "\n": " ", "\r": " "}
    | {'"': r"\textquotedbl{}", "\N{NO-BREAK SPACE}": "~", "\N{THIN SPACE}": r"\,", "\u202f": r"\,"}
    | {"\N{EM SPACE}": r"\quad{}", "\N{EN SPACE}": r"\enspace{}"}
)
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉ᵢₜ"
_UNICODE_MATHS = re.compile(
    f"([a-zA-Z{''.join(_GREEK)}])([\u0302\u0304])|([{RAISED}]+)|([{_SUBSCRIPTS}]+)|[{''.join(_SYMBOLS)}]"
)
_MARKUP = {
    "strong_open": r"\textbf{",
    "em_open": r"\emph{",
    "s_open": r"\sout{",
    "sup_open": r"\textsuperscript{",
    "softbreak": "\n",
    "hardbreak": r"\leavevmode\newline ",
} | dict.fromkeys(("strong_close", "em_close", "s_close", "sup_close", "link_close", "cite_close"), "}")
_LABELS = {"table": "tab:", "figure": "fig:", "section": "sec:", "equation": ""}
_SHORT_FORMULA = 60  # Characters of TeX that cannot fill a line.


def file_stem(anchor: str) -> str:
    """Windows keeps a few names for devices. No anchor ends in a hyphen, so this one is free."""
    return f"{anchor}-" if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", anchor) else anchor


def escaped(text: str) -> str:
    # Beside Chinese, a curly apostrophe would be set as wide as a character. TeX curls a straight one.
    text = re.sub("(?<=[A-Za-z])’(?=[A-Za-z])", "'", text)
    return _with_symbols(re.sub(r"-(?=-)", "{-}", text.translate(_TEXT)))


def inline_latex(text: str | Inline, image: Callable[[str], str]) -> str:
    """`image` takes an image's address and returns the command that shows it."""
    return "".join(_token(token, image) for token in (inline(text) if isinstance(text, str) else text))


def formula(tex: str) -> str:
    """Set so that it cannot run off the page: a line breaks at its operators, and an array shrinks."""
    maths = rf"$\displaystyle {_with_symbols(checked(tex))}$"
    if r"\begin" in maths:
        maths = rf"\adjustbox{{max width=\linewidth}}{{{maths}}}"
    return f"\\begin{{center}}\n{maths}\n\\end{{center}}\n"


def displayed(token: Token) -> str:
    """A formula of the text. One with a number shrinks, if need be, to leave room for it."""
    if "anchor" not in token.meta:
        return formula(token.content)
    maths = _with_symbols(checked(token.content))
    if len(maths) > _SHORT_FORMULA:
        maths = rf"\adjustbox{{max width=0.88\linewidth}}{{$\displaystyle {maths}$}}"
    return f"\\begin{{equation}}\\label{{{token.meta['anchor']}}}\n{maths}\n\\end{{equation}}\n"


def _reference(token: Token) -> str:
    target = token.meta.get("target")
    if not target or not target.number:
        return escaped(token.content)
    before, after = (escaped(token.meta[side]).replace(" ", "~") for side in ("before", "after"))
    return rf"{before}\ref{{{_LABELS[target.kind]}{target.anchor}}}{after}"


def _token(token: Token, image: Callable[[str], str]) -> str:
    match token.type:
        case "math_inline":
            return rf"\({_with_symbols(checked(token.content))}\)"
        case "math_display":
            return displayed(token)
        case "reference":
            return _reference(token)
        case "cite_open":
            return rf"\hyperlink{{{token.meta['anchor']}}}{{"
        case "footnote" if token.meta:
            command = "footnote" if token.meta["is_counted"] else "thanks"
            return rf"\{command}{{{inline_latex(token.children or [], image)}}}"
        case "code_inline":
            return rf"\texttt{{{escaped(token.content)}}}"
        case "image":
            return image(str(token.attrs["src"]))
        case "link_open":
            address = quote(str(token.attrs["href"]), safe=":/?#&=%@+,;")
            return rf"\href{{{re.sub('[#%&]', lambda found: TEX_ESCAPES[found[0]], address)}}}{{"
    return _MARKUP.get(token.type) or escaped(token.content)


def _with_symbols(latex: str) -> str:
    def command(found: re.Match[str]) -> str:
        letter, accent, raised, lowered = found.groups()
        if letter:
            maths = (r"\hat" if accent == "\u0302" else r"\bar") + f"{{{_SYMBOLS.get(letter, letter)}}}"
        elif raised or lowered:
            level = unicodedata.normalize("NFKC", found[0]).replace("−", "-")
            maths = f"{{}}{'^' if raised else '_'}{{{level}}}"
        else:
            maths = _SYMBOLS[found[0]]
        return rf"\ensuremath{{{maths}}}"

    return _UNICODE_MATHS.sub(command, latex)
