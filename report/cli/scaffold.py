"""What `report plugins new` writes: a working plugin, a spec that uses it, and its test."""

import builtins
import keyword
import re
import tomllib
from dataclasses import astuple, dataclass
from pathlib import Path

from report.errors import Location, ReportError, suggest
from report.plugin.files import KINDS
from report.plugin.marks import DROP_IN_FOLDER
from report.plugin.registry import Registry
from report.spec.tree import parse_scalar

_TEMPLATES = Path(__file__).with_name("templates")
_KIND_SYNONYMS = {
    "se": "covariance",
    "model": "estimator",
    **dict.fromkeys(("chart", "plot", "table"), "output"),
}
#: A function of one of these names would hide what its own file needs.
_RESERVED = frozenset({"report", "np", "pl", "special", "new", *dir(builtins)})


@dataclass(frozen=True)
class Scaffold:
    plugin: Path
    spec: Path
    test: Path


def write_plugin(kind: str, name: str, registry: Registry) -> Scaffold:
    """Into plugins/ under the working directory. No file is ever replaced."""
    if kind not in KINDS:
        remedy = suggest(_KIND_SYNONYMS.get(kind, kind), KINDS, "kinds")
        raise ReportError(f"there is no kind of plugin `{kind}`", remedy)
    _check_name(name, registry)
    folder = DROP_IN_FOLDER
    files = Scaffold(folder / f"{name}.py", folder / f"{name}.yaml", folder / f"test_{name}.py")
    for path in astuple(files):
        if path.exists():
            raise ReportError("this file exists already", "Choose another name.", Location(str(path)))
    templates = tomllib.loads((_TEMPLATES / f"{kind}.toml").read_text(encoding="utf-8"))
    folder.mkdir(exist_ok=True)
    if not (data := folder / "example.csv").exists():
        from report.testing import example_data

        example_data().write_csv(data)
    for part, path in vars(files).items():
        path.write_text(templates[part].replace("NAME", name), encoding="utf-8")
    return files


def _check_name(name: str, registry: Registry) -> None:
    is_usable = name.isidentifier() and not keyword.iskeyword(name) and isinstance(parse_scalar(name), str)
    if not is_usable or name in _RESERVED:
        usable = re.sub(r"\W", "_", name.removesuffix(".py"))
        usable = usable if usable != name and usable.isidentifier() else f"my_{usable}"
        raise ReportError(f"`{name}` cannot be the name of a plugin's function", f"Try `{usable}`.")
    for plugin in registry.plugins():
        if plugin.name == name:
            raise ReportError(
                f"there is a step `{name}` already", f"Choose another name, such as `my_{name}`."
            )
