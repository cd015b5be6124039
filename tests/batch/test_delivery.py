"""After each kind of mishap, every reader gets their notice once, and nothing of the server."""

import os
from datetime import UTC, date, datetime
from pathlib import Path

import polars as pl
import pytest

from report.batch.history import History
from report.batch.jobs import load_schedule
from report.batch.scheduler import Scheduler

pytestmark = pytest.mark.usefixtures("inline")
FILE = Path("jobs.yaml")


@pytest.fixture
def regions(project, monkeypatch):
    """Sets up a job of three regions. The index page is not what these tests are about."""
    monkeypatch.setattr("report.batch.runner.write_index", lambda *_: None)

    def set_up(notify="on: always", job="", spec=""):
        project.regions({"a": 1, "b": 1, "c": 1}, spec)
        project.write("to.csv", "region,email\n" + "".join(f"{r},{r}@example.org\n" for r in "abc"))
        notify = f"{{url_env: MAIL, to: to.csv, {notify}}}"
        job = f"cron: 0 6 1 * *, timezone: UTC, specs: regions.yaml, formats: json, notify: {notify}, {job}"
        project.write(FILE, f"jobs:\n  monthly: {{{job}}}\n")
        return pl.read_csv("regions.csv")

    return set_up


def run(month=1, data=None, **options):
    if data is not None:
        data.write_csv("regions.csv")
    scheduler = Scheduler(lambda news, _: print(news), now=lambda: datetime(2026, month, 1, 6, tzinfo=UTC))
    return scheduler.once(load_schedule(FILE.absolute()), **options)


def readers(mailbox):
    return sorted(address.partition("@")[0] for address in mailbox.take())


def spoilt(data, region):
    return data.with_columns(y=pl.when(pl.col("region") != region).then("y"))


def test_failed_twice_in_a_row_tells_nobody_twice(regions, mailbox):
    data = regions()
    assert (run(1, spoilt(data, "c")), readers(mailbox)) == (1, ["a", "b", "c", "desk"])
    assert (run(only_failed=True), readers(mailbox)) == (1, [])
    assert (run(1, data, only_failed=True), readers(mailbox)) == (0, ["c", "desk"])
    assert (run(only_failed=True), readers(mailbox)) == (0, [])


def test_a_missing_file_between_two_tries_leaves_the_sound_reports_alone(regions, mailbox):
    data = regions()
    run(1, spoilt(data, "c"))
    sent = Path("runs/monthly/2026-01-01_0600.incomplete/regions/a/results.json").read_bytes()
    mailbox.take()
    Path("regions.csv").unlink()
    assert (run(only_failed=True), readers(mailbox)) == (1, ["desk"])
    history = History(FILE)
    assert [value for _, value, _ in history.results(history.runs()[0])] == ["a", "b"]
    assert (run(1, data.with_columns(y=2 * pl.col("y")), only_failed=True), readers(mailbox)) == (
        0,
        ["c", "desk"],
    )
    assert Path("runs/monthly/latest/regions/a/results.json").read_bytes() == sent
    assert [each.status for each in history.reports(history.runs()[0])] == ["unchanged", "unchanged", "built"]


def test_a_list_that_is_faulty_at_the_second_try_loses_no_notice(regions, mailbox, project):
    data = regions()
    run(1, spoilt(data, "c"))
    mailbox.take()
    project.write("to.csv", "region,email\nz,z@example.org\n")
    assert (run(1, data, only_failed=True), readers(mailbox)) == (2, ["desk"])
    regions()
    assert (run(only_failed=True), readers(mailbox)) == (0, ["c", "desk"])
    assert History(FILE).runs()[0].notice == "sent"


def test_failed_builds_a_region_that_has_come_back(regions, mailbox):
    data = regions()
    run(1)
    mailbox.take()
    assert run(2, data.filter(pl.col("region") != "c")) == 1
    mailbox.take()
    assert (run(2, only_failed=True), readers(mailbox)) == (1, [])
    assert (run(2, data, only_failed=True), readers(mailbox)) == (0, ["c", "desk"])


@pytest.mark.parametrize("step", ["run_batch", "notices_of"])
def test_a_run_that_is_stopped_is_made_up_and_told_once(regions, mailbox, monkeypatch, step):
    def stop(*_, **__):
        raise KeyboardInterrupt

    regions()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"report.batch.scheduler.{step}", stop)
        run()
    assert (run(only_failed=True), readers(mailbox)) == (0, ["a", "b", "c", "desk"])
    assert (run(), readers(mailbox)) == (0, [])


def test_retries_are_told_as_one_run(regions, mailbox):
    data = regions("on: failure", "retries: 2, retry_after: 0")
    assert (run(1, spoilt(data, "c")), readers(mailbox)) == (1, ["c", "desk"])


def test_keep_spares_the_files_of_a_notice_that_waits(regions, mailbox):
    regions("on: always, attach: html", "keep: 1", "outputs: [coefficients]")
    mailbox.full = {"c@example.org"}
    run(1)
    run(2)
    mailbox.full, mailbox.mails = set(), []
    run(3)
    assert [len([*m.iter_attachments()]) for m in mailbox.mails if m["To"] == "c@example.org"] == [1, 1, 1]
    assert sorted(path.name for path in Path("runs/monthly").iterdir()) == ["2026-03-01_0600", "latest"]


def test_the_end_of_a_stale_feed_is_told_once_too(regions, mailbox):
    data = regions("on: [failure, change]", spec="expect: [max(x) > 4]")
    assert (run(1, data.with_columns(x=pl.col("x") - 1)), readers(mailbox)) == (1, ["desk"])
    assert (run(2, data), readers(mailbox)) == (0, ["desk"])


def test_news_of_every_region_reaches_the_sender_if_the_address_names_nobody(regions, mailbox, monkeypatch):
    monkeypatch.setenv("MAIL", os.environ["MAIL"].partition("&to=")[0])
    data = regions("on: change", spec="expect: [max(x) > 4]")
    run(1, data.with_columns(x=pl.col("x") - 1))
    assert (run(2, data), readers(mailbox)) == (0, ["report"])


def test_a_copy_of_the_overview_is_sent_once(regions, mailbox, monkeypatch):
    regions()
    monkeypatch.setenv("MAIL", f"{os.environ['MAIL']},second@example.org&cc=copy@example.org")
    run()
    assert [each for mail in mailbox.mails for each in mail.recipients].count("copy@example.org") == 1


@pytest.mark.parametrize("fault", ["region", "data", "list", "out"])
def test_no_mail_holds_a_folder_of_the_server(regions, mailbox, project, tmp_path, fault):
    data = regions(job=f"out: {tmp_path / 'site'}" if fault == "out" else "")
    if fault == "data":
        project.write("regions.yaml", f"dataset: {tmp_path.parent}/feeds/no.csv\nmodels: {{m: y ~ x}}")
    if fault == "list":
        project.write("to.csv", "region,email\nz,z@example.org\n")
    run(1, spoilt(data, "c"))
    mails = mailbox.take()
    assert {"data": "no.csv", "list": "to.csv"}.get(fault, "regions.yaml") in mails["desk@example.org"].text
    assert [mail.text for mail in mails.values() if tmp_path.parent.name in mail.text] == []


@pytest.mark.parametrize(
    ("values", "written"),
    [
        (["北京", "上海"], ["北京", "上海"]),
        ([110000, 310000], ["110000", "310000"]),
        (["01", "02"], ["01", "02"]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["NA", "EU"], ["NA", "EU"]),
        ([1.0, 2.5], ["1", "2.5"]),
        ([True, False], ["TRUE", "FALSE"]),
        ([date(2020, 1, 1), date(2021, 1, 1)], ["2020-01-01", "2021-01-01"]),
    ],
)
@pytest.mark.parametrize("for_each", ["地区", "[地区, kind]"])
def test_a_list_saved_from_excel_is_matched_whatever_the_codes(
    regions, mailbox, project, values, written, for_each
):
    data = regions().filter(region="a").drop("region")
    keys = pl.DataFrame({"地区": values, "kind": 1.0, "scale": [1, 2]})
    keys.join(data, how="cross").with_columns(y=pl.col("y") * pl.col("scale")).write_parquet(
        "regions.parquet"
    )
    model = "models: {m: {formula: y ~ x, tests: []}}"
    project.write("regions.yaml", f"dataset: regions.parquet\nfor_each: {for_each}\n{model}")
    rows = [f"{value},1,{name}@example.org " for value, name in zip(written, "ab", strict=True)]
    Path("to.csv").write_bytes("\r\n".join(["地区,kind,邮箱", *rows, ",,", ""]).encode("utf-8-sig"))
    assert run() == 0
    mails = mailbox.take()
    assert "0.8" in mails["a@example.org"].text
    assert "1.6" in mails["b@example.org"].text


def test_several_specs_make_one_mail_for_each_reader(regions, mailbox, project):
    regions()
    project.write("more.yaml", Path("regions.yaml").read_text("utf-8") + "title: More of {{ $region }}")
    project.spec("whole", more="title: All regions")
    jobs = FILE.read_text("utf-8").replace("regions.yaml", "[regions.yaml, more.yaml, whole.yaml]")
    project.write(FILE, jobs)
    assert run() == 0
    text = mailbox.take()["a@example.org"].text
    assert ("More of a" in text, "More of b" in text, "All regions" in text) == (True, False, False)
