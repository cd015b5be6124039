"""No module of report.data imports itself through others, even for types or inside a function."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import report.data


def test_the_data_modules_have_no_import_circle():
    folder = Path(report.data.__file__).parent
    imports = {}
    for file in folder.rglob("*.py"):
        name = ".".join(file.relative_to(folder.parents[1]).with_suffix("").parts)
        nodes = [node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.ImportFrom)]
        imports[name.removesuffix(".__init__")] = {
            each
            for node in nodes
            for alias in node.names
            for each in (node.module, f"{node.module}.{alias.name}")
        }
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("report.data.columns") < order.index("report.data.dataset")
