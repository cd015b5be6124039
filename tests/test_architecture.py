"""The shape of the package: no import circle, and one meaning for each class name."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import report

PACKAGE = Path(report.__file__).parent
TREES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for path in PACKAGE.rglob("*.py")
}


def imported_by(tree):
    """Imports for types and inside functions count too."""
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.ImportFrom) else ():
            module = f"{node.module}.{alias.name}"
            yield module if module in TREES else node.module


def test_no_module_imports_itself_through_others():
    order = list(TopologicalSorter({name: set(imported_by(t)) for name, t in TREES.items()}).static_order())
    assert order.index("report.modeling.sample") < order.index("report.modeling.model")


def test_each_public_class_name_has_one_meaning():
    names = Counter(
        node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_built_ins_share_code_between_folders_only_through_the_kits():
    strays = [
        (name, other)
        for name, tree in TREES.items()
        for other in imported_by(tree)
        if name.startswith("report.builtin.") and other.startswith("report.builtin.")
        if name.split(".")[2] != other.split(".")[2]
    ]
    assert strays == []
