"""The files that a plugin's result can depend on, found without running any of them."""

import ast
from collections.abc import Iterator
from pathlib import Path

from report.text.catalog import locale_files


def dependencies(path: Path, root: Path, package: str = "") -> tuple[Path, ...]:
    """The file, its package, whatever those import from `root`, and the translations there.

    `root` is the folder of a drop-in, or the one that holds an installed package or module.
    """
    found = dict.fromkeys([path, *(module_files(root, package) if package else ())])
    # Beside a package that pip has copied lie the other libraries, which their versions identify.
    if not (package and any(root.glob("*.dist-info"))):
        waiting, seen = list(found), {package, "report"}
        while waiting:
            for name in set(_imported_names(waiting.pop(), root)) - seen:
                seen.add(name)
                waiting += (files := module_files(root, name))
                found |= dict.fromkeys(files)
    return (path, *sorted({*found, *locale_files(root)} - {path}))


def module_files(root: Path, name: str) -> list[Path]:
    """A top-level module's file, or a package's code and data. Reports written into it are left out."""
    folder = root / name
    is_package = (folder / "__init__.py").is_file()
    inside = [
        path
        for path in folder.rglob("[!.]*")
        if path.suffix == ".py"
        or (is_package and not {"__pycache__", "out"} & {*path.relative_to(folder).parts})
    ]
    return [path for path in (root / f"{name}.py", *inside, *locale_files(folder)) if path.is_file()]


def _imported_names(path: Path, root: Path) -> Iterator[str]:
    """The names that the file's imports may look for in `root`, wherever in the file they are."""
    try:
        nodes = ast.walk(ast.parse(path.read_bytes() if path.suffix == ".py" else ""))
    except (OSError, SyntaxError, ValueError):
        return  # It is reported if it is run.
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level in (0, len(path.relative_to(root).parts)):
            names = [node.module] if node.module else [each.name for each in node.names if each.name != "*"]
            yield from (name.partition(".")[0] for name in names)
