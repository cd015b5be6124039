"""Addresses, against a real server on loopback."""

import base64
import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import pytest

import report
from report.cli.starter import write_starter
from report.data.sources import download, read_source
from report.errors import Location, ReportError
from report.spec.model import DatasetSpec

SECRET = "s3cret"
CSV = b"x,y\n1,2\n3,4\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.partition("?")[0].rpartition("/")[2]
        parquet = io.BytesIO()
        pl.read_csv(CSV).write_parquet(parquet)
        body = {
            "export": parquet.getvalue(),
            "page.csv": b"<html>Sign in</html>",
            "bad.csv": CSV + b"5,6,7\n",
        }
        status = {"gone.csv": 404, "moved.csv": 302}.get(name, 200)
        password = "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()
        if name == "private.csv" and self.headers["Authorization"] != password:
            status = 401
        if name == "slow.csv":
            self.server.finished.wait()
            return
        content = body.get(name, CSV)
        self.send_response(status)
        self.send_header("Location", "/a.csv")
        self.send_header("Content-Length", len(content) + (name == "cut.csv"))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def host():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        server.finished = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.finished.set()
        server.shutdown()


def fetch(host, name, password=SECRET):
    address = f"http://me:{password}@{host}/{SECRET}/{name}?token={SECRET}"
    return read_source(
        DatasetSpec(path=address, location=Location("spec.yaml", 1, f"dataset: {address}")), {}
    )


@pytest.mark.parametrize("name", ["a.csv", "收入 表.csv", "moved.csv", "private.csv", "export"])
def test_an_address_is_read_and_named_without_its_secrets(host, name):
    source = fetch(host, name)
    assert source.frame.collect().rows() == [(1, 2), (3, 4)]
    assert host in source.origin.name
    assert SECRET not in source.origin.name


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("gone.csv", "404 Not Found"),
        ("private.csv", "401"),
        ("cut.csv", "broke off"),
        ("slow.csv", "timed out"),
        ("page.csv", "web page"),
        ("bad.csv", "3 cells"),
    ],
)
def test_a_failure_is_explained_without_the_secrets(host, monkeypatch, name, words):
    monkeypatch.setattr(download, "SILENCE_SECONDS", 0.2 if name == "slow.csv" else 30)
    with pytest.raises(ReportError, match=words) as caught:
        fetch(host, name, password=SECRET + "x")
    assert SECRET not in str(caught.value)


def test_no_file_of_a_build_holds_the_secret(host, tmp_path):
    (spec,) = write_starter(Path(f"http://me:{SECRET}@{host}/a.csv?token={SECRET}"), tmp_path)
    spec.write_text(spec.read_text(encoding="utf-8") + "outputs: [sample]\n", encoding="utf-8")
    report.build(spec, out=tmp_path / "out", formats=["html"])
    written = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file() and file != spec]
    assert any(host.encode() in content for content in written)
    assert not any(SECRET.encode() in content for content in written)


def test_a_file_past_the_limit_is_refused(host, monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 5)
    with pytest.raises(ReportError, match="larger than the limit"):
        fetch(host, "a.csv")
