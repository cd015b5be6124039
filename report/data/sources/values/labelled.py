"""Attaches a file's labels to its columns, and finds the labelled codes that stand for no answer."""

import re
from collections.abc import Mapping, Set
from dataclasses import replace

import polars as pl

from report.data.source import Origin, Source
from report.data.sources.values.cells import clean_name
from report.data.sources.values.inferences import listed
from report.data.sources.values.typed import conformed_source
from report.errors import Location, ReportError
from report.language.nodes import value_text
from report.spec.model import DatasetSpec
from report.text.phrases import Phrase, Text

#: A label that is nothing but these means no answer, whatever its code.
_NO_ANSWER = re.compile(
    r"(?:(?:(?:do|does|did)(?: ?n.?t| not) (?:know|apply|answer|remember|recall)|can.?t (?:choose|say)"
    r"|(?:not |in|non-?)applicable|no (?:answer|response|data)|non-?response"
    r"|(?:system )?missing(?: values?| data)?"
    r"|not (?:answered|asked|ascertained|available|reported|stated|in universe)"
    r"|(?:refused?|declined?|prefer not) to (?:answer|say)|n/a|dk|iap|niu"
    r"|不知道|不[适適]用|拒[绝絕]?回?答|未[回作]?答|[无無]法回答|缺失值?|[遗遺]漏值?|漏答|跳答"
    r"|keine angabe|wei(?:ß|ss) nicht|trifft nicht zu|no sabe|no contesta|ne sait pas)(?:\W|or|或)*)+"
)
#: These mean it only on a code that is set apart, as a loan may be refused and a cause unknown.
_MAYBE_NO_ANSWER = re.compile(
    rf"{_NO_ANSWER.pattern}|refus|unknown|missing|skip|invalid|not sure|\b(?:na|nap)\b"
    r"|拒[绝絕]|不清楚|不[详詳]|未知|[无無]法判[断斷]|[说說記记]不清|[无無]效"
)
_NUMBERING = re.compile(r"^[\s\[(]*-?\d+[\s\]).:：、]*")
_NINES = re.compile(r"9+[5-9]|88+|77+")


def labelled_source(
    frame: pl.DataFrame,
    labels: Mapping[str, str],
    value_labels: Mapping[str, Mapping[float, str]],
    spec: DatasetSpec,
    origin: Origin,
) -> Source:
    """`missing` adds to the codes that are found, and an empty list for a column keeps them all."""
    value_labels = {name: codes for name, codes in value_labels.items() if frame[name].dtype.is_numeric()}
    faults, emptied = {}, []
    notes: list[Text] = []
    for name, codes in value_labels.items():
        marks, is_listed = spec.missing_marks(name), spec.lists_missing_for(name)
        column = frame[name].cast(pl.Float64)
        values = set(column.drop_nulls().drop_nans().unique())
        used = {code: label for code, label in sorted(codes.items()) if code in values}
        marked = {code for code, label in used.items() if {label, value_text(code)} & set(marks)}
        keeps_all = is_listed and marks == spec.missing
        found = [
            code
            for code, label in used.items()
            if not keeps_all and code not in marked and _means_no_answer(code, label, values)
        ]
        if gone := marked.union(found):
            emptied.append(pl.when(~column.is_in(list(gone))).then(frame[name]).alias(name))
        if found:
            named: list[Text] = [Phrase("typed.code", code=value_text(c), label=used[c]) for c in found]
            notes.append(Phrase("typed.column_codes", column=name, codes=listed(named)))
        if not is_listed and (doubtful := _set_apart(used, values - gone)):
            faults[clean_name(name)] = _doubt(name, doubtful, origin)
    source = conformed_source(frame.with_columns(emptied).lazy(), spec, origin)
    schema = source.frame.collect_schema()
    return replace(
        source,
        labels={clean_name(name): label.strip() for name, label in labels.items() if label},
        value_labels={
            clean_name(name): codes
            for name, codes in value_labels.items()
            if schema.get(clean_name(name), pl.String).is_numeric()
        },
        faults={**faults, **source.faults},
        notes=(*source.notes, *([Phrase("typed.missing_codes", columns=listed(notes))] if notes else [])),
    )


def _means_no_answer(code: float, label: str, values: Set[float]) -> bool:
    words = _NUMBERING.sub("", label).strip().casefold()
    if _NO_ANSWER.fullmatch(words):
        return True
    is_apart = code < 0 or _NINES.fullmatch(value_text(code)) or (code in (7, 8, 9) and 6 not in values)
    return bool(is_apart and _MAYBE_NO_ANSWER.search(words))


def _set_apart(labels: Mapping[float, str], values: Set[float]) -> dict[float, str]:
    """Codes that lie where a survey puts its non-answers, under a label that does not say so.

    A scale that runs through zero is not one, nor is a top code such as "99 or older".
    """
    plain = values - labels.keys()
    negative = {code for code in values if code < 0}
    is_scale = 0 in values and (all(-code in labels for code in negative) or (not plain and -1 in values))
    is_scale |= values == labels.keys() == {-1, 1}
    apart = negative if negative <= labels.keys() and negative != values and not is_scale else set()
    if plain:
        highest = max(plain)
        apart |= {c for c in values - plain if c > 1.5 * highest and _NINES.fullmatch(value_text(c))}
    return {code: labels[code] for code in sorted(apart) if not _is_amount(code, labels[code])}


def _is_amount(code: float, label: str) -> bool:
    bound = r"or (?:more|less|older|over|above|below)|and (?:over|above|up)|\+|以[上下]"
    return value_text(abs(code)) in label and re.search(bound, label.casefold()) is not None


def _doubt(name: str, codes: Mapping[float, str], origin: Origin) -> ReportError:
    shown = ", ".join(f"{value_text(code)} ({label})" for code, label in codes.items())
    marks = ", ".join(map(value_text, codes))
    return ReportError(
        f"`{name}` holds {shown}, which could be data or a code for a missing value",
        f"Add `missing: {{{name}: [{marks}]}}` to the dataset, "
        f"or `missing: {{{name}: []}}` to keep every code.",
        Location(origin.name),
    )
