"""`--watch --open`: a page on this machine that shows the latest build, or its error."""

import json
import mimetypes
import secrets
import threading
from collections.abc import Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote, urlsplit

_HOST = "127.0.0.1"
_LONGEST_WAIT = 20
#: The report allows no script, so it is shown in a frame, and this page reloads it where it was scrolled to.
_SHELL = b"""<!doctype html>
<meta charset="utf-8"><title>report</title><link rel="icon" href="data:,">
<style>
  html, body { height: 100%; margin: 0 }
  body { display: flex; flex-direction: column }
  iframe { flex: 1; border: 0 }
  pre { margin: 0; padding: 1em 1.5em; max-height: 60%; overflow: auto; white-space: pre-wrap;
        background: #fcf0ea; border-bottom: 3px solid #d55e00 }
  pre:empty { display: none }
</style>
<pre role="alert"></pre><iframe title="The report"></iframe>
<script>
  const frame = document.querySelector("iframe"), error = document.querySelector("pre");
  let version = 0, scrolled = 0, page = "";
  frame.onload = () => {
    frame.contentWindow.scrollTo(0, scrolled);
    scrolled = 0;
    document.title = frame.contentDocument?.title || "report";
  };
  async function follow() {
    for (;;) {
      const state = await (await fetch("?after=" + version)).json();
      error.textContent = state.error;
      if (state.version !== version && state.page && !state.error) {
        scrolled = frame.contentDocument ? frame.contentWindow.scrollY : 0;
        if (page === state.page && frame.contentDocument?.URL.startsWith("http"))
          frame.contentWindow.location.reload();
        else frame.src = page = state.page;
      }
      version = state.version;
    }
  }
  follow().catch(() => { error.textContent = "report has stopped watching."; });
</script>
"""


class Preview:
    """It serves only the files that it is shown, on loopback, under an address that cannot be guessed."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._files: dict[str, Path] = {}
        self._version, self._error = 0, ""
        self._root = f"/{secrets.token_urlsafe(16)}/"
        self._server = ThreadingHTTPServer((_HOST, 0), _handler_of(self))
        self.address = f"http://{_HOST}:{self._server.server_port}{self._root}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def show(self, folder: Path, files: Sequence[Path]) -> None:
        """The first file is the page, and the others are what it may link to."""
        self._update({path.relative_to(folder).as_posix(): path for path in files}, "")

    def show_error(self, error: object) -> None:
        """Above the last report that was built."""
        self._update(self._files, str(error))

    def _update(self, files: dict[str, Path], error: str) -> None:
        with self._changed:
            self._files, self._error, self._version = files, error, self._version + 1
            self._changed.notify_all()

    def answer(self, target: str) -> tuple[str, bytes] | None:
        """The type and the content at a request's target."""
        path, query = urlsplit(target)[2:4]
        if not secrets.compare_digest(path[: len(self._root)].encode(), self._root.encode()):
            return None
        if name := unquote(path.removeprefix(self._root), errors="surrogateescape"):
            try:
                return mimetypes.guess_type(name)[0] or "application/octet-stream", self._files[
                    name
                ].read_bytes()
            except (KeyError, OSError):
                return None
        if not query:
            return "text/html", _SHELL
        with self._changed:
            self._changed.wait_for(lambda: query != f"after={self._version}", _LONGEST_WAIT)
            page = quote(next(iter(self._files), ""), errors="surrogateescape")
            state = {"version": self._version, "error": self._error, "page": page}
        return "application/json", json.dumps(state).encode()


def _handler_of(preview: Preview) -> type[BaseHTTPRequestHandler]:
    class _Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            found = preview.answer(self.path)
            kind, content = found or ("text/plain", b"Not found")
            try:
                self.send_response(HTTPStatus.OK if found else HTTPStatus.NOT_FOUND)
                self.send_header("Content-Type", kind)
                self.send_header("Cache-Control", "no-store")
                self.send_header("Referrer-Policy", "no-referrer")
                self.end_headers()
                self.wfile.write(content)
            except ConnectionError:
                pass  # The tab was closed while it waited.

        def log_message(self, format: str, *args: object) -> None:
            pass

    return _Handler
