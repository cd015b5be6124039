import errno
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from report.batch.channels import Channel
from report.batch.history import History
from report.batch.jobs import load_schedule
from report.batch.scheduler import Scheduler
from report.cli import main

FILE = Path("jobs.yaml")
RUNS = Path("runs/weekly")
#: Six in the morning of Monday 4 January, in Shanghai.
MONDAY = datetime(2027, 1, 3, 22, tzinfo=UTC)
COMMAND = [sys.executable, "-m", "report", "schedule", str(FILE), "--quiet"]


def schedule(project, *lines):
    lines = ("cron: 0 6 * * MON", "timezone: Asia/Shanghai", "specs: a.yaml", "formats: json", *lines)
    project.write(FILE, "plugins: plugins\njobs:\n  weekly:\n" + "".join(f"    {line}\n" for line in lines))


def once(days=0.0, sleep=None, file=FILE):
    scheduler = Scheduler(lambda news, _: print(news), now=lambda: MONDAY + timedelta(days), sleep=sleep)
    return scheduler.once(load_schedule(file))


def statuses():
    return [run.status for run in reversed(History(FILE).runs())]


def folders():
    return sorted(path.name for path in RUNS.glob("2*"))


def latest():
    pointer = RUNS / "latest"
    return pointer.resolve().name if pointer.is_symlink() else pointer.read_text().strip()


def test_a_job_runs_when_new_and_then_once_for_all_the_times_it_missed(project, inline):
    project.spec("a", more="title: As of {{ $run_date }}")
    schedule(project)
    assert [once(days) for days in (0, 0, 6.9, 23, 24)] == [0] * 5
    assert folders() == ["2027-01-04_0600", "2027-01-25_0600"]
    assert latest() == "2027-01-25_0600"
    assert json.loads((RUNS / latest() / "a/results.json").read_bytes())["title"] == "As of 2027-01-25"


def test_the_working_directory_does_not_matter(project, inline, monkeypatch, tmp_path, tmp_path_factory):
    project.spec("a", more="params: {least: 0}\ntransforms: [filter: x > $least]")
    schedule(project, "params: {least: 1}")
    monkeypatch.chdir(tmp_path_factory.mktemp("cron"))
    assert once(file=tmp_path / FILE) == 0
    assert list(Path().iterdir()) == []
    stored = json.loads((tmp_path / RUNS / "2027-01-04_0600/a/results.json").read_bytes())
    assert stored["dataset"]["rows"] == 4


def test_latest_stays_on_the_last_complete_run_and_changes_are_against_it(project, inline, capsys):
    project.spec("a")
    schedule(project)
    once()
    Path("a.csv").unlink()
    assert once(7) == 1
    assert latest() == "2027-01-04_0600"
    project.data("a", scale=-1)
    assert once(14) == 0
    assert folders() == ["2027-01-04_0600", "2027-01-11_0600.incomplete", "2027-01-18_0600"]
    assert statuses() == ["ok", "failed", "ok"]
    capsys.readouterr()
    for arguments, shown in (
        ([], "0600.incomplete"),
        (["--run", "2"], "a.csv"),
        (["--run", "3"], "changed sign"),
    ):
        assert main(["history", str(FILE), *arguments]) == 0
        assert shown in capsys.readouterr().out


def test_latest_is_a_file_where_links_are_refused(project, inline, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, "A required privilege is not held")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    project.spec("a")
    schedule(project, "keep: 1")
    assert [once(0), once(7)] == [0, 0]
    assert [(RUNS / "latest").read_text().strip()] == folders() == ["2027-01-11_0600"]


def test_a_retry_picks_up_data_that_came_late(project, inline):
    project.spec("a")
    schedule(project, "retries: 3", "retry_after: 120")
    Path("a.csv").unlink()
    waits = []
    assert once(sleep=lambda seconds: (waits.append(seconds), len(waits) == 2 and project.data("a"))) == 0
    assert waits == [120, 120]
    assert History(FILE).runs()[0].attempts == 3


def test_pruning_removes_only_what_it_wrote_and_failures_push_out_no_good_run(project, inline):
    project.spec("a")
    schedule(project, "keep: 1")
    once()
    project.write(RUNS / "2027-01-04_0600/a/notes.txt", "mine")
    project.write(RUNS / "2020-01-06_0600/a/results.json", "made by hand")
    once(7)
    once(14)
    Path("a.csv").unlink()
    once(21)
    once(28)
    assert folders() == [
        "2020-01-06_0600",
        "2027-01-04_0600",
        "2027-01-18_0600",
        "2027-02-01_0600.incomplete",
    ]
    assert [path.name for path in (RUNS / "2027-01-04_0600").rglob("*")] == ["a", "notes.txt"]
    assert len(statuses()) == 5


def test_a_full_disk_fails_one_run_and_the_next_recovers(project, inline, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    project.spec("a")
    schedule(project)
    once()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert once(7) == 1
    assert latest() == "2027-01-04_0600"
    assert once(14) == 0
    assert statuses() == ["ok", "failed", "ok"]


def test_in_the_foreground_it_keeps_time_and_outlasts_a_broken_edit(project, inline):
    project.spec("a")
    schedule(project)
    now, bad_news = [MONDAY + timedelta(days=7, seconds=-100)], []

    def sleep(seconds):
        project.write(FILE, "jobs: [")
        now[0] += timedelta(seconds=seconds)
        if now[0] > MONDAY + timedelta(days=7, seconds=100):
            raise KeyboardInterrupt

    scheduler = Scheduler(lambda news, bad: bad and bad_news.append(news), now=lambda: now[0], sleep=sleep)
    with pytest.raises(KeyboardInterrupt):
        scheduler.forever(load_schedule(FILE))
    assert folders() == ["2027-01-11_0558", "2027-01-11_0600"]
    assert History(FILE).runs()[0].started == MONDAY + timedelta(days=7)
    assert len(bad_news) == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send SIGTERM")
def test_a_second_scheduler_leaves_a_running_job_and_sigterm_stops_the_first_cleanly(project, inline, capsys):
    project.spec("a", test="waits")
    schedule(project)
    with subprocess.Popen(COMMAND, stderr=subprocess.PIPE, text=True) as first:
        try:
            project.until(project.waiting)
            assert main(["schedule", str(FILE), "--once"]) == 0
            assert "another scheduler is running it" in capsys.readouterr().out
        finally:
            first.terminate()
        assert "Traceback" not in first.communicate()[1]
    assert first.returncode == 0
    assert statuses() == ["interrupted"]
    Path("go").touch()
    assert main(["schedule", str(FILE), "--once"]) == 0
    assert statuses() == ["interrupted", "ok"]
    assert folders() == [latest()]


def test_after_sigkill_at_random_moments_latest_is_complete_and_the_history_intact(project, inline):
    project.regions({f"r{scale}": scale for scale in range(1, 9)})
    shutil.copy("regions.yaml", "a.yaml")
    schedule(project, "workers: 1")
    chance = random.Random(3)
    assert main(["schedule", str(FILE), "--once"]) == 0
    for _ in range(2):
        with subprocess.Popen([*COMMAND, "--force"]) as killed:
            built = chance.randint(1, 7)
            project.until(lambda n=built: len(list(RUNS.glob("*.incomplete/a/*/results.json"))) >= n)
            time.sleep(chance.uniform(0, 0.02))
            killed.kill()
        for path in RUNS.glob("*/a/*/results.json"):
            assert json.loads(path.read_bytes())["dataset"]["rows"] == 5
        assert len(list((RUNS / latest()).glob("a/*/results.json"))) == 8
        with closing(sqlite3.connect(History(FILE).path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert main(["schedule", str(FILE), "--force"]) == 0
    assert statuses() == ["ok", "interrupted", "ok", "interrupted", "ok"]


def test_a_newer_history_is_refused_and_left_as_it_is(project, capsys):
    schedule(project)
    History(FILE).runs()
    with closing(sqlite3.connect(History(FILE).path)) as database:
        database.execute("PRAGMA user_version = 99")
    before = History(FILE).path.read_bytes()
    for command in (["history", str(FILE)], ["schedule", str(FILE), "--once"]):
        assert main(command) == 2
        assert "schema version 99" in capsys.readouterr().err
    assert History(FILE).path.read_bytes() == before


def test_a_history_in_the_first_schema_opens(project, capsys):
    with closing(sqlite3.connect(History(FILE).path)) as database:
        database.executescript(Path(__file__).with_name("history_v1.sql").read_text(encoding="utf-8"))
    assert main(["history", str(FILE), "--run", "1"]) == 0
    assert "regions/北京: failed\n  there is no file" in capsys.readouterr().out


@pytest.fixture
def webhook(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.posts.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(server.status)
            self.send_header("Location", "/sign-in")
            self.end_headers()
            self.wfile.write(json.dumps(server.reply).encode())

        def do_GET(self):
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.status, server.reply = [], 200, {}
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HOOK", f"http://127.0.0.1:{server.server_port}/hook/hunter2?key=hunter2")
        yield server
        server.shutdown()


def test_a_webhook_hears_of_changes_and_failures_and_of_nothing_else(project, inline, webhook):
    project.spec("a")
    schedule(project, "notify: HOOK")
    once(0)
    once(7)
    assert webhook.posts == []
    project.data("a", scale=-1)
    once(14)
    Path("a.csv").unlink()
    once(21)
    (path, changed), (_, broken) = webhook.posts
    assert path == "/hook/hunter2?key=hunter2"
    assert changed["title"] == "report weekly: 1 of 1 changed"
    assert "x changed sign" in changed["message"]
    assert broken["type"] == "failure"
    assert "a.csv" in broken["message"]


@pytest.mark.parametrize(
    "target", ["/a/B/", "/a/?b=1", "/a%2Fb:c@d", "/run?api-version=1&sp=%2Fx%2By&Sig=aB-_&method=x"]
)
def test_a_webhook_is_called_at_its_address_as_given(webhook, monkeypatch, target):
    monkeypatch.setenv("HOOK", f"http://127.0.0.1:{webhook.server_port}{target}")
    assert Channel("HOOK").send("", "title", "text", {}, failure=False)
    assert webhook.posts[0][0] == target


@pytest.mark.parametrize(
    ("target", "text_key", "code_key"),
    [
        ("/robot/send?access_token=abc", "text", "errcode"),
        ("/open-apis/bot/v2/hook/ab-12", "content", "code"),
        ("/cgi-bin/webhook/send?debug=1&key=ab-12", "text", "errcode"),
    ],
    ids=["DingTalk", "Feishu", "WeCom"],
)
def test_a_chat_robot_gets_its_own_form_and_its_refusal_is_not_delivery(
    project, inline, webhook, monkeypatch, target, text_key, code_key
):
    """The forms and the replies are those of each service's plugin in Apprise 2.5.1."""
    monkeypatch.setenv("HOOK", f"http://127.0.0.1:{webhook.server_port}{target}")
    project.spec("a")
    schedule(project, "notify: {url_env: HOOK, on: always}")
    webhook.reply = {code_key: 0}
    assert once(0) == 0
    ((path, message),) = webhook.posts
    assert path == target
    assert "all built" in str(message[text_key])
    webhook.reply = {code_key: 310000}
    assert once(7) == 1
    assert [run.notice for run in History(FILE).runs()] == ["undelivered", "sent"]


def test_a_value_that_leaves_the_data_is_told_once_everywhere(project, inline, webhook, capsys):
    project.regions({"north": 1, "南/西": 2, "": 3})
    shutil.copy("regions.yaml", "a.yaml")
    schedule(project, "notify: HOOK", "keep: 1")
    assert once(0) == 0
    Path("regions.csv").unlink()
    assert once(7) == 1
    project.regions({"north": 1})
    assert once(14) == 1
    assert latest() == "2027-01-18_0600"
    assert "is no longer in the data" in (RUNS / latest() / "index.html").read_text("utf-8")
    assert once(21) == 0
    assert statuses() == ["ok", "failed", "gone", "ok"]
    _, (_, notice) = webhook.posts
    assert "a/南/西 and a/(missing): This value of region was in the last run" in notice["message"]
    assert main(["history", str(FILE), "--run", "3"]) == 0
    assert "a/南/西: value left the data" in capsys.readouterr().out


def test_parts_that_read_two_versions_of_a_joined_file_are_no_complete_run(project, inline, monkeypatch):
    from report.batch import tasks

    project.regions({"north": 1, "south": 2}, more="transforms: [join: {dataset: more.csv, by: [x]}]")
    shutil.copy("regions.yaml", "a.yaml")
    project.write("more.csv", "x,z\n" + project.rows(1))
    schedule(project, "retries: 1")
    make = tasks.make

    def make_and_save(*arguments):
        built = make(*arguments)
        project.write("more.csv", "x,z\n" + project.rows(2))
        return built

    monkeypatch.setattr(tasks, "make", make_and_save)
    assert once(sleep=lambda _: None) == 0
    assert History(FILE).runs()[0].attempts == 2
    stored = [json.loads(path.read_bytes()) for path in (RUNS / latest()).glob("a/*/results.json")]
    assert stored[0]["provenance"]["data"] == stored[1]["provenance"]["data"]


def test_a_redirect_is_not_taken_for_delivery(webhook):
    webhook.status = 302
    assert not Channel("HOOK").send("", "title", "text", {}, failure=False)


def test_an_undelivered_notice_is_told_and_recorded_without_its_address(
    project, inline, webhook, capfd, caplog
):
    project.spec("a")
    schedule(project, "notify: {url_env: HOOK, on: always}")
    webhook.status = 500
    caplog.set_level("INFO")
    assert once() == 1
    said = "".join(capfd.readouterr()) + caplog.text
    assert "could not be delivered to the address in `HOOK`" in said
    assert History(FILE).runs()[0].notice == "undelivered"
    assert "hunter2" not in said
    assert not any(b"hunter2" in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_a_failure_is_mailed_with_the_users_text_as_text(project, inline, mailbox):
    project.write("a.yaml", "dataset: <b>北京.csv\n")
    schedule(project, "notify: MAIL")
    assert once() == 1
    (mail,) = mailbox.mails
    assert (mail["To"], mail["Subject"]) == ("desk@example.org", "report weekly: 1 of 1 failed")
    assert "<b>北京.csv" in mail.get_body(["plain"]).get_content()
    assert not any(
        "<b>" in part.get_content() for part in mail.walk() if part.get_content_subtype() == "html"
    )


def test_a_missing_address_is_refused_before_anything_runs(project, capsys, monkeypatch):
    monkeypatch.delenv("HOOK", raising=False)
    schedule(project, "notify: HOOK")
    assert main(["schedule", str(FILE), "--once"]) == 2
    assert "`HOOK` is not set" in capsys.readouterr().err
    assert not RUNS.exists()


def test_the_example_schedule_runs_and_mails_its_managers(project, inline, mailbox, monkeypatch):
    specs = Path(__file__).parents[2] / "specs"
    Path("data").mkdir()
    for name in (
        "schedule.yaml",
        "regions.yaml",
        "data/state_product.csv",
        "managers.csv",
        "crest.svg",
        "house.css",
    ):
        shutil.copy(specs / name, name)
    monkeypatch.setenv("REPORT_MAIL", os.environ["MAIL"])
    text = Path("schedule.yaml").read_text("utf-8").replace("# notify: {", "notify: {on: always, ")
    project.write("schedule.yaml", text.replace("attach: pdf", "attach: html"))
    assert once(file=Path("schedule.yaml"), sleep=lambda _: None) == 0
    assert len(list(mailbox.take()["west@example.org"].iter_attachments())) == 2
    assert len(list((RUNS / latest()).glob("regions/*/regions.html"))) == 9
    stored = json.loads((RUNS / latest() / "regions/Pacific/results.json").read_bytes())
    growth = stored["models"]["okun"]["coefficients"][1]
    # R: fixest::feols(change ~ growth, cluster = ~year) on the Pacific states of plm::Produc.
    assert (growth["estimate"], growth["std_error"]) == pytest.approx((-0.322593, 0.035152), abs=1e-6)


def test_latest_moves_on_where_a_link_can_be_made_but_not_replaced(project, inline, monkeypatch):
    replace = Path.replace

    def as_on_windows(source, target):
        if Path(target).is_symlink():
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    project.spec("a")
    schedule(project)
    assert [once(0), once(7)] == [0, 0]
    assert latest() == "2027-01-11_0600"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a file's name be other than Unicode")
def test_a_spec_whose_name_is_not_unicode_is_built_indexed_and_recorded(project, inline):
    project.spec("a")
    shutil.copy("a.yaml", os.fsdecode("收入.yaml".encode("gbk")))
    project.write(FILE, "jobs: {weekly: {cron: 0 6 * * MON, specs: '*.yaml', formats: html}}")
    assert once() == 0
    assert "/%CA%D5%C8%EB.html" in (RUNS / latest() / "index.html").read_text(encoding="utf-8")
    assert len(History(FILE).reports(History(FILE).runs()[0])) == 2
