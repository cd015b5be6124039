"""A schedule file: named jobs, and when each is due."""

import re
import zoneinfo
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import tzlocal
from cronsim import CronSim, CronSimError
from pydantic import Field, field_validator

from report.batch.executors import DEFAULT_TIMEOUT, Resources
from report.batch.index import IndexStyle
from report.errors import Location, Problems, ReportError, suggest
from report.plugin.marks import DROP_IN_FOLDER
from report.spec.extending import existing_file
from report.spec.model import Format, Param
from report.spec.reading import read_yaml
from report.spec.shapes import ParamValue
from report.spec.tree import Node
from report.spec.validation import OneOrMore, Shape, validate_file

Occasion = Literal["failure", "change", "always"]
_CRON_ADVICE = 'Write minute, hour, day, month and weekday, in quotes: "0 6 * * MON" is six on Mondays.'


class _NotifyShape(Shape):
    url_env: Annotated[OneOrMore[str], Field(min_length=1)]
    on: OneOrMore[Occasion] = ["failure", "change"]  # noqa: RUF012
    attach: OneOrMore[Literal["pdf", "html", "docx", "xlsx"]] = []  # noqa: RUF012
    to: str | None = None
    link: str = ""

    @field_validator("link")
    @classmethod
    def _is_web_address(cls, link: str) -> str:
        if not re.fullmatch(r"https?://[^\s@?#]+", link):
            remedy = "Give the web address at which the folder `out` is published, with no password or query."
            raise ValueError("`link` is not the address of a folder", remedy)
        return link


class _IndexShape(Shape):
    title: str = ""
    logo: str | None = None
    css: str | None = None


class _JobShape(Shape):
    cron: str
    timezone: str | None = None
    specs: Annotated[OneOrMore[str], Field(min_length=1)]
    out: str = "runs"
    formats: Annotated[OneOrMore[Format], Field(min_length=1)] | None = None
    params: dict[str, ParamValue] = {}  # noqa: RUF012
    retries: Annotated[int, Field(ge=0, le=100)] = 0
    retry_after: Annotated[float, Field(ge=0, le=86_400)] = 60
    keep: Annotated[int, Field(ge=1)] | None = None
    timeout: Annotated[float, Field(gt=0)] = DEFAULT_TIMEOUT
    workers: Annotated[int, Field(ge=1)] | None = None
    cluster: str | None = None
    notify: _NotifyShape | None = None
    index: _IndexShape | None = None

    @field_validator("notify", mode="before")
    @classmethod
    def _short_for_url_env(cls, value: Any) -> Any:
        return {"url_env": value} if isinstance(value, str | list) else value

    @field_validator("cron")
    @classmethod
    def _is_cron(cls, text: str) -> str:
        if len(text.split()) != 5:
            raise ValueError(f"`{text}` does not have the five fields of a cron time", _CRON_ADVICE)
        try:
            next(CronSim(text, datetime.now(UTC)))
        except (CronSimError, StopIteration) as error:
            why = str(error).lower() or "it never comes"
            raise ValueError(f"`{text}` is not a cron time: {why}", _CRON_ADVICE) from None
        return text

    @field_validator("timezone")
    @classmethod
    def _is_zone(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            zoneinfo.ZoneInfo(name)
        except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            remedy = suggest(name, sorted(zoneinfo.available_timezones()), "time zones")
            raise ValueError(f"there is no time zone `{name}`", remedy) from None
        return name


class _ScheduleShape(Shape):
    plugins: OneOrMore[str] | None = None
    jobs: Annotated[dict[str, _JobShape], Field(min_length=1)]


@dataclass(frozen=True)
class Notify:
    """`variables` hold the addresses, which are secrets. `recipients` is the file that `to` names."""

    variables: tuple[str, ...]
    occasions: tuple[Occasion, ...]
    location: Location | None
    attach: tuple[str, ...] = ()
    recipients: Path | None = None
    link: str = ""


@dataclass(frozen=True)
class Job:
    """`specs` and `runs`, the folder of its dated folders, are relative to the schedule file's folder."""

    name: str
    cron: str
    zone: zoneinfo.ZoneInfo
    specs: tuple[str, ...]
    runs: Path
    formats: tuple[Format, ...] | None
    params: Mapping[str, Param]
    retries: int
    retry_after: float
    keep: int | None
    resources: Resources
    notify: Notify | None
    index: IndexStyle
    location: Location | None

    def times_after(self, moment: datetime) -> Iterator[datetime]:
        """In UTC, since two times in one zone compare as the clock shows them, even in a repeated hour."""
        times = (time.astimezone(UTC) for time in CronSim(self.cron, moment.astimezone(self.zone)))
        return (time for time in times if time > moment)

    def due(self, last: datetime | None, now: datetime) -> datetime | None:
        """The time that a run should now stand for: the latest that has come since the `last` run's."""
        if last is None:
            return now
        latest = None
        for time in self.times_after(last):
            if time > now:
                break
            latest = time
        return latest


@dataclass(frozen=True)
class Schedule:
    path: Path
    plugins: tuple[Path, ...]
    jobs: tuple[Job, ...]


def load_schedule(path: Path) -> Schedule:
    try:
        return _read(path)
    except ReportError as error:
        raise Problems([_without_secrets(each) for each in error.errors]) from None


def _read(path: Path) -> Schedule:
    file = read_yaml(path)
    if "dataset" in file.root.entries:
        remedy = "Build it with `report build`, or name it under `specs:` in a schedule."
        raise ReportError("this is a spec, not a schedule", remedy, Location(str(path)))
    shape = validate_file(_ScheduleShape, file)
    nodes = file.root.entries["jobs"].entries
    _check_names(nodes)
    jobs = tuple(_job(name, job, nodes[name], path.parent) for name, job in shape.jobs.items())
    beside = [DROP_IN_FOLDER] if (path.parent / DROP_IN_FOLDER).is_dir() else []
    plugins = beside if shape.plugins is None else map(Path, shape.plugins)
    return Schedule(path, tuple(path.parent / each for each in plugins), jobs)


def _without_secrets(error: ReportError) -> ReportError:
    """An error quotes its line, where someone may have pasted an address with its password."""
    where = error.location
    if where and "://" in where.text:
        where = Location(where.file, where.line)
    cause, remedy = (re.sub(r"\w+://[^\s`]+", "...", text) for text in (error.cause, error.remedy))
    return ReportError(cause, remedy, where)


def _check_names(nodes: Mapping[str, Node]) -> None:
    seen = set()
    for name, node in nodes.items():
        if not re.fullmatch(r"\w([\w -]{0,58}\w)?", name) or name.casefold() in seen:
            raise ReportError(
                f"`{name}` cannot name a job, because it must also name a folder of its own",
                "Use letters, digits, `_` and `-`, and let names differ in more than case.",
                node.location,
            )
        seen.add(name.casefold())


def _job(name: str, shape: _JobShape, node: Node, folder: Path) -> Job:
    def file(key: str, name: str) -> Path | None:
        named = node.entries[key].given.get(name) if key in node.entries else None
        return existing_file(named, folder) if named else None

    return Job(
        name,
        shape.cron,
        zoneinfo.ZoneInfo(shape.timezone) if shape.timezone else _local_zone(node),
        tuple(shape.specs),
        Path(shape.out, name),
        tuple(shape.formats) if shape.formats else None,
        shape.params,
        shape.retries,
        shape.retry_after,
        shape.keep,
        Resources(shape.workers, shape.cluster, shape.timeout),
        _notify(shape.notify, node.at("notify"), file("notify", "to")) if shape.notify else None,
        IndexStyle(shape.index.title if shape.index else "", file("index", "logo"), file("index", "css")),
        node.at("specs"),
    )


def _local_zone(job: Node) -> zoneinfo.ZoneInfo:
    """The machine's, as in cron."""
    try:
        return tzlocal.get_localzone()
    except (LookupError, ValueError, OSError):
        remedy = "Give the job its own, such as `timezone: Asia/Shanghai`."
        raise ReportError("this machine's time zone cannot be told", remedy, job.location) from None


def _notify(shape: _NotifyShape, where: Location | None, recipients: Path | None) -> Notify:
    where = where and Location(where.file, where.line)
    if not all(name.isidentifier() for name in shape.url_env):
        raise ReportError(
            "`notify` takes the name of an environment variable, not the address, which is a secret",
            "Keep the address in a variable, and write its name: `notify: REPORT_NOTIFY`.",
            where,
        )
    return Notify(tuple(shape.url_env), tuple(shape.on), where, tuple(shape.attach), recipients, shape.link)
