"""A YAML file, read into a tree with line numbers. No tag is ever constructed."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from report.errors import Location, Problems, ReportError, suggest
from report.spec import yaml_mistakes as slips
from report.spec.encodings import guess_encoding
from report.spec.syntax import explain_syntax
from report.spec.tree import Node, parse_scalar

MAX_BYTES = 1_000_000
MAX_DEPTH = 30
#: These two count an alias as a copy of all that it stands for.
MAX_VALUES = 100_000
MAX_CHARACTERS = 10_000_000
MAX_PROBLEMS = 50

_TOO_DEEP = (
    f"values are nested deeper than the limit of {MAX_DEPTH} levels",
    "Look for a bracket or an indent that repeats by mistake.",
)
_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class YamlFile:
    """`problems` are faults that did not stop the reading. `validate_file` raises them with its own."""

    root: Node
    sha256: str
    problems: tuple[ReportError, ...] = ()


def read_yaml(path: Path) -> YamlFile:
    content = _read_bytes(path)
    reader = _Reader(str(path), _decode(content, path))
    return YamlFile(reader.document(), hashlib.sha256(content).hexdigest(), tuple(reader.problems))


def parse_yaml(text: str, name: str) -> Node:
    """The tree of YAML text that is not in a file of its own. Errors call it `name`."""
    reader = _Reader(name, text)
    root = reader.document()
    if reader.problems:
        raise Problems(reader.problems)
    return root


def _read_bytes(path: Path) -> bytes:
    where = Location(str(path))
    if path.is_dir():
        raise ReportError("this is a folder, not a file", "Name a YAML file inside it.", where)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        nearby = sorted(map(str, path.parent.glob("*.y*ml")))
        meant = str(path) if path.suffix else f"{path}.yaml"
        remedy = suggest(meant, nearby, "YAML files there") if nearby else "Check the path."
        raise ReportError("there is no such file", remedy, where) from None
    except OSError as error:
        cause = f"this file cannot be read: {error.strerror}"
        raise ReportError(cause, "Check its path and its permissions.", where) from None
    if len(content) > MAX_BYTES:
        cause = f"this file is over the limit of {MAX_BYTES:,} bytes"
        raise ReportError(cause, "Keep data in a file of its own, and split a spec this long.", where)
    return content


def _decode(content: bytes, path: Path) -> str:
    # YAML has JSON's rule for telling UTF-8, UTF-16 and UTF-32 apart.
    encoding = json.detect_encoding(content)
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        # Notepad's "ANSI" on a Chinese or Western Windows. A file with a byte order mark is just damaged.
        with suppress(UnicodeDecodeError):
            if encoding == "utf-8" and (guess := guess_encoding(content)):
                return content.decode(guess)
        line = content.count(b"\n", 0, error.start) + 1
        raise ReportError(
            "this file is not text in UTF-8, GBK, Big5 or Windows-1252",
            "Save it again with the encoding UTF-8: in Notepad, File > Save As > Encoding.",
            Location(str(path), line),
        ) from None


@dataclass(frozen=True)
class _Anchored:
    node: Node
    values: int
    characters: int
    height: int


class _Reader:
    """Builds the tree from the parser's events, which still tell how each value was written."""

    def __init__(self, name: str, text: str) -> None:
        self.problems: list[ReportError] = []
        self._name = name
        self._lines = _LINE_BREAK.split(text)
        self._locations: dict[int, Location] = {}
        self._events = yaml.parse(text, _LOADER)
        self._anchors: dict[str, _Anchored] = {}
        self._values = self._characters = self._deepest = 0

    def document(self) -> Node:
        try:
            roots = [
                self._node(next(self._events), (), in_flow=False)
                for event in self._events
                if isinstance(event, yaml.DocumentStartEvent)
            ]
        except yaml.MarkedYAMLError as error:
            row, cause, remedy = explain_syntax(error, self._lines)
            if "nesting" in (error.problem or ""):  # the parser looks ahead, and has a limit of its own
                cause, remedy = _TOO_DEEP
            self._note(cause, remedy, self._line(row))
            raise Problems(self.problems) from None
        except (yaml.reader.ReaderError, UnicodeEncodeError):
            row = next((i for i, line in enumerate(self._lines) if slips.UNPRINTABLE.search(line)), 0)
            cause = "this line holds a control character, which YAML does not allow"
            raise ReportError(
                cause, "Type the line again, in a plain-text editor.", self._line(row)
            ) from None
        first, *others = [root for root in roots if root.content is not None] or [
            Node(None, Location(self._name))
        ]
        if others:
            cause = "a second YAML document starts here"
            self._note(cause, "Remove the line of `---` above it.", others[0].location)
        return replace(first, location=Location(self._name)) if first.entries else first

    def _line(self, row: int) -> Location:
        row = min(row, len(self._lines) - 1)
        if row not in self._locations:
            self._locations[row] = Location(self._name, row + 1, slips.fit_to_show(self._lines[row]))
        return self._locations[row]

    def _note(self, cause: str, remedy: str, location: Location | None) -> None:
        # A line's later faults mostly follow from its first.
        if all(problem.location != location for problem in self.problems):
            self.problems.append(ReportError(cause, remedy, location))
        if len(self.problems) >= MAX_PROBLEMS:
            raise Problems(self.problems)

    def _node(self, event: yaml.Event, keys: tuple[str, ...], *, in_flow: bool) -> Node:
        """The value that starts with this event. `keys` has an entry for each level above it."""
        assert isinstance(event, yaml.NodeEvent)
        assert event.start_mark
        here = self._line(event.start_mark.line)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "", len(keys), here)
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = 0
        self._grow(1, len(getattr(event, "value", "")), len(keys), here)
        if getattr(event, "tag", None) is not None:
            self._note(*slips.explain_tag(here.text), here)
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, keys, here, in_flow=in_flow)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Node(self._items(keys, in_flow=bool(event.flow_style)), here)
        else:
            assert isinstance(event, yaml.MappingStartEvent)
            node = Node(self._entries(keys, in_flow=bool(event.flow_style)), here)
        if event.anchor:
            grown = self._values - values, self._characters - characters, self._deepest - len(keys)
            self._anchors[event.anchor] = _Anchored(node, *grown)
        self._deepest = max(self._deepest, deepest)
        return node

    def _grow(self, values: int, characters: int, depth: int, here: Location) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise ReportError(*_TOO_DEEP, here)
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            limit = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            cause = f"with its aliases written out, this file is over the limit of {limit}"
            raise ReportError(cause, "Use fewer aliases of aliases, or split the file.", here)

    def _alias(self, anchor: str, depth: int, here: Location) -> Node:
        if anchored := self._anchors.get(anchor):
            self._grow(anchored.values, anchored.characters, depth + anchored.height, here)
            return anchored.node
        remedy = suggest(anchor, self._anchors, "anchors") if self._anchors else f"Mark a value `&{anchor}`."
        cause = f"`*{anchor}` names no anchor that ends above it"
        raise Problems([*self.problems, ReportError(cause, f"{remedy} If it is text, quote it.", here)])

    def _scalar(
        self, event: yaml.ScalarEvent, keys: tuple[str, ...], here: Location, *, in_flow: bool
    ) -> Node:
        if event.style == '"' and (slip := slips.in_double_quotes(event.value, keys)):
            self._note(*slip, here)
        if event.style:
            return Node(event.value, here, event.value)
        after = self._rest_of_line(event.end_mark)
        first_line = self._rest_of_line(event.start_mark)[: len(event.value)]
        if slip := slips.meant_as_key(first_line, keys) or slips.in_unquoted(
            event.value, after, keys, in_flow=in_flow
        ):
            self._note(*slip, here)
            if slip is slips.WIDE_SPACE:  # the nesting is wrong, so all that follows would mislead
                raise Problems(self.problems)
        return Node(parse_scalar(event.value), here, event.value)

    def _items(self, keys: tuple[str, ...], *, in_flow: bool) -> list[Node]:
        items = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.append(self._node(event, (*keys, slips.ITEM), in_flow=in_flow))
        return items

    def _entries(self, keys: tuple[str, ...], *, in_flow: bool) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        key_lines: dict[str, int | None] = {}
        previous = ""
        while not isinstance(key_event := next(self._events), yaml.MappingEndEvent):
            key = self._node(key_event, (*keys, slips.KEY), in_flow=in_flow)
            name = key.spelling
            value = self._node(next(self._events), (*keys, name), in_flow=in_flow)
            if isinstance(key.content, dict | list) or slips.KEY in keys:
                self._note(*slips.BRACES_OPEN_A_VALUE, key.location)
            elif in_flow and value.content is None and not value.spelling and not self._has_colon(key_event):
                self._note(*slips.explain_lone_key(name, previous), key.location)
            elif name in key_lines:
                cause = f"the key `{name}` is repeated: it is already on line {key_lines[name]}"
                self._note(cause, "Rename or remove one of the two.", key.location)
            else:
                key_lines[name] = key.location.line if key.location else None
                if name == "<<":
                    self._merge(value, entries, key.location)
                else:
                    entries[name] = value if value.spelling else replace(value, location=key.location)
            previous = value.spelling
        return entries

    def _has_colon(self, key: yaml.Event) -> bool:
        return self._rest_of_line(key.end_mark).lstrip().startswith(":")

    def _rest_of_line(self, mark: Any) -> str:
        return self._lines[min(int(mark.line), len(self._lines) - 1)][mark.column : mark.column + slips.WIDTH]

    def _merge(self, value: Node, entries: dict[str, Node], location: Location | None) -> None:
        """A mapping's own keys win over merged ones, and an earlier merged mapping over a later one."""
        for source in value.items:
            if not isinstance(source.content, dict):
                self._note(
                    "`<<` can only merge mappings",
                    "Write `<<: *name` for a mapping marked `&name`.",
                    location,
                )
            for name, node in source.entries.items():
                entries.setdefault(name, node)
