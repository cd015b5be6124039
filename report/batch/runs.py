"""A job's dated folders. One has its plain name only once it is complete."""

import itertools
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from report.batch.history import History, StoredRun
from report.batch.jobs import Job
from report.building.publish import retract, write_durably, writing

LATEST = "latest"


def unfinished(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.incomplete")


def new_folder(base: Path, job: Job, scheduled: datetime, past: Sequence[StoredRun]) -> Path:
    """Relative to `base`, and named for the job's own clock. A repeated minute gets a number."""
    name = f"{scheduled.astimezone(job.zone):%Y-%m-%d_%H%M}"
    names = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    taken = {run.folder for run in past}
    return next(
        folder
        for folder in (job.runs / each for each in names)
        if folder not in taken and not (base / folder).exists() and not unfinished(base / folder).exists()
    )


def where(base: Path, run: StoredRun) -> Path:
    return base / run.folder if run.complete else unfinished(base / run.folder)


def promote(folder: Path) -> None:
    """Give a finished run its plain name, and then make `latest` name it, each in one step."""
    pointer = folder.with_name(f".{LATEST}.new")
    with writing(folder):
        unfinished(folder).rename(folder)
        pointer.unlink(missing_ok=True)
        try:
            pointer.symlink_to(folder.name, target_is_directory=True)
            pointer.replace(folder.with_name(LATEST))
        except OSError:
            # Windows and some network drives refuse to make a link, or to replace one.
            pointer.unlink(missing_ok=True)
            write_durably(pointer, f"{folder.name}\n".encode())
            if folder.with_name(LATEST).is_symlink():
                folder.with_name(LATEST).unlink()
            pointer.replace(folder.with_name(LATEST))


def keep_old_name(folder: Path) -> None:
    """Mails that were sent while the run was incomplete link to that name."""
    with suppress(OSError):
        unfinished(folder).symlink_to(folder.name, target_is_directory=True)


def _named_latest(folder: Path) -> bool:
    pointer = folder.with_name(LATEST)
    if pointer.is_symlink():
        return pointer.readlink().name == folder.name
    return pointer.is_file() and pointer.read_bytes().strip() == folder.name.encode()


def prune(base: Path, job: Job, history: History, needed: Collection[int] = ()) -> None:
    """Keep the newest `keep` complete runs and as many failed ones, so failures never push out good runs.

    The runs whose numbers are `needed` stay for now.
    """
    runs = history.unpruned(job.name)
    surplus = [run for run in runs if run.status == "interrupted"]
    if job.keep:
        surplus += [run for run in runs if run.complete][job.keep :]
        surplus += [run for run in runs if run.status == "failed"][job.keep :]
    for run in surplus:
        folder = base / run.folder
        # A run may have been killed between becoming the latest and being recorded.
        if run.id not in needed and not _named_latest(folder):
            with writing(folder):
                if unfinished(folder).is_symlink():
                    unfinished(folder).unlink()
                retract(folder)
                retract(unfinished(folder))
            history.note_pruned(run)
