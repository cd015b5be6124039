"""Queries, against a SQLite file and a real PostgreSQL server on loopback."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from datetime import date
from pathlib import Path

import psycopg
import pytest

from report.data.sources import read_source
from report.errors import ReportError
from report.spec.model import DatasetSpec

SECRET = "s3cret"
SETUP = """
create table sales (day date, region text, code text, amount numeric);
insert into sales values ('2020-01-31', 'north', '007', 1.25), ('2020-02-29', 'o''hare', '010', null);
"""


@pytest.fixture(scope="module")
def programs(lacking):
    on_path = [Path(found).resolve() for found in [shutil.which("initdb")] if found]
    candidates = [*on_path, *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return candidates[0].parent if candidates else lacking("PostgreSQL")


@pytest.fixture(scope="module")
def postgres(programs):
    # The server refuses to run as root, and its own user cannot enter pytest's folders.
    user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        Path(folder, "password").write_text(SECRET)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run([programs / program, "-D", "data", *arguments], cwd=folder, user=user, check=True)

        run(
            "initdb",
            "-U",
            "me",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        )
        run("pg_ctl", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -c unix_socket_directories=", "start")
        try:
            address = f"postgresql://me:{SECRET}@127.0.0.1:{port}/postgres"
            with psycopg.connect(address) as connection:
                connection.execute(SETUP + "create sequence counter;")
            yield address
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def on_postgres(query, **params):
    return read_source(DatasetSpec(query=query, database_env="SALES_DATABASE"), params)


@pytest.fixture(params=["sqlite", "postgres"])
def select(request, tmp_path, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("SALES_DATABASE", request.getfixturevalue("postgres"))
        return on_postgres
    with closing(sqlite3.connect(tmp_path / "my #1.db")) as connection:
        connection.executescript(SETUP)
    return lambda query, **params: read_source(
        DatasetSpec(query=query, database="my #1.db", folder=tmp_path), params
    )


def test_rows_come_typed(select):
    source = select("select * from sales order by day;")
    assert source.frame.collect().rows() == [
        (date(2020, 1, 31), "north", "007", 1.25),
        (date(2020, 2, 29), "o'hare", "010", None),
    ]
    assert SECRET not in source.origin.name
    assert source.origin.sha256() != select("select * from sales limit 1").origin.sha256()


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        ("region = $p", "o'hare"),
        ("region in ($p)", ("o'hare", "south")),
        ("region in $p and region like 'o%' and region <> '$q' -- $r", ("o'hare",)),
        ("day > $p", "2020-02-01"),
        ("length(region) > $p", 5),
    ],
)
def test_a_param_is_bound(select, condition, value):
    assert select(f"select code from sales where {condition}", p=value).frame.collect().rows() == [("010",)]


def test_several_params_are_bound_in_order(select):
    query = "select code from sales where region in $some and day > $day and region in ($some)"
    assert select(query, some=("north", "o'hare"), day="2020-02-01").frame.collect().rows() == [("010",)]


def test_a_name_in_double_quotes_is_never_text(select):
    found = select("""select "code" as "a ""b"" `$c`" from "sales" where region <> '"x"' order by 1""")
    assert found.frame.collect().to_dict(as_series=False) == {'a "b" `$c`': ["007", "010"]}
    with pytest.raises(ReportError, match="amuont"):
        select('select * from sales where "amuont" > 100')


def test_a_params_quotes_stay_text(select):
    with pytest.raises(ReportError, match="no rows"):
        select("select * from sales where region = $p", p="x' or '1' = '1")


@pytest.mark.parametrize(
    "query", ["delete from sales returning *", "select 1; commit; delete from sales", "drop table sales"]
)
def test_a_query_cannot_write(select, query):
    with pytest.raises(ReportError, match="one SELECT"):
        select(query)
    assert select("select count(*) as n from sales").frame.collect().item() == 2


def test_sqlite_cannot_write_another_file(tmp_path):
    sqlite3.connect(tmp_path / "a.db").close()
    with pytest.raises(ReportError):
        read_source(DatasetSpec(query=f"attach '{tmp_path}/b.db' as b", database="a.db", folder=tmp_path), {})
    assert not (tmp_path / "b.db").exists()


def test_postgres_cannot_write_through_a_function(postgres, monkeypatch):
    monkeypatch.setenv("SALES_DATABASE", postgres)
    with pytest.raises(ReportError, match="read-only"):
        on_postgres("select nextval('counter')")


@pytest.mark.parametrize(("query", "words"), [("select * from sails", "sails"), ("select $x", r"`\$x`")])
def test_a_wrong_query_says_what_is_wrong(select, query, words):
    with pytest.raises(ReportError, match=words):
        select(query)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("@", "x@", "password was refused"),
        ("/postgres", "/other", "does not exist"),
        ("://", " ", "malformed"),
    ],
)
def test_a_failed_connection_does_not_show_its_string(postgres, monkeypatch, old, new, words):
    monkeypatch.setenv("SALES_DATABASE", postgres.replace(old, new))
    with pytest.raises(ReportError, match=words) as caught:
        on_postgres("select 1")
    assert SECRET not in str(caught.value)
