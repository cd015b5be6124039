"""A script put together: what it does not check, the packages and helpers that it needs, and its steps."""

import re
from collections.abc import Sequence
from importlib.resources import files

from report.rscript.text import WIDTH, bare, call, comment, literal
from report.text.phrases import Words
from report.version import __version__

_PART_OF_R = {"base", "stats", "utils"}
_UTF8 = """\
# The text in this script is in UTF-8.
for (locale in c("C.UTF-8", "en_US.UTF-8", ".UTF-8")) {
  if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
}"""


def section(title: str) -> str:
    """A heading that RStudio shows in its outline."""
    return f"\n{comment(title)} ".ljust(WIDTH - 4, "-") + "----"


def script_of(
    title: str, body: str, unchecked: Sequence[str], checked: int, models: int, words: Words
) -> str:
    helpers = _helpers(body + "\nneed()" * bool(re.search(r"\w::", bare(body))))
    packages = sorted(set(re.findall(r"([\w.]+)::", bare("\n".join([body, *helpers])))) - _PART_OF_R)
    verdict = (
        words("r_script.agreed", checked=checked, models=models) if checked else words("r_script.nothing")
    )
    about = words("r_script.about", version=__version__).splitlines()
    lines = [*map(comment, [title, "", *about]), "", _UTF8]
    if unchecked:
        listed = ",\n".join(f"  {literal(each.replace('`', chr(39)))}" for each in dict.fromkeys(unchecked))
        lines += [section("What R does not check"), f"not_checked <- c(\n{listed}\n)"]
    lines += [section("Helpers"), "\n\n".join(helpers)]
    if packages:
        lines += [section("Packages"), call("need", literal(packages))]
    lines += [body, section("Result"), f"writeLines({literal(verdict)})"]
    if unchecked:
        lines.append('cat("NOT CHECKED:", paste("-", encodeString(not_checked)), sep = "\\n")')
    return "\n".join(lines) + "\n"


def _helpers(code: str) -> list[str]:
    """The functions of helpers.R that the code calls, and those that they call."""
    blocks = (files("report.rscript") / "helpers.R").read_text("utf-8").strip().split("\n\n")
    by_name = {re.findall(r"(?m)^(\w+) <- function", block)[0]: block for block in blocks}
    wanted, pending = set[str](), [code]
    while pending:
        for name in set(re.findall(r"(?<![\w.:$])(\w+)\(", bare(pending.pop()))) & by_name.keys() - wanted:
            wanted.add(name)
            pending.append(by_name[name])
    return [block for name, block in by_name.items() if name in wanted]
