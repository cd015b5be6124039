"""Fetches an http(s) address into a file. No message holds more of the address than is safe to show."""

import codecs
import http.client
import re
import ssl
import time
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import Message
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, unquote_to_bytes, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from report.data.sources.formats import SUFFIXES, Format, format_of
from report.errors import ReportError
from report.version import __version__

SILENCE_SECONDS = 30
TOTAL_SECONDS = 1800
LONGEST_WAIT_SECONDS = 120
MAX_BYTES = 4 << 30
_RETRIES = 3
_SAVE_IT = "or save the file and give its path."
#: As browsers read them: these names are given to text in the larger encodings.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252"}
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@dataclass(frozen=True)
class Download:
    """`name` is the address without its password, folders or query. `encoding` is the server's word."""

    file: Path
    name: str
    encoding: str | None


def download(address: str, folder: Path) -> Download:
    try:
        parts = urlsplit(address.strip())
        host = parts.netloc.rpartition("@")[2]
        if not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError:
        remedy = "Copy it again from the browser. In a password, write `/` as %2F, `?` as %3F and `#` as %23."
        raise ReportError("the address is malformed", remedy) from None
    path = PurePosixPath(unquote(parts.path))
    folders = "…/" if len(path.parts) > 2 else ""
    name = f"{parts.scheme}://{host}/" + (folders + path.name if _suffix(path.name) else "…")
    try:
        with _Session() as session:
            if parts.username:
                user, password = map(unquote_to_bytes, (parts.username, parts.password or ""))
                session.auth = requests.auth.HTTPBasicAuth(user, password)
            url = parts._replace(netloc=host).geturl()
            with session.get(url, stream=True, timeout=SILENCE_SECONDS) as response:
                _check_status(response, name)
                return _save(response, folder, name)
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        remedy = f"Check the address and the network, {_SAVE_IT}"
        raise ReportError(f"{name} {_failure(error)}", remedy) from None


class _Session(requests.Session):
    """It leaves ~/.netrc alone, so that a spec cannot sign in with passwords that it does not hold."""

    def __init__(self) -> None:
        super().__init__()
        self.auth = lambda request: request
        self.headers["User-Agent"] = f"report/{__version__}"
        retry = _Retry(_RETRIES, connect=0, read=False, other=0, raise_on_status=False)
        for scheme in ("http://", "https://"):
            self.mount(scheme, _Adapter(max_retries=retry))

    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
        if self.should_strip_auth(response.url, prepared_request.url or ""):
            prepared_request.headers.pop("Authorization", None)


class _Adapter(HTTPAdapter):
    """Trusts the system's certificates too, where an institution installs its own."""

    def build_connection_pool_key_attributes(self, *arguments: Any, **keywords: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **keywords)
        return host, (
            pool | {"ssl_context": ssl.create_default_context()} if host["scheme"] == "https" else pool
        )


class _Retry(urllib3.Retry):
    """A server that asks for a long wait is not waited for."""

    def increment(
        self, method: Any = None, url: Any = None, response: Any = None, *rest: Any, **more: Any
    ) -> Any:
        if response and (self.get_retry_after(response) or 0) > LONGEST_WAIT_SECONDS:
            return self.new(total=0).increment(method, url)
        return super().increment(method, url, response, *rest, **more)


def _check_status(response: requests.Response, name: str) -> None:
    code = response.status_code
    if code >= 300:
        advice = "Check the password or token" if code in (401, 403) else "Check the address"
        advice = "Try again later" if code == 429 or code >= 500 else advice
        status = f"{code} {http.client.responses.get(code, '')}".strip()
        raise ReportError(f"{name} answered {status}", f"{advice}, {_SAVE_IT}")


def _save(response: requests.Response, folder: Path, name: str) -> Download:
    headers = Message()
    for header in ("Content-Disposition", "Content-Type"):
        headers[header] = response.headers.get(header, "")
    visited = (unquote(urlsplit(each.url).path) for each in reversed([*response.history, response]))
    suffixes = map(_suffix, (headers.get_filename(""), *visited))
    file = folder / f"download{next(filter(None, suffixes), '')}"
    deadline = time.monotonic() + TOTAL_SECONDS
    with file.open("wb") as stream:
        while chunk := response.raw.read1(1 << 20, decode_content=True):
            stream.write(chunk)
            if stream.tell() + (response.raw.length_remaining or 0) > MAX_BYTES:
                raise ReportError(
                    f"{name} is larger than the limit of {MAX_BYTES:,} bytes",
                    "Save the file and give its path.",
                )
            if time.monotonic() > deadline:
                raise TimeoutError
    return Download(file, name, _encoding(file, headers.get_content_charset("")))


def _suffix(name: str) -> str:
    """The name's extension, as `.csv` or `.json.gz`, if it is one that tells a format."""
    known = [each for each in SUFFIXES if each != ".gz"]
    endings = [*known, *(f"{each}.gz" for each in known), ".gz"]
    return next((each for each in endings if name.lower().endswith(each)), "")


def _encoding(file: Path, charset: str) -> str | None:
    """The charset, unless the text contradicts it: servers put their default on files of any encoding."""
    if not charset or format_of(file) not in (Format.TEXT, Format.JSON):
        return None
    with file.open("rb") as stream:
        start = stream.read(4 << 20)
    try:
        named = codecs.lookup(charset).name
        encoding = _SUPERSETS.get(named, named)
        start[:1].decode(encoding, "ignore")  # Refuses the likes of base64.
        codecs.getincrementaldecoder(encoding)().decode(start)
    except (LookupError, ValueError):
        return None
    # Any bytes are Latin-1, but those of UTF-8 and Chinese come in runs.
    is_default = named == "iso8859-1" and re.search(rb"[\x80-\xff]{2}", start)
    return None if is_default or named == "ascii" or start.startswith(_BYTE_ORDER_MARKS) else encoding


def _failure(error: BaseException) -> str:
    """In our own words, because a library's may quote the address."""
    for cause in reversed(list(_causes(error))):
        if isinstance(cause, TimeoutError):
            return "timed out"
        if isinstance(cause, ssl.SSLCertVerificationError):
            return "has a certificate that cannot be verified"
        if isinstance(cause, http.client.IncompleteRead):
            return "broke off before the end of the file"
        if isinstance(cause, requests.TooManyRedirects):
            return "redirects without end"
        if isinstance(cause, OSError) and cause.strerror:
            return f"could not be fetched: {cause.strerror}"
    return "could not be fetched"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
