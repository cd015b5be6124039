"""Where notices go: mailboxes, webhooks and chat robots. Their addresses are never printed or stored."""

import importlib
import logging
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from report.batch.jobs import Notify
from report.errors import Location, ReportError

#: Stands for the nth recipient that a mail address itself names, from 1.
OWN_RECIPIENT = "recipient {}"
#: Chat robots, by the end of their webhook's path: apprise's service, and its attribute for the address.
_ROBOTS = {
    r"/robot/send": ("dingtalk", "notify_url"),
    r"/open-apis/bot/v2/hook/[\w-]+": ("feishu", "notify_url"),  # Lark is the same service.
    r"/cgi-bin/webhook/send": ("wecombot", "api_url"),
}


@dataclass(frozen=True)
class Channel:
    """The address in one environment variable. It is read afresh for each use."""

    variable: str
    location: Location | None = None

    @property
    def is_mail(self) -> bool:
        return bool(self._service().protocol == "mailto")

    @property
    def own_recipients(self) -> list[str]:
        """Each is sent its own notice, so that one's refusal brings no other a second copy."""
        count = len(self._service().targets) if self.is_mail else 0
        return [OWN_RECIPIENT.format(number) for number in range(1, count + 1)] or [""]

    @property
    def goes_to_sender(self) -> bool:
        """Whether it is a mail address that names no recipient."""
        return self.is_mail and (mail := self._service()).targets == [(False, mail.from_addr[1])]

    def send(
        self, recipient: str, subject: str, body: str, files: Mapping[str, bytes], *, failure: bool
    ) -> bool:
        """Whether the service took it. `recipient` is one of `own_recipients`, or a mailbox."""
        apprise, service = self._apprise(), self._service()
        if "@" in recipient:
            if not self.is_mail:
                return False
            service.targets, service.cc, service.bcc = [(False, recipient)], set(), set()
        elif self.is_mail:
            owners = dict(zip(self.own_recipients, service.targets, strict=False))
            service.targets = [owners[recipient]] if recipient in owners else []
            if recipient != OWN_RECIPIENT.format(1):
                service.cc, service.bcc = set(), set()
        memory = importlib.import_module("apprise.attachment.memory")
        attached = [memory.AttachMemory(content, name) for name, content in files.items()]
        sender = apprise.Apprise([service])
        kind = "failure" if failure else "info"
        return bool(sender.notify(body, subject, kind, body_format="text", attach=attached or None))

    def _apprise(self) -> Any:
        try:
            apprise = importlib.import_module("apprise")
        except ImportError:
            raise ReportError("notices need apprise", "Run: pip install apprise", self.location) from None
        logging.getLogger("apprise").disabled = True  # Its messages may quote an address.
        return apprise

    def _service(self) -> Any:
        apprise = self._apprise()
        if not (address := os.environ.get(self.variable, "").strip()):
            cause = f"the environment variable `{self.variable}` is not set"
            raise ReportError(cause, "Set it to the address that notices go to.", self.location)
        # A redirected POST becomes a GET without the notice, whose success would pass for delivery.
        asset = apprise.AppriseAsset(http_redirects=False)
        found = apprise.Apprise(asset=asset)
        if not (
            found.add(_as_robot(apprise, asset, address) or [address]) or found.add([_as_webhook(address)])
        ):
            raise ReportError(
                f"the environment variable `{self.variable}` does not hold an address for notices",
                "Give a webhook's https address, or mailtos://USER:PASSWORD@HOST?to=ADDRESS for e-mail.",
                self.location,
            )
        return found[0]


def channels_of(notify: Notify) -> list[Channel]:
    """Also called as a schedule starts, so that a mistake is not first found when a notice is needed."""
    channels = [Channel(variable, notify.location) for variable in notify.variables]
    mailers = [channel for channel in channels if channel.is_mail]
    if (notify.recipients or notify.attach) and not mailers:
        raise ReportError(
            "`to` and `attach` are for e-mail, and no variable of `url_env` holds a mail server's address",
            "Add one that holds mailtos://USER:PASSWORD@HOST?from=ADDRESS.",
            notify.location,
        )
    return channels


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
