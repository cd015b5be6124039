"""The error for characters that no installed font can draw."""

import sys
import unicodedata
from collections.abc import Iterable

from report.errors import ReportError
from report.text.markdown import CJK

_SHOWN = 5


def missing_glyphs(characters: Iterable[str]) -> ReportError:
    missing = list(dict.fromkeys(characters))
    listed = ", ".join(f"“{c}” (U+{ord(c):04X})" for c in missing[:_SHOWN])
    more = f" or {len(missing) - _SHOWN} other characters" if len(missing) > _SHOWN else ""
    return ReportError(f"no installed font can draw {listed}{more}", _remedy(missing[0]))


def _remedy(character: str) -> str:
    name = unicodedata.name(character, "")
    if not name:
        return (
            "It is not a standard character. Remove it from the text or the data, "
            "or install the font that it was typed with."
        )
    if ord(character) >= 0x20000 and CJK.match(character):
        font, package = "Hanazono Mincho", "fonts-hanazono"
    elif CJK.match(character) or name.startswith("HANGUL"):
        font, package = "Noto Serif CJK", "fonts-noto-cjk"
    elif unicodedata.category(character) == "So" and ord(character) >= 0x1F000:
        font, package = "Noto Color Emoji", "fonts-noto-color-emoji"
    else:
        is_script = unicodedata.category(character)[0] in "LMN"
        font, package = f"Noto Sans {name.split()[0].title() if is_script else 'Symbols'}", "fonts-noto-core"
    command = f" (on Debian or Ubuntu: `sudo apt install {package}`)" if sys.platform == "linux" else ""
    return f"Install the font {font}{command}, and build again."
