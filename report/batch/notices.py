"""Telling someone that a run failed, or that a conclusion changed. Addresses are never printed or stored."""

import importlib
import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from report.batch.entry import Entry
from report.batch.history import StoredRun
from report.batch.jobs import Notify
from report.errors import ReportError

_REPORTS_LISTED = 20
_CHANGES_LISTED = 3
_ATTEMPTS = 2
#: Chat robots, by the end of their webhook's path: apprise's service, and its attribute for the address.
_ROBOTS = {
    r"/robot/send": ("dingtalk", "notify_url"),
    r"/open-apis/bot/v2/hook/[\w-]+": ("feishu", "notify_url"),  # Lark is the same service.
    r"/cgi-bin/webhook/send": ("wecombot", "api_url"),
}


def is_wanted(notify: Notify, run: StoredRun, entries: Sequence[Entry]) -> bool:
    happened = {"always": True, "failure": run.status != "ok", "change": any(e.changes for e in entries)}
    return any(happened[occasion] for occasion in notify.occasions)


def compose(run: StoredRun, entries: Sequence[Entry], folder: Path) -> tuple[str, str]:
    """A notice's title and text."""
    broken = [f"- {entry.place.name}: {entry.trouble}" for entry in entries if entry.trouble]
    moved = [
        f"- {entry.place.name}: {' '.join(map(str, entry.changes[:_CHANGES_LISTED]))}"
        for entry in entries
        if entry.changes
    ]
    counts = [
        f"{len(lines)} of {len(entries)} {what}"
        for what, lines in (("failed", broken), ("changed", moved))
        if lines
    ]
    title = f"report {run.job}: {'the run failed' if run.error else ', '.join(counts) or 'all built'}"
    parts = [run.error, _listed("What broke:", broken), _listed("What moved:", moved), f"Output: {folder}"]
    return title, "\n\n".join(filter(None, parts))


def _listed(heading: str, lines: Sequence[str]) -> str:
    more = [f"... and {len(lines) - _REPORTS_LISTED} more"] if len(lines) > _REPORTS_LISTED else []
    return "\n".join([heading, *lines[:_REPORTS_LISTED], *more]) if lines else ""


def send(notify: Notify, title: str, text: str, *, failure: bool) -> list[str]:
    """Returns the variables whose address did not take the notice."""
    return [
        variable
        for variable, sender in senders(notify).items()
        if not any(
            sender.notify(text, title, "failure" if failure else "info", body_format="text")
            for _ in range(_ATTEMPTS)
        )
    ]


def senders(notify: Notify) -> dict[str, Any]:
    """Also called as a schedule starts, so that a mistake is not first found when a notice is needed."""
    try:
        apprise = importlib.import_module("apprise")
    except ImportError:
        raise ReportError("notices need apprise", "Run: pip install apprise", notify.location) from None
    logging.getLogger("apprise").disabled = True  # Its messages may quote an address.
    found = {}
    for variable in notify.variables:
        if not (address := os.environ.get(variable, "").strip()):
            cause = f"the environment variable `{variable}` is not set"
            raise ReportError(cause, "Set it to the address that notices go to.", notify.location)
        # A redirected POST becomes a GET without the notice, whose success would pass for delivery.
        asset = apprise.AppriseAsset(http_redirects=False)
        found[variable] = sender = apprise.Apprise(asset=asset)
        if not (
            sender.add(_as_robot(apprise, asset, address) or [address]) or sender.add([_as_webhook(address)])
        ):
            raise ReportError(
                f"the environment variable `{variable}` does not hold an address for notices",
                "Give a webhook's https address, or mailtos://USER:PASSWORD@HOST?to=ADDRESS for e-mail.",
                notify.location,
            )
    return found


def _as_robot(apprise: Any, asset: Any, address: str) -> Any:
    """The service for a chat robot's webhook, on any host, since a firm may run its own or a relay.

    These take only their own form of message, and refuse with status 200 and a code that the service reads.
    """
    for path, (scheme, attribute) in _ROBOTS.items():
        if re.fullmatch(rf"https?://[^?#{{}}]+{path}/?(\?[^{{}}]*)?", address):
            service = apprise.Apprise.instantiate(f"{scheme}://token", asset=asset)
            setattr(service, attribute, address)
            return service
    return None


def _as_webhook(address: str) -> str:
    """apprise knows many services by their own addresses. Any other is sent JSON, in apprise's spelling."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return address
    scheme = {"http": "json", "https": "jsons"}.get(parts.scheme)
    # A name with `-` before it is passed on in the query, and not taken as an option of apprise's.
    query = re.sub(r"(^|&)(?=[^&])", r"\1-", parts.query)
    return parts._replace(scheme=scheme, query=query).geturl() if scheme else address
