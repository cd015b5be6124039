"""Fetches an http(s) address into a file. No message holds more of the address than is safe to show."""

import base64
import http.client
import ssl
import time
import urllib.error
import urllib.request
from pathlib import Path, PurePosixPath
from urllib.parse import SplitResult, quote, unquote, urlsplit

from report.data.sources.formats import SUFFIXES
from report.errors import ReportError
from report.version import __version__

SILENCE_SECONDS = 30
TOTAL_SECONDS = 1800
MAX_BYTES = 4 << 30
_SAVE_IT = "or save the file and give its path."


def download(address: str, folder: Path) -> tuple[Path, str]:
    """The saved file, and the address without its password, folders or query, where a token may be."""
    try:
        parts = urlsplit(address.strip())
        host = parts.netloc.rpartition("@")[2]
        if not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError:
        raise ReportError("the address is malformed", "Copy it again from the browser.") from None
    path = PurePosixPath(unquote(parts.path))
    suffix = path.suffix.lower() if path.suffix.lower() in SUFFIXES else ""
    folders = "…/" if len(path.parts) > 2 else ""
    name = f"{parts.scheme}://{host}/" + (folders + path.name if suffix else "…")
    file = folder / f"download{suffix}"
    try:
        with _opener().open(_request(parts, host), timeout=SILENCE_SECONDS) as response:
            _save(response, file, name)
    except urllib.error.HTTPError as error:
        error.close()
        advice = "Check the password or token" if error.code in (401, 403) else "Check the address"
        status = f"{error.code} {http.client.responses.get(error.code, '')}".strip()
        raise ReportError(f"{name} answered {status}", f"{advice}, {_SAVE_IT}") from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise ReportError(
            f"{name} {_failure(error)}", f"Check the address and the network, {_SAVE_IT}"
        ) from None
    return file, name


def _opener() -> urllib.request.OpenerDirector:
    """Without the handlers for ftp and files, so that no redirect can lead there."""
    opener = urllib.request.OpenerDirector()
    for handler in (
        urllib.request.ProxyHandler,
        urllib.request.UnknownHandler,
        urllib.request.HTTPHandler,
        urllib.request.HTTPSHandler,
        urllib.request.HTTPDefaultErrorHandler,
        urllib.request.HTTPRedirectHandler,
        urllib.request.HTTPErrorProcessor,
    ):
        opener.add_handler(handler())
    return opener


def _request(parts: SplitResult, host: str) -> urllib.request.Request:
    path, query = (quote(part, safe="%/:=&?~+!$,;'@()*[]") for part in (parts.path, parts.query))
    address = parts._replace(netloc=host, path=path, query=query, fragment="").geturl()
    request = urllib.request.Request(address, headers={"User-Agent": f"report/{__version__}"})
    if parts.username:
        secret = base64.b64encode(f"{unquote(parts.username)}:{unquote(parts.password or '')}".encode())
        request.add_unredirected_header("Authorization", f"Basic {secret.decode()}")
    return request


def _save(response: http.client.HTTPResponse, file: Path, name: str) -> None:
    deadline = time.monotonic() + TOTAL_SECONDS
    with file.open("wb") as stream:
        while chunk := response.read1(1 << 20):
            stream.write(chunk)
            if stream.tell() + (response.length or 0) > MAX_BYTES:
                raise ReportError(
                    f"{name} is larger than the limit of {MAX_BYTES:,} bytes",
                    "Save the file and give its path.",
                )
            if time.monotonic() > deadline:
                raise TimeoutError
    if response.length:
        raise http.client.IncompleteRead(b"")


def _failure(error: Exception) -> str:
    """In our own words, because a library's may quote the address."""
    reason = error.reason if isinstance(error, urllib.error.URLError) else error
    if isinstance(reason, TimeoutError):
        return "timed out"
    if isinstance(reason, ssl.SSLCertVerificationError):
        return "has a certificate that cannot be verified"
    if isinstance(reason, http.client.IncompleteRead):
        return "broke off before the end of the file"
    return (
        f"could not be fetched: {reason.strerror}"
        if isinstance(reason, OSError) and reason.strerror
        else "could not be fetched"
    )
