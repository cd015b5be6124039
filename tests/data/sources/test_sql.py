"""Queries, against a SQLite file and a real PostgreSQL server on loopback."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path, PureWindowsPath

import psycopg
import pytest

from report.data.sources import read_source
from report.data.sources.readers.sqlite import read_only_uri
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


sqlite_only = pytest.mark.parametrize("select", ["sqlite"], indirect=True)
postgres_only = pytest.mark.parametrize("select", ["postgres"], indirect=True)


def rows(source):
    return source.frame.collect().rows()


@sqlite_only
@pytest.mark.parametrize(
    "query",
    [
        "attach 'OTHER' as b",
        "attach (select 'OTHER') as b",
        "vacuum into 'OTHER'",
        "vacuum into (select 'OTHER')",
        "pragma journal_mode = wal",
        "create temp table t as select 1",
        "with t as (select 1) insert into sales (code) select * from t returning *",
        "update sales set code = (select value from json_each('[1]')) returning *",
    ],
)
def test_sqlite_writes_to_no_file(select, tmp_path, query):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(ReportError, match="one SELECT"):
        select(query.replace("OTHER", str(tmp_path / "b.db")))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@sqlite_only
def test_sqlite_reads_virtual_tables(select, tmp_path):
    with closing(sqlite3.connect(tmp_path / "my #1.db")) as connection:
        connection.executescript("create virtual table t using fts5(line); insert into t values ('a b')")
    assert rows(select("select value from json_each($p)", p="[3, 4]")) == [(3,), (4,)]
    assert rows(select("select line from t where t match 'b'")) == [("a b",)]
    assert rows(select("select count(*) from pragma_table_info('sales')")) == [(4,)]


@pytest.mark.skipif(os.name == "nt", reason="elsewhere //tmp/a.db is a local file, and stands for a share")
@sqlite_only
def test_sqlite_opens_a_network_path(select, tmp_path):
    shared = PureWindowsPath(f"/{tmp_path}/my #1.db")
    assert shared.drive.startswith("\\\\")
    with closing(sqlite3.connect(read_only_uri(shared), uri=True)) as connection:
        assert connection.execute("select count(*) from sales").fetchall() == [(2,)]


@sqlite_only
def test_sqlite_refuses_to_take_a_date_for_its_year(select):
    with pytest.raises(ReportError, match=r"date\(\$day, '-7 days'\)"):
        select("select * from sales where day > $day - 7", day="2020-03-01")
    query = "select code from sales where day > date($day, '-7 days') and julianday($day) - 1 > 0"
    assert rows(select(query, day="2020-03-01")) == [("010",)]


def test_codes_that_are_one_number_stay_apart(select):
    query = "select '1.1' as code, 1.1 as x union all select '1.10', 1.10 order by 1"
    assert rows(select(query)) == [("1.1", 1.1), ("1.10", 1.1)]


@sqlite_only
def test_sqlite_numbers_imported_as_text_are_numbers(select):
    assert rows(select("select '1.50' as x union all select '2.25'")) == [(1.5,), (2.25,)]


@postgres_only
def test_postgres_text_stays_text_unless_it_is_dates_or_types_asks(select):
    query = "select '12'::varchar(5) as a, '2.5'::char(4) as b, '2020-01-31'::text as c, '7'::text as d"
    source = read_source(DatasetSpec(query=query, database_env="SALES_DATABASE", types={"D": "number"}), {})
    assert rows(source) == [("12", "2.5", date(2020, 1, 31), 7)]


@postgres_only
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("select code from sales where day > $day - 7", "010"),
        ("select code from sales where day > $day - interval '1 week' and day < $day", "010"),
        ("select date_trunc('year', $day)::date", date(2020, 1, 1)),
        ("select extract(month from $day)", 3),
        ("select code from sales where day::text > left($day, 4) || '-02' and day < $day", "010"),
        ("select date_trunc($unit, day)::date from sales group by date_trunc($unit, day)", date(2020, 1, 1)),
        ("select day::text < $day from sales group by day::text < $day", True),
        ("select day < $day - $n from sales group by day < $day - $n", False),
        ("select $n * $n", 40_000),
    ],
)
def test_postgres_takes_a_param_wherever_its_value_could_be_typed(select, query, expected):
    assert rows(select(query, day="2020-03-01", unit="year", n=200)) == [(expected,)]


@postgres_only
def test_a_misspelt_column_is_named_whatever_the_params(select):
    with pytest.raises(ReportError, match="amuont"):
        select("select * from sales where region > $day and amuont > 1", day="2020-03-01")


@postgres_only
def test_the_servers_way_of_writing_values_does_not_matter(select, monkeypatch):
    settings = "-c datestyle=SQL,DMY -c intervalstyle=iso_8601 -c extra_float_digits=-3 -c timezone=UTC"
    query = "select '2020-02-01 03:00Z'::timestamptz as a, interval '1 day' as b, 1 / 3::float8 as c"
    plain = rows(select(query))
    monkeypatch.setenv("PGOPTIONS", settings)
    ((moment, _, third),) = rows(select(query))
    assert (moment.replace(tzinfo=UTC), third) == (datetime(2020, 2, 1, 3, tzinfo=UTC), 1 / 3)
    assert rows(select(query))[0][1] == plain[0][1]
    assert rows(select("select '01/02/2020'::date")) == [(date(2020, 2, 1),)]


def test_a_sql_ascii_database_gives_text(postgres, monkeypatch):
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute("create database old encoding 'SQL_ASCII' template template0")
    monkeypatch.setenv("SALES_DATABASE", postgres.removesuffix("postgres") + "old")
    assert rows(on_postgres("select 'south' as a, $p as 地区", p="华南")) == [("south", "华南")]
    in_gbk = f"select convert_from('\\x{'华南'.encode('gbk').hex()}', 'SQL_ASCII')"
    with pytest.raises(ReportError, match="encoding: gbk"):
        on_postgres(in_gbk)
    source = read_source(DatasetSpec(query=in_gbk, database_env="SALES_DATABASE", encoding="gbk"), {})
    assert rows(source) == [("华南",)]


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
