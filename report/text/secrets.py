"""Takes passwords and tokens out of text that will be shown, stored or sent."""

import re

_HIDDEN = "..."
#: Our own messages show the form of an address with these words.
_EXAMPLE = r"(?i:user:password@host)"
#: After `user:`, anything but a port begins a password, which may hold any character.
_NO_PORT = r"(?!(?:\d+|PORT)(?:[/?#\s`'\",.}]|$))"
_NAMES = r"(?:password|passwd|pwd|secret|token|api_?key)"
_SECRETS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"(?<=://)(?!{_EXAMPLE})(?:[^\s/:\[]{{0,200}}:{_NO_PORT}.{{0,500}}|[^\s`]{{1,2000}})@", ""),
        # An address that YAML cut short at a comma or a comment.
        (rf"(?<=://)(?!{_EXAMPLE})([^\s/:\[`]{{1,200}}:){_NO_PORT}[^\s`]+", rf"\1{_HIDDEN}"),
        (rf"(://(?!{_EXAMPLE})[^\s`?#]{{1,2000}}[?#])[^\s`'\"]+", rf"\1{_HIDDEN}"),
        # An address without its `://`. One letter before a colon is a drive.
        (r"(?<=[\w/])\?(?!to=ADDRESS)[\w.-]{1,200}=[^\s`'\"]+", f"?{_HIDDEN}"),
        (rf"(?<![\w:/])(?!{_EXAMPLE})([\w.-]{{2,200}}:/?)(?!/)[^\s`]{{1,500}}@(?=\w)", rf"\1{_HIDDEN}@"),
        (rf"(?i)({_NAMES}=)(?!=)[^`\n]+?(?=[ ;&]\w+=|`|\n|$)", rf"\1{_HIDDEN}"),
    )
]
_ENTRY = re.compile(rf"(?i)({_NAMES}[\"']?\s*[:：]\s*)\S.*")


def without_secrets(text: str) -> str:
    """Without an address's user, password and query, or a connection string's password."""
    for pattern, replacement in _SECRETS:
        text = pattern.sub(replacement, text)
    return text


def line_without_secrets(line: str) -> str:
    """The same for a line of a file, where `password: ...` may be an entry of its own."""
    return _ENTRY.sub(rf"\1{_HIDDEN}", without_secrets(line))
