"""BibTeX files, read by bibtexparser, with each entry as the data that a CSL style takes."""

import logging
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names
from pylatexenc.latex2text import LatexNodes2Text

from report.errors import Location, ReportError
from report.spec.encodings import guess_encoding
from report.text.markdown import CJK

_TYPES = {
    "article": "article-journal",
    **dict.fromkeys(("book", "booklet", "manual", "proceedings", "collection"), "book"),
    **dict.fromkeys(("incollection", "inbook"), "chapter"),
    **dict.fromkeys(("inproceedings", "conference"), "paper-conference"),
    **dict.fromkeys(("phdthesis", "mastersthesis", "thesis"), "thesis"),
    **dict.fromkeys(("techreport", "report", "unpublished"), "report"),
    **dict.fromkeys(("online", "electronic", "www"), "webpage"),
    "newspaper": "article-newspaper",
    **{name: name for name in ("dataset", "software", "standard", "patent")},
}
#: Each CSL variable, and the fields that may hold it.
_FIELDS = {
    "title": ("title",),
    "container-title": ("journal", "journaltitle", "booktitle"),
    "publisher": ("publisher", "school", "institution", "organization"),
    "publisher-place": ("address", "location"),
    "volume": ("volume",),
    "edition": ("edition",),
    "genre": ("type",),
}
_GENRES = {"phdthesis": "PhD thesis", "mastersthesis": "Master’s thesis"}
_DOUBLE_SURNAMES = (
    "欧阳",
    "歐陽",
    "司马",
    "司馬",
    "司徒",
    "上官",
    "诸葛",
    "諸葛",
    "皇甫",
    "夏侯",
    "令狐",
    "慕容",
)
_DATE = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufffe\uffff]")

for _name in ("bibtexparser", "pylatexenc"):  # Their faults are told with a file and a line.
    logging.getLogger(_name).addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Work:
    """`names` are as the text cites them, and end in `others` if some are not listed. `data` is CSL JSON."""

    key: str
    title: str
    names: list[str]
    full_names: list[str]
    year: str
    is_chinese: bool
    sort_name: str
    data: dict[str, Any]


class Library:
    """Only the entries that are cited are converted, since a writer's file may hold thousands."""

    def __init__(self, files: Mapping[Path, bytes]) -> None:
        self._entries: dict[str, tuple[Any, Location]] = {}
        for path, content in files.items():
            library = parse_string(_CONTROL.sub(" ", _decoded(content, path)))
            for block in library.failed_blocks:
                raise ReportError(
                    "this entry cannot be read, or repeats a key or a field",
                    "Check its braces and commas, and give each work a key of its own.",
                    Location(
                        str(path), (block.start_line or 0) + 1, (block.raw or "").partition("\n")[0][:100]
                    ),
                )
            for entry in library.entries:
                where = Location(str(path), (entry.start_line or 0) + 1)
                if entry.key in self._entries:
                    cause = f"the key `{entry.key}` is already in {self._entries[entry.key][1]}"
                    raise ReportError(cause, "Remove or rename one of the two.", where)
                self._entries[entry.key] = entry, where

    @property
    def keys(self) -> Collection[str]:
        return self._entries.keys()

    def work(self, key: str) -> Work:
        entry, where = self._entries[key]
        fields, kind = self._fields(key), entry.entry_type.lower()
        if (parent := fields.get("crossref")) in self._entries:
            inherited = self._fields(parent)
            fields = {"booktitle": inherited.get("title", "")} | inherited | fields
        if not fields.get("title"):
            raise ReportError(f"the work `{key}` has no title", "Add `title = {...}`.", where)
        try:
            data = _csl(kind, fields)
        except ValueError as error:
            cause = f"a name in the work `{key}` cannot be read: {error}"
            raise ReportError(cause, "Write `Family, Given and Family, Given`.", where) from None
        people = data.get("author") or data.get("editor") or []
        names = [person.get("literal") or person["family"] for person in people]
        is_chinese = bool(CJK.search(re.sub(r"\W", "", data["title"] + "".join(names))))
        if kind in _GENRES and not is_chinese:
            data.setdefault("genre", _GENRES[kind])
        return Work(
            key=key,
            title=data["title"],
            names=names,
            full_names=[" ".join(person.values()) for person in people],
            year=str(data["issued"]["date-parts"][0][0])
            if "issued" in data
            else _text(fields.get("year", "")),
            is_chinese=is_chinese,
            sort_name=fields.get("sortkey") or fields.get("key", ""),
            data=data,
        )

    def _fields(self, key: str) -> dict[str, str]:
        return {field.key.lower(): str(field.value).strip() for field in self._entries[key][0].fields}


def _decoded(content: bytes, path: Path) -> str:
    try:
        return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        if encoding := guess_encoding(content):
            return content.decode(encoding, "replace")
    raise ReportError("this file is not text", "Save it as BibTeX, in UTF-8.", Location(str(path)))


def _csl(kind: str, fields: Mapping[str, str]) -> dict[str, Any]:
    fallback = "webpage" if fields.get("url") else "document"
    data: dict[str, Any] = {"type": _TYPES.get(kind, fallback)}
    for variable, names in _FIELDS.items():
        data[variable] = next((_text(fields[name]) for name in names if fields.get(name)), "")
    if data["type"] == "chapter" and not data["container-title"]:
        data["type"] = "book"
    number = _text(fields.get("number") or fields.get("issue", ""))
    data["issue" if kind == "article" else "number"] = re.sub(r"\A0+(?=\d)", "", number)
    data["page"] = re.sub(r"\s*[-–—]+\s*", "-", _text(fields.get("pages", "")))
    # An address adds nothing to a work that has pages, and GB/T 7714 would call it an online one.
    for name in ("url", "doi") if not data["page"] else ():
        data[name.upper()] = re.sub(r"\\(?=[_%&#])", "", fields.get(name, ""))
    for role in ("author", "editor", "translator"):
        data[role] = _people(fields.get(role, ""))
    dates = {"issued": fields.get("date") or fields.get("year", ""), "accessed": fields.get("urldate", "")}
    for variable, written in dates.items():
        if date := _DATE.search(written):
            data[variable] = {"date-parts": [[int(part) for part in date.groups() if part]]}
    return {variable: value for variable, value in data.items() if value}


def _people(written: str) -> list[dict[str, str]]:
    people = []
    for name in split_multiple_persons_names(" ".join(written.split())):
        if CJK.search(name) and not re.search("[A-Za-z]", name):
            people += [{"literal": each} for each in _chinese_names(name)]
        elif name == "others":
            people.append({"literal": name})
        else:
            parts = parse_single_name_into_parts(name)
            pieces = {"family": [*parts.von, *parts.last], "given": parts.first, "suffix": parts.jr}
            people.append(
                {part: _text(" ".join(words)) for part, words in pieces.items() if words or part == "family"}
            )
    return people


def _chinese_names(written: str) -> list[str]:
    """`张, 三` is one person, as Zotero writes it. `张三, 李四` and `张三;李四`, as CNKI does, are two."""
    if written.startswith("{") and written.endswith("}") and written.count("{") == 1:
        return [_text(written)]
    parts = [part.replace(" ", "") for part in re.split("[,，;；、]", _text(written)) if part.strip()]
    is_one = len(parts) == 2 and "," in written and (len(parts[0]) == 1 or parts[0] in _DOUBLE_SURNAMES)
    return ["".join(parts)] if is_one else ["others" if part == "等" else part for part in parts]


def _text(latex: str) -> str:
    """Exporters leave `%` and `&` bare, and mean the characters."""
    escaped = re.sub(r"(?<!\\)[%&]", r"\\\g<0>", latex)
    return " ".join(LatexNodes2Text().latex_to_text(escaped).split())
