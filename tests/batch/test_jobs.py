import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from report import ReportError
from report.batch.jobs import load_schedule


def job(project, text):
    project.write("jobs.yaml", f"jobs:\n  weekly:\n    specs: a.yaml\n    {text}\n")
    return load_schedule(Path("jobs.yaml")).jobs[0]


def runs(project, cron, start, hours):
    """The UTC times that runs stand for, when asked every five minutes. The first is the start itself."""
    daily = job(project, f"cron: '{cron}'\n    timezone: America/New_York")
    times = [start]
    for step in range(12 * hours):
        times += filter(None, [daily.due(times[-1], start + timedelta(minutes=5 * step))])
    return [f"{time:%d %H:%M}" for time in times[1:]]


# In 2027 New York goes from UTC−5 to UTC−4 at 07:00 UTC on 14 March, and back at 06:00 UTC on 7 November.
def test_a_time_that_the_clocks_skip_runs_when_they_have_changed(project):
    found = runs(project, "30 2 * * *", datetime(2027, 3, 13, tzinfo=UTC), 72)
    assert found == ["13 07:30", "14 07:00", "15 06:30"]


def test_a_time_that_the_clocks_repeat_runs_once(project):
    found = runs(project, "30 1 * * *", datetime(2027, 11, 6, tzinfo=UTC), 72)
    assert found == ["06 05:30", "07 05:30", "08 06:30"]


def test_a_first_run_in_the_repeated_hour_is_not_doubled(project):
    assert runs(project, "30 1 * * *", datetime(2027, 11, 7, 6, 10, tzinfo=UTC), 3) == []


def test_an_hourly_job_runs_in_each_real_hour(project):
    found = runs(project, "0 * * * *", datetime(2027, 11, 7, 4, 1, tzinfo=UTC), 5)
    assert found == ["07 05:00", "07 06:00", "07 07:00", "07 08:00"]


def test_weekdays_count_from_sunday_in_the_jobs_own_zone(project):
    weekly = job(project, "cron: 0 6 * * 1\n    timezone: Asia/Shanghai")
    # 4 January 2027 is a Monday, and Shanghai is eight hours ahead.
    assert next(weekly.times_after(datetime(2027, 1, 1, tzinfo=UTC))) == datetime(2027, 1, 3, 22, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cron: 0 6 * *", r"jobs.yaml:4: .*five fields"),
        ("cron: 0 25 * * *", r"jobs.yaml:4: .*bad hour"),
        ("cron: 0 0 30 2 *", r"jobs.yaml:4: .*not a cron time"),
        ("cron: 0 6 * * *\n    timezone: Asia/Shangai", r"(?s)jobs.yaml:5: .*`Asia/Shanghai`"),
        ("cron: 0 6 * * *\n    keep: 0", r"jobs.yaml:5: `keep`"),
        ("cron: 0 6 * * *\n    retry: 1", r"Did you mean `retries`"),
        ("cron: 0 6 * * *\n  ../up: {cron: 0 6 * * *, specs: a}", r"cannot name a job"),
        ("cron: 0 6 * * *\n  Weekly: {cron: 0 6 * * *, specs: a}", r"cannot name a job"),
    ],
)
def test_a_mistake_is_told_with_its_line(project, text, message):
    with pytest.raises(ReportError, match=message):
        job(project, text)


@pytest.mark.parametrize(
    "notify",
    ["https://127.0.0.1/hunter2", "{url: 'https://127.0.0.1/hunter2'}", "'https://127.0.0.1/hunter2"],
)
def test_an_address_in_the_file_is_refused_without_being_repeated(project, notify):
    with pytest.raises(ReportError, match=r"jobs\.yaml:5") as refusal:
        job(project, f"cron: 0 6 * * *\n    notify: {notify}")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(("line", "folders"), [("", ["plugins"]), ("plugins: []", []), ("plugins: a", ["a"])])
def test_plugins_beside_the_schedule_are_used_unless_it_names_its_own(tmp_path, line, folders):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "s.yaml").write_text(f"{line}\njobs: {{j: {{cron: 0 6 * * MON, specs: a.yaml}}}}")
    assert load_schedule(tmp_path / "s.yaml").plugins == tuple(tmp_path / name for name in folders)


@pytest.mark.parametrize(
    ("zone", "said"),
    [("Asia/Shanghai", "2027-01-03 22:00:00+00:00"), ("Nowhere/Else", "time zone cannot be told")],
)
def test_a_job_without_a_zone_keeps_the_machines_time_as_cron_does(project, zone, said):
    job(project, "cron: 0 6 * * MON")
    script = """
import datetime, pathlib
from report.batch.jobs import load_schedule
(job,) = load_schedule(pathlib.Path("jobs.yaml")).jobs
print(next(job.times_after(datetime.datetime(2027, 1, 1, tzinfo=datetime.UTC))))
"""
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | {"TZ": zone}, capture_output=True)
    assert said.encode() in done.stdout + done.stderr
