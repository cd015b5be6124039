"""`extends`: a spec laid over the files that it builds on. Every value keeps its own file and line."""

import hashlib
import os
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from report.errors import Location, ReportError, located
from report.spec.reading import YamlFile, read_yaml
from report.spec.tree import Node
from report.spec.validation import describe
from report.spec.yaml_mistakes import fit_to_show

MAX_EXTENDED = 10
#: Code, which is passed over, or a Markdown image up to the start of a relative path.
_IMAGE = re.compile(r"(`++)[^`]*+\1|(?P<start>!\[[^\[\]]*+\]\(\s*+<?+)(?![/\\]|[\w+.-]+:)")


def read_extended(path: Path, file: YamlFile | None = None) -> tuple[YamlFile, tuple[Path, ...]]:
    """The spec with all that it extends merged in, and those files, nearest first. `file` is it, if read."""
    paths, files = [path], [file or read_yaml(path)]
    while (named := files[-1].root.given.get("extends")) is not None:
        with located(named.location):
            paths.append(_base_path(named, paths))
        files.append(read_yaml(paths[-1]))
        if not isinstance(files[-1].root.content, dict | None):
            cause = f"`{fit_to_show(named.spelling)}` is not a spec"
            raise ReportError(cause, "Name a YAML file of keys such as `dataset:`.", named.location)
    if len(files) == 1:
        return files[0], ()
    root = files[-1].root
    for own in reversed(files[:-1]):
        root = _merged(root, own.root, ())
    sha256 = hashlib.sha256(" ".join(file.sha256 for file in files).encode()).hexdigest()
    problems = tuple(problem for file in files for problem in file.problems)
    return YamlFile(root, sha256, problems), tuple(paths[1:])


def folder_of(location: Location | None, otherwise: Path) -> Path:
    """The folder that a path written at this place is relative to."""
    return Path(location.file).parent if location else otherwise


def existing_file(node: Node, folder: Path) -> Path:
    path = folder_of(node.location, folder) / node.spelling
    # Not Path.is_file, which raises for a name that is too long.
    if not os.path.isfile(path):  # noqa: PTH113
        cause = f"there is no file `{fit_to_show(node.spelling)}`"
        raise ReportError(cause, "Give the path of a file, relative to the spec.", node.location)
    return path


def with_images_from(node: Node, folder: Path, spec_folder: Path) -> Node:
    """An output written in another folder, with the images in its text named from the spec's."""
    if isinstance(node.content, dict):
        entries = {key: with_images_from(each, folder, spec_folder) for key, each in node.entries.items()}
        return replace(node, content=entries)
    if not isinstance(node.content, str) or folder == spec_folder:
        return node
    way = folder.relative_to(spec_folder) if folder.is_relative_to(spec_folder) else folder
    text = _IMAGE.sub(
        lambda found: found[0] + (f"{quote(way.as_posix())}/" if found["start"] else ""), node.content
    )
    return replace(node, content=text, spelling=text)


def _base_path(named: Node, chain: list[Path]) -> Path:
    if not named.spelling:
        remedy = "Write `extends: FILE`. That file may extend another."
        raise ReportError(f"`extends` names one file, but it is {describe(named)}", remedy)
    path = existing_file(named, chain[-1].parent)
    for start, earlier in enumerate(chain):
        if earlier.exists() and path.samefile(earlier):
            circle = " extends ".join(f"`{each.name}`" for each in (*chain[start:], path))
            raise ReportError(f"the files form a circle: {circle}", "Remove one of these `extends`.")
    if len(chain) > MAX_EXTENDED:
        cause = f"`extends` goes deeper than the limit of {MAX_EXTENDED} files"
        raise ReportError(cause, "Merge some of the files.")
    return path


def _merged(base: Node, own: Node, keys: tuple[str, ...]) -> Node:
    if not isinstance(own.content, dict):
        return own
    inherited = base.entries
    match keys:
        case ("dataset",) if base.spelling and not own.entries.keys() & {"path", "query"}:
            inherited = {"path": base}
        case ("models", _) if base.spelling and not own.entries.keys() & {"formula", "from"}:
            inherited = {"formula": base}
        case ("defaults", "se" | "estimator") | ("models", _, "se" | "estimator"):
            # A step's name is its one key, so only the same step's options can merge.
            inherited = inherited if inherited.keys() == own.entries.keys() else {}
    entries = dict(inherited)
    for key, node in own.entries.items():
        entries[key] = _merged(inherited[key], node, (*keys, key)) if key in inherited else node
        # A param may be blank. Anything else that is inherited is removed by a blank.
        if key in inherited and node.content is None and keys != ("params",):
            del entries[key]
    return replace(own, content=entries)
