"""Addresses, against a real server on loopback."""

import base64
import gzip
import io
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import pyreadstat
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


class Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.headers)
        status, headers, body = self.server.replies.pop(0)
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(*replies, tls=None):
    """A server that gives these replies in turn, each a status, headers and a body."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.replies, server.asked, server.host = list(replies), [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def rows(address, **keys):
    return read_source(DatasetSpec(path=address, **keys), {}).frame.collect().rows()


@pytest.mark.parametrize(
    ("path", "redirect", "disposition"),
    [
        ("get?id=1", "", 'attachment; filename="../my data.DTA"'),
        ("get.txt", "", "attachment; filename*=UTF-8''%E6%94%B6%E5%85%A5.dta"),
        ("get", "/files/a.dta?signed=1", ""),
        ("a.dta", "/blobs/123", "attachment"),
    ],
)
def test_the_format_is_told_by_the_name_that_the_server_gives(tmp_path, path, redirect, disposition):
    pyreadstat.write_dta(pl.read_csv(CSV), tmp_path / "a.dta")
    file = (200, {"Content-Disposition": disposition}, (tmp_path / "a.dta").read_bytes())
    with serving(*[(302, {"Location": redirect}, b"")] * bool(redirect), file) as server:
        assert rows(f"http://{server.host}/{path}") == [(1, 2), (3, 4)]


@pytest.mark.parametrize(
    ("word", "encoding", "charset"),
    [
        ("Москва", "cp1251", "windows-1251"),
        ("東京", "shift_jis", '"Shift_JIS"'),
        ("朱镕基", "gbk", "GB2312"),
        ("Köln €", "cp1252", "ISO-8859-1"),
        # A server's default, which the file does not follow.
        ("Köln", "utf-8", "ISO-8859-1"),
        ("北京市海淀区", "gbk", "ISO-8859-1"),
        ("北京市海淀区", "gbk", "utf-8"),
        ("Köln", "utf-8-sig", "windows-1251"),
        ("Köln", "utf-8", "binary"),
        ("Köln", "utf-8", "base64"),
    ],
)
def test_text_is_read_in_its_charset(word, encoding, charset):
    body = f"city,y\n{word},1\n".encode(encoding)
    with serving((200, {"Content-Type": f"text/csv; charset={charset}"}, body)) as server:
        assert rows(f"http://{server.host}/a.csv") == [(word, 1)]


def test_the_specs_encoding_wins_and_compression_is_undone():
    headers = {"Content-Type": "text/csv; charset=koi8-r", "Content-Encoding": "gzip"}
    with serving((200, headers, gzip.compress("city,y\nМосква,1\n".encode("cp1251")))) as server:
        assert rows(f"http://{server.host}/a.csv", encoding="cp1251") == [("Москва", 1)]


def test_a_password_and_cookies_follow_a_redirect_and_the_password_stays_with_its_server(
    tmp_path, monkeypatch
):
    (tmp_path / "netrc").write_text("default login someone password else")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with serving((200, {}, CSV), (200, {}, CSV)) as other:
        here = (302, {"Location": "/b", "Set-Cookie": "session=1"}, b"")
        with serving(here, (302, {"Location": f"http://{other.host}/c"}, b"")) as server:
            assert rows(f"http://me:%E5%AF%86%40@{server.host}/a") == [(1, 2), (3, 4)]
        rows(f"http://{other.host}/d")
    password = "Basic " + base64.b64encode("me:密@".encode()).decode()
    assert [each["Authorization"] for each in server.asked + other.asked] == [password, password, None, None]
    assert [each["Cookie"] for each in server.asked] == [None, "session=1"]


def test_a_busy_server_is_asked_again_when_it_says(monkeypatch):
    waits = []
    monkeypatch.setattr("urllib3.util.retry.time.sleep", waits.append)
    with serving((429, {"Retry-After": 7}, b""), (503, {"Retry-After": 2}, b""), (200, {}, CSV)) as server:
        assert rows(f"http://{server.host}/a.csv") == [(1, 2), (3, 4)]
    assert waits == [7, 2]


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ([(429, {"Retry-After": 3600}, b"")], "429 Too Many Requests\nTry again later"),
        ([(503, {"Retry-After": 0}, b"")] * 4, "503 Service Unavailable"),
        ([(302, {"Location": f"/a?token={SECRET}"}, b"")] * 31, "redirects without end"),
        ([(302, {"Location": f"file:///{SECRET}.csv"}, b"")], "could not be fetched"),
    ],
)
def test_a_server_that_never_gives_the_file_is_given_up(replies, words):
    with serving(*replies) as server, pytest.raises(ReportError, match=words) as caught:
        fetch(server.host, "a.csv")
    assert (server.replies, SECRET in str(caught.value)) == ([], False)


def test_a_certificate_must_be_one_that_the_system_trusts(program, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=test",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run([program("openssl"), *request, "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serving((200, {}, CSV), tls=tls) as server:
        with pytest.raises(ReportError, match="certificate that cannot be verified"):
            rows(f"https://{server.host}/a.csv")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert rows(f"https://{server.host}/a.csv") == [(1, 2), (3, 4)]
