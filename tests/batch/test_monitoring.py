"""A monthly report for many regions, as its readers get it: by real mail, and in a real browser."""

import csv
import io
import os
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from report.batch.history import History
from report.batch.jobs import load_schedule
from report.batch.scheduler import Scheduler
from report.cli import main

FILE = Path("jobs.yaml")
DESK = "desk@example.org"
SPEC = """
title: Demand in {{ $region }}
dataset: {path: sales.csv, time: month, labels: {price: Price, sales: Sales}}
for_each: region
models:
  demand: {formula: log(sales) ~ log(price) + factor(season), focus: price, tests: []}
expect:
  - {check: max(month) >= $run_date - 62, message: The sales feed is stale}
  - price > 0
outputs: [summary, trend, changes]
"""


def sales(regions, months):
    """Four years of data at month 0, with an elasticity of −1.2."""
    rng, frames = np.random.default_rng(7), []
    for region in regions:
        price = np.exp(rng.normal(0, 0.2, 60))
        columns = {"price": price, "sales": 100 * price**-1.2 * np.exp(rng.normal(0, 0.1, 60))}
        dates = [date(2022 + each // 12, each % 12 + 1, 1) for each in range(60)]
        frames.append(pl.DataFrame({"region": region, "month": dates, **columns}).head(48 + months))
    return pl.concat(frames).with_columns(season=pl.col("month").dt.month())


def steeper(data, region, by):
    own = pl.col("region") == region
    return data.with_columns(
        sales=pl.when(own).then(pl.col("sales") * pl.col("price") ** -by).otherwise("sales")
    )


def set_up(project, regions, notify="", formats="json", more=""):
    project.write("demand.yaml", SPEC)
    project.write("managers.csv", "region,email\n" + "".join(f"{r},{r}@example.org\n" for r in regions))
    notify = f"{{url_env: MAIL, to: managers.csv, link: 'https://example.org/reports', {notify}}}"
    job = f"cron: 0 6 1 * *, timezone: UTC, specs: demand.yaml, formats: {formats}, notify: {notify}, {more}"
    project.write(FILE, f"jobs:\n  monthly: {{{job}}}\n")


def run(month, data=None, minutes=0, **options):
    if data is not None:
        data.write_csv("sales.csv")
    now = datetime(2026, month + 1, 1, 6, tzinfo=UTC) + timedelta(minutes=minutes)
    return Scheduler(lambda news, _: print(news), now=lambda: now).once(load_schedule(FILE), **options)


def test_a_year_of_thirty_regions_tells_only_what_matters_to_whom_it_concerns(
    project, inline, mailbox, capfdbinary
):
    regions = [f"r{number:02}" for number in range(1, 31)]
    set_up(project, regions, more="keep: 2")
    told = {}
    for month in range(12):
        data = steeper(sales(regions, month), "r07", 0.025 * month)
        data = steeper(data, "r12", 0.35 * (month >= 4))
        data = data.filter((pl.col("region") != "r20") | (pl.col("month") >= date(2022, 10, 1)) | (month < 9))
        assert run(month, data) == 0
        for address, mail in mailbox.take().items():
            told.setdefault(address.partition("@")[0], {})[month] = mail
    assert told["desk"].keys() == {month for name in told.keys() - {"desk"} for month in told[name]}
    assert len({month for name in told.keys() - {"desk", "r07", "r12", "r20"} for month in told[name]}) <= 1
    assert (list(told["r12"]), list(told["r20"])) == ([4], [9])
    assert "The estimate for log Price fell by" in told["r12"][4].text
    assert "The data lost 9 rows of the periods that the last run had, from 56 to 47." in told["r20"][9].text
    assert all("drifted down" in mail.text for mail in told["r07"].values())
    assert not any(
        "season" in mail.text.partition("\n\nlog Sales")[0][:300] for mail in told["desk"].values()
    )

    capfdbinary.readouterr()
    assert main(["history", str(FILE), "--estimates"]) == 0
    rows = csv.DictReader(io.StringIO(capfdbinary.readouterr().out.decode("utf-8-sig")))
    series = [row for row in rows if (row["value"], row["focus"]) == ("r01", "true")]
    assert [row["date"][5:7] for row in series] == [f"{month:02}" for month in range(1, 13)]
    own = sales(regions, 11).filter(region="r01")
    X = np.column_stack([own["price"].log(), own["season"].to_dummies()])
    assert float(series[-1]["estimate"]) == pytest.approx(np.linalg.lstsq(X, own["sales"].log())[0][0])


def test_a_manager_gets_their_own_summary_pdf_and_link(
    project, inline, mailbox, pango, monkeypatch, tmp_path
):
    set_up(project, ["north", "south"], "on: always, attach: pdf")
    Path("managers.csv").write_bytes("Region;邮箱\nnorth;north@example.org\nsouth;\n".encode("gbk"))
    assert run(0, sales(["north", "south"], 0)) == 0
    mails = mailbox.take()
    assert mails.keys() == {DESK, "north@example.org"}
    mail = mails["north@example.org"]
    assert mail["Subject"] == "Demand in north, 2026-01-01"
    assert "48 observations" in mail.text
    assert "https://example.org/reports/monthly/2026-01-01_0600/demand/north/demand.pdf" in mail.text
    [attached] = mail.iter_attachments()
    assert "Demand in north" in PdfReader(io.BytesIO(attached.get_content())).pages[0].extract_text()
    assert "south" not in mail.text
    assert not any(str(tmp_path) in each.text for each in mails.values())


def test_copies_that_the_address_asks_for_are_not_made_of_a_managers_mail(
    project, inline, mailbox, monkeypatch
):
    set_up(project, ["north"], "on: always")
    monkeypatch.setenv("MAIL", f"{os.environ['MAIL']}&bcc=audit@example.org")
    run(0, sales(["north"], 0))
    assert sorted(map(sorted, (mail.recipients for mail in mailbox.mails))) == [
        ["audit@example.org", DESK],
        ["north@example.org"],
    ]


def test_a_stale_feed_is_told_once_in_the_authors_words(project, inline, mailbox):
    regions = list("abcde")
    set_up(project, regions)
    assert run(3, sales(regions, 0)) == 1
    [(address, mail)] = mailbox.take().items()
    assert address == DESK
    assert mail.text.count("stale") == 1
    assert "All 5 reports: The sales feed is stale (max(month) = 2025-12-01)." in mail.text


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("nrth,a@example.org\nsouth,", "`nrth` is no value of `region`"),
        ("south,b@example.org", "`north` has no recipient"),
    ],
)
def test_a_faulty_list_sends_no_report_until_it_is_mended(project, inline, mailbox, rows, message):
    set_up(project, ["north", "south"], "on: always")
    project.write("managers.csv", f"region,email\n{rows}\n")
    assert run(0, sales(["north", "south"], 0)) == 2
    [(address, mail)] = mailbox.take().items()
    assert address == DESK
    assert message in mail.text
    set_up(project, ["north", "south"], "on: always")
    assert run(0, only_failed=True) == 0
    assert len(mailbox.take()) == 3
    assert run(0, only_failed=True) == 0
    assert mailbox.take() == {}


def test_a_mistyped_address_is_refused_before_anything_runs(project, mailbox, capsys):
    set_up(project, ["north"])
    project.write("managers.csv", "region,email\nnorth,north@example\n")
    assert main(["schedule", str(FILE), "--once"]) == 2
    assert "`north@example` is not an e-mail address" in capsys.readouterr().err
    assert not Path("runs").exists()


def test_a_refused_notice_is_sent_later_and_no_other_is_sent_again(project, inline, mailbox):
    set_up(project, ["north", "south"], "on: always")
    mailbox.full = {"south@example.org"}
    assert run(0, sales(["north", "south"], 0)) == 1
    assert mailbox.take().keys() == {DESK, "north@example.org"}
    assert History(FILE).runs()[0].notice == "undelivered"
    assert [run(0, minutes=1), run(0, minutes=6)] == [0, 1]
    mailbox.full = set()
    assert run(1, sales(["north", "south"], 1)) == 0
    assert sorted((mail["To"][:5], mail["Subject"][-5:]) for mail in mailbox.mails if mail["To"] != DESK) == [
        ("north", "02-01"),
        ("south", "01-01"),
        ("south", "02-01"),
    ]
    assert [each.notice for each in History(FILE).runs()] == ["sent", "sent"]


def test_a_dry_run_shows_who_would_get_what_and_leaves_nothing(project, inline, mailbox, capsys):
    set_up(project, ["north"], "on: always, attach: html")
    sales(["north"], 0).write_csv("sales.csv")
    before = set(Path().rglob("*"))
    assert main(["schedule", str(FILE), "--dry-run"]) == 0
    said = capsys.readouterr().out
    assert "To: north@example.org" in said
    assert "Attached: demand north.html" in said
    assert DESK not in said
    assert mailbox.mails == []
    assert {path for path in Path().rglob("*") if "__pycache__" not in path.parts} == before


def test_failed_builds_only_what_failed_and_completes_the_run(project, inline, mailbox):
    set_up(project, ["north", "south"], "on: always")
    data = sales(["north", "south"], 0)
    assert run(0, data.with_columns(price=pl.when(region="north").then("price"))) == 1
    mails = mailbox.take()
    assert "could not be made" in mails["south@example.org"].text
    assert "demand.yaml" not in mails["south@example.org"].text
    north = Path("runs/monthly/2026-01-01_0600.incomplete/demand/north/results.json")
    before = north.read_bytes()
    assert run(0, steeper(data, "north", 1), only_failed=True) == 0
    assert north.read_bytes() == before == Path("runs/monthly/latest/demand/north/results.json").read_bytes()
    assert mailbox.take().keys() == {DESK, "south@example.org"}
    assert [(each.status, each.attempts) for each in History(FILE).runs()] == [("ok", 2)]


def test_failed_does_the_same_for_a_batch(project, inline):
    project.spec("a")
    project.write("b.yaml", "dataset: b.csv\nmodels: {m: y ~ x}")
    assert main(["batch", "a.yaml", "b.yaml", "--format", "json"]) == 1
    before = Path("out/a/results.json").read_bytes()
    project.data("a", 2)
    project.data("b")
    assert main(["batch", "a.yaml", "b.yaml", "--format", "json", "--failed"]) == 0
    assert Path("out/a/results.json").read_bytes() == before
    assert {
        row["report"] for row in csv.DictReader(Path("out/estimates.csv").read_text("utf-8-sig").splitlines())
    } == {"a", "b"}


def test_the_first_schema_gains_the_results_that_its_folders_still_hold(project, capfdbinary):
    tests = Path(__file__).parents[1]
    with closing(sqlite3.connect(History(FILE).path)) as database:
        database.executescript((tests / "batch/history_v1.sql").read_text("utf-8"))
        database.execute("INSERT INTO reports VALUES (1, 'regions/上海', 'built', '', '')")
        database.commit()
    project.write(
        "runs/weekly/2027-01-04_0600.incomplete/regions/上海/results.json",
        (tests / "results_v1.json").read_text("utf-8"),
    )
    assert main(["history", str(FILE), "--estimates"]) == 0
    rows = list(csv.DictReader(io.StringIO(capfdbinary.readouterr().out.decode("utf-8-sig"))))
    assert {(row["run"], row["report"], row["value"]) for row in rows} == {("1", "regions", "上海")}
    [stored] = History(FILE).runs()
    assert (stored.status, stored.notice, len(History(FILE).reports(stored))) == ("failed", "sent", 2)


def test_the_index_puts_attention_first_and_fits_a_phone(project, inline, mailbox, program):
    regions = ["north", "south", "<b>west"]
    project.write("crest.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"/>')
    project.write("house.css", "h1 { color: rgb(1, 2, 3) }")
    set_up(
        project, [], formats="html", more="index: {title: Monthly demand, logo: crest.svg, css: house.css}"
    )
    project.write("managers.csv", "region,email\nnorth,\nsouth,\n<b>west,\n")
    for month in range(2):
        assert run(month, steeper(sales(regions, month), "south", 0.5 * month)) == 0
    assert "over the runs" in Path("runs/monthly/latest/demand/north/demand.html").read_text("utf-8")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium", "chromium-browser"))
        for width in (1200, 360):
            page = browser.new_page(viewport={"width": width, "height": 800})
            page.goto(Path("runs/monthly/latest/index.html").absolute().as_uri())
            assert page.locator("header").inner_text().split() == ["Monthly", "demand", "2026-02-01"]
            assert page.evaluate("getComputedStyle(document.querySelector('h1')).color") == "rgb(1, 2, 3)"
            assert (
                page.locator("main li")
                .first.inner_text()
                .startswith("south: The estimate for log Price fell")
            )
            assert page.locator("tbody th").all_inner_texts() == ["south alert", "<b>west", "north"]
            assert page.locator("tbody svg").count() == 3
            assert page.locator("tbody svg").first.bounding_box()["x"] + 84 < width
            assert page.evaluate("document.documentElement.scrollWidth") <= width
