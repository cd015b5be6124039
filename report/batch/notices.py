"""Who is told of a run, and in what words."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from report.batch.attention import Concern, concern_phrase, news, troubles
from report.batch.channels import Channel, channels_of
from report.batch.entry import Batch, Entry, words_of
from report.batch.history import StoredRun
from report.batch.index import INDEX
from report.batch.jobs import Job, Notify
from report.batch.recipients import Recipients
from report.records.alerts import failure_of
from report.records.document import Number
from report.records.formatting import format_number
from report.text.phrases import Words

_MOST_LISTED = 30
_MOST_SUMMARIES = 3
#: Mail servers often refuse more than 20 MB, and encoding adds a third.
MOST_ATTACHED_BYTES = 14_000_000
_PATH_START = r"""(?<![^\s`'"(])"""
_ABSOLUTE_FOLDER = re.compile(_PATH_START + r"(?:[A-Za-z]:|\\)?(?:[/\\][^\s/\\]+)+[/\\](?=[^\s/\\])")


@dataclass(frozen=True)
class Notice:
    """One message to one recipient. `files` maps each attachment's name to its path in the run's folder."""

    variable: str
    recipient: str
    subject: str
    body: str
    is_failure: bool
    files: dict[str, str]

    @property
    def addressee(self) -> str:
        own = f"{self.recipient} of " if self.recipient else ""
        return self.recipient if "@" in self.recipient else f"{own}the address in `{self.variable}`"


def notices_of(
    job: Job, run: StoredRun, batch: Batch, told: Collection[str], past_values: Collection[str], base: Path
) -> list[Notice]:
    """The reports named in `told` were dealt with earlier in this run. A faulty file of recipients raises."""
    assert job.notify
    notify, channels, words = job.notify, channels_of(job.notify), words_of(batch.entries)
    writer = _Writer(job, notify, run, batch, words, base)
    fresh = [entry for entry in batch.entries if entry.place.name not in told]
    general_trouble, general_news = (
        _general(concerns(batch.entries, words), len(batch.entries)) for concerns in (troubles, news)
    )
    # A value that has left the data is its reader's business, however many left with it.
    own_trouble = {e.place.name for e in fresh if _is_failure(e)} - general_trouble
    own_news = {
        e.place.name for e in fresh if e.changes and (e.place.name not in general_news or not e.files)
    }
    notices = []
    if notify.recipients and fresh:
        mailer = next(channel for channel in channels if channel.is_mail)
        for mailbox, own in Recipients(notify.recipients).of(batch.entries, past_values).items():
            own = [entry for entry in own if entry.place.name not in told]
            names = {entry.place.name for entry in own}
            if own and _is_wanted(notify, failure=bool(names & own_trouble), change=bool(names & own_news)):
                notices.append(writer.personal(mailer, mailbox, own))
    failure, changed = (
        bool(run.error) or any(map(_is_failure, fresh)),
        {e.place.name for e in fresh if e.changes},
    )
    if (fresh or run.error) and _is_wanted(notify, failure=failure, change=bool(changed)):
        for channel in channels:
            if failure or changed - own_news or not (notify.recipients and channel.goes_to_sender):
                overview = writer.overview(channel, fresh)
                notices += [replace(overview, recipient=each) for each in channel.own_recipients]
    return notices


def without_folders(text: str, base: Path) -> str:
    """A file in the schedule's folder, `base`, is named from there, and any other by its name alone."""
    for folder in {base.absolute(), base.resolve()} - {Path(base.absolute().anchor)}:
        text = re.sub(_PATH_START + re.escape(f"{folder}{os.sep}"), "", text)
    return _ABSOLUTE_FOLDER.sub("", text)


def _is_failure(entry: Entry) -> bool:
    return entry.status in ("failed", "unexpected", "gone")


def _is_wanted(notify: Notify, *, failure: bool, change: bool) -> bool:
    happened = {"always": True, "failure": failure, "change": change}
    return any(happened[occasion] for occasion in notify.occasions)


def _general(concerns: Sequence[Concern], total: int) -> set[str]:
    """The reports whose every concern is that of most reports. That is for whoever runs the schedule."""
    general: set[str] = set()
    particular: set[str] = set()
    for concern in concerns:
        names = {entry.place.name for entry in (*concern.entries, *concern.alike)}
        (general if len(names) > max(1, total / 2) else particular).update(names)
    return general - particular


@dataclass(frozen=True)
class _Writer:
    job: Job
    notify: Notify
    run: StoredRun
    batch: Batch
    words: Words
    base: Path

    def overview(self, channel: Channel, entries: Sequence[Entry]) -> Notice:
        """For whoever runs the schedule: every report, with the errors in full."""
        words, total = self.words, len(self.batch.entries)
        broken, moved = [e for e in entries if e.trouble], [e for e in entries if e.changes]
        counts = [
            words(f"notices.{what}", count=len(some), total=total)
            for what, some in (("failed", broken), ("changed", moved))
            if some
        ]
        state = words("common.comma").join(counts) or words("notices.all_built")
        state = words("notices.run_failed") if self.run.error else state
        shown = moved if moved or broken else entries
        files, left_out = self._attached(shown if channel.is_mail else ())
        if len(shown) <= _MOST_SUMMARIES:
            details = ["\n".join([e.title or e.place.name, *e.summary]) for e in shown if e.summary]
        else:
            details = [self._listed(words("notices.estimates"), list(self._estimates(shown)))]
        parts = [
            without_folders(self.run.error, self.base),
            without_folders(self._concerns(words("notices.broken"), troubles(entries, words)), self.base),
            self._concerns(words("notices.moved"), news(entries, words)),
            *details,
            left_out,
            self._link(self.batch.folder / INDEX, "notices.index") if entries else "",
            ""
            if self.notify.link or self.job.runs.is_absolute()
            else words("notices.folder", folder=(self.job.runs / self.batch.folder.name).as_posix()),
        ]
        subject = words(
            "notices.subject", name=self.job.index.title or f"report {self.job.name}", state=state
        )
        return _notice(
            channel, "", subject, parts, files, failure=bool(self.run.error) or any(map(_is_failure, entries))
        )

    def personal(self, channel: Channel, mailbox: str, entries: Sequence[Entry]) -> Notice:
        """For a reader: only these reports, and nothing of the server."""
        words = words_of(entries)
        files, left_out = self._attached(entries)
        urgent = [entry for entry in entries if _is_failure(entry) or entry.changes]
        name = self._heading(entries[0]) if len(entries) == 1 else self.job.index.title or self.job.name
        date = f"{self.run.scheduled.astimezone(self.job.zone):%Y-%m-%d}"
        subject = words("notices.urgent" if urgent else "notices.regular", name=name, date=date)
        ordered = [*urgent, *(entry for entry in entries if entry not in urgent)]
        parts = [part for entry in ordered for part in self._told(entry, words)]
        return _notice(
            channel, mailbox, subject, [*parts, left_out], files, failure=any(map(_is_failure, entries))
        )

    def _heading(self, entry: Entry) -> str:
        value, title = entry.place.shown_value, entry.title or self.job.index.title or entry.place.spec
        return title if value in title else self.words("model.group", label=title, group=value)

    def _told(self, entry: Entry, words: Words) -> Iterator[str]:
        concerns = [words("notices.not_built")] if entry.error else []
        concerns += map(words.text, (*map(failure_of, entry.unmet), *entry.changes))
        yield self._heading(entry)
        yield self._listed(words("notices.attention"), concerns)
        yield "\n".join(entry.summary)
        yield self._link(entry.files[0], "notices.report") if entry.files else ""

    def _concerns(self, heading: str, concerns: Sequence[Concern]) -> str:
        lines = []
        for concern in concerns:
            names, alike = ([entry.place.name for entry in some] for some in (concern.entries, concern.alike))
            lines.append(self.words.text(concern_phrase(concern, names, alike, len(self.batch.entries))))
        return self._listed(heading, lines)

    def _estimates(self, entries: Sequence[Entry]) -> Iterator[str]:
        for entry in entries:
            for each in [each for each in entry.estimates if each.is_focus][:1]:
                value, error = (
                    format_number(Number(each.row.estimate)),
                    format_number(Number(each.row.std_error, digits=2)),
                )
                yield self.words("batch.item", name=entry.place.name, text=f"{each.label} {value} ({error})")

    def _listed(self, heading: str, lines: Sequence[str]) -> str:
        more = (
            [self.words("batch.others", count=len(lines) - _MOST_LISTED)] if len(lines) > _MOST_LISTED else []
        )
        return "\n- ".join([heading, *lines[:_MOST_LISTED], *more]) if lines else ""

    def _link(self, path: Path, key: str) -> str:
        inside = Path(self.job.name, path.relative_to(self.batch.folder.parent)).as_posix()
        return self.notify.link and self.words(
            key, link=f"{self.notify.link.rstrip('/')}/{quote(os.fsencode(inside))}"
        )

    def _attached(self, entries: Sequence[Entry]) -> tuple[dict[str, str], str]:
        """The files that fit in one mail, and a sentence if any do not."""
        paths = [path for entry in entries for path in entry.files if path.suffix[1:] in self.notify.attach]
        files, size = {}, 0
        for path in paths:
            if (larger := size + path.stat().st_size) <= MOST_ATTACHED_BYTES:
                size = larger
                inside = path.relative_to(self.batch.folder)
                files[" ".join(inside.parts[:-1]) + path.suffix] = inside.as_posix()
        missing = len(paths) - len(files)
        return files, self.words("notices.too_large", count=missing) if missing else ""


def _notice(
    channel: Channel,
    recipient: str,
    subject: str,
    parts: Sequence[str],
    files: dict[str, str],
    *,
    failure: bool,
) -> Notice:
    body = "\n\n".join(filter(None, parts))
    return Notice(channel.variable, recipient, " ".join(subject.split()), body, failure, files)
