import email
import email.policy
import socket
import time
from concurrent.futures import Future
from contextlib import nullcontext
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller

from report import ReportError
from report.batch.executors import Workers
from report.render.renderer import Renderer

PLUGINS = """
import os, time
from pathlib import Path
import report

@report.test
def crashes(residuals) -> report.TestResult:
    '''Ends the process, as a segmentation fault would.'''
    os._exit(9)

@report.test
def waits(residuals) -> report.TestResult:
    '''Says that it has begun, and goes on once the file `go` exists.'''
    print("a plugin may print")
    Path(f"began-{os.getpid()}-{os.getppid()}").touch()
    while not Path("go").exists():
        time.sleep(0.02)
    return report.TestResult(statistic=1.0, p_value=0.5)
"""


class Project:
    """A working directory. By hand, the slope of `y` on `x` is 0.8 times `scale`: Sxy = 8 and Sxx = 10."""

    def write(self, name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")

    def rows(self, scale=1, prefix=""):
        return "".join(f"{prefix}{x},{scale * y}\n" for x, y in enumerate([1, 3, 2, 5, 4], 1))

    def data(self, name, scale=1):
        self.write(f"{name}.csv", "x,y\n" + self.rows(scale))

    def spec(self, name, scale=1, test="", more=""):
        self.data(name, scale)
        model = f"models: {{m: {{formula: y ~ x, tests: [{test}]}}}}"
        self.write(f"{name}.yaml", f"dataset: {Path(name).name}.csv\n{model}\n{more}\n")

    def regions(self, scales, more=""):
        self.spec("regions", more=f"for_each: region\n{more}")
        rows = "".join(self.rows(scale, f"{region},") for region, scale in scales.items())
        self.write("regions.csv", f"region,x,y\n{rows}")

    def until(self, condition):
        deadline = time.monotonic() + 90
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return value

    def waiting(self):
        """The process id, and its parent's, of each worker that has reached the plugin `waits`."""
        return [tuple(map(int, path.name.split("-")[1:])) for path in Path().glob("began-*")]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project()
    project.write("plugins/trouble.py", PLUGINS)
    return project


@pytest.fixture
def inline(monkeypatch):
    """Builds in this process, for tests that are not about the workers: starting one takes a second."""

    class Inline:
        def submit(self, perform, task):
            future = Future()
            try:
                future.set_result(task())
            except ReportError as error:
                future.set_result(error)
            return future

    monkeypatch.setattr("report.batch.runner.index_renderer", lambda: Renderer(["html"], helper=False))
    monkeypatch.setattr("report.batch.executors._local", lambda *_: nullcontext(Workers(Inline(), None)))


class Mailbox:
    """A real SMTP server's handler. It refuses the recipients in `full`."""

    def __init__(self):
        self.mails, self.full = [], set()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.full:
            return "452 Mailbox full"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        mail.recipients, mail.text = envelope.rcpt_tos, mail.get_body(["plain"]).get_content()
        self.mails.append(mail)
        return "250 OK"

    def take(self):
        """The mails since the last call, by recipient."""
        taken = {address: mail for mail in self.mails for address in mail.recipients}
        assert len(taken) == len(self.mails), "someone was sent two mails, or a mail went to several"
        self.mails.clear()
        return taken


@pytest.fixture
def mailbox(monkeypatch):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = Controller(Mailbox(), hostname="127.0.0.1", port=port)
    server.start()
    monkeypatch.setenv("MAIL", f"mailto://127.0.0.1:{port}?from=report@example.org&to=desk@example.org")
    yield server.handler
    server.stop()
