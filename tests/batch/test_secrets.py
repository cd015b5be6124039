"""A password typed into a spec reaches no log, page, record or notice."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from report import ReportError
from report.cli import main
from report.errors import Location

#: Each takes the place of a spec's `dataset`. HOST is the test's own server.
MISTAKES = [
    "dataset: postgresql://bob:hunter2@HOST/sales",
    "dataset: postgresql+psycopg://bob:a/b?c#d@hunter2@HOST/sales",
    "dataset: postgresql://HOST/sales?user=bob&password=hunter2",
    "dataset: jdbc:postgresql://HOST/sales?password=hunter2",
    "dataset: postgresql:/bob:hunter2@HOST/sales",
    "dataset: bob:hunter2@HOST/sales",
    "dataset: host=HOST user=bob password='my hunter2' dbname=sales",
    "dataset: Server=HOST;Uid=bob;Pwd=hunter2;",
    "dataset: 'postgresql://bob:hunter2@HOST/sales",
    "dataset:postgresql://bob:hunter2@HOST/sales",
    "dataset: postgresql://bob:hunter2@HOST/sales\n  query: select 1",
    "dataset: [postgresql://bob:hunter2@HOST/sales]",
    "dataset: {query: select 1, database: 'postgresql://bob:hunter2@HOST/sales'}",
    "dataset: {query: select 1, database: 'bob:hunter2@HOST'}",
    "dataset: {query: select 1, database_env: 'postgresql://bob:hunter2@HOST/sales'}",
    "dataset: {query: select 1, url: 'postgresql://bob:hunter2@HOST/sales'}",
    "dataset:\n  query: select 1\n  database_env: SALES\n  password: hunter2",
    "dataset: http://bob:hunter2@HOST/gone.csv?key=hunter2",
    "dataset: http://bob:hunter2/x@HOST/a.csv",
    "dataset: {path: 'http://bob:hunter2@HOST/a.csv?key=hunter2', time: nothing}",
    "dataset: {path: http://HOST/a.csv?key=hunter2, sheeet: 1}",
    "dataset: htp://HOST/hunter2/a.csv?key=hunter2",
    "dataset: HOST/a.csv?key=hunter2",
    "dataset: good.csv\ntransforms:\n- join: {dataset: 'postgresql://bob:hunter2@HOST/sales', on: x}",
]


@pytest.fixture
def server(project, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404 if "gone" in self.path else 200)
            self.end_headers()
            self.wfile.write(f"x,y\n{project.rows()}".encode())

        def do_POST(self):
            server.posts.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.host = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HOOK", f"http://{server.host}/hook")
        yield server
        server.shutdown()


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_scheduled_run_keeps_a_password_to_itself(project, inline, server, capfd, mistake):
    project.data("good")
    for name, dataset in {
        "bad": mistake,
        "good": "dataset: http://bob:hunter2@HOST/a.csv?key=hunter2",
    }.items():
        project.write(f"specs/{name}.yaml", dataset.replace("HOST", server.host) + "\noutputs: [sample]\n")
    project.data("specs/good")
    job = "{cron: 0 6 * * *, specs: specs/*.yaml, formats: json, notify: HOOK}"
    project.write("jobs.yaml", f"jobs:\n  daily: {job}\n")
    assert main(["schedule", "jobs.yaml", "--once"]) == 1

    written = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    written = {path: content for path, content in written.items() if path.suffix != ".yaml"}
    (notice,) = server.posts
    log = "".join(capfd.readouterr()).encode()
    assert {"index.html", "results.json"} <= {path.name for path in written}
    history = [content for content in written.values() if content.startswith(b"SQLite format")]
    assert [b"bad.yaml" in each for each in (log, notice, *history)] == [True] * 3
    everything = {"log": log, "notice": notice, **written}
    assert [place for place, content in everything.items() if b"hunter2" in content] == [], log.decode()


@pytest.mark.parametrize(
    "text",
    [
        "Set it to a connection string, such as postgresql://user:password@host/database.",
        "Give mailtos://USER:PASSWORD@HOST?to=ADDRESS for e-mail, or tcp://HOST:8786.",
        "http://[::1]:8000/a.csv and http://localhost:8000/…/a.csv answered 404",
        "the user or the password was refused",
        "filter: token == 3",
        r"there is no file `C:\data\me@work\a.csv` or `C:/data/me@work/a.csv`",
        "text: See @fit and [@key], or write to ann@example.org at 10:30",
    ],
)
def test_text_without_a_secret_is_left_alone(text):
    assert (ReportError(text).cause, Location("spec.yaml", 1, text).text) == (text, text)
