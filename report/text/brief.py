"""The short form of a remark, for a table that holds several models."""

from report.text.catalog import OwnKey, entry_of
from report.text.phrases import Phrase, Text


def in_brief(remark: Text) -> Text:
    """The entry `KEY_brief` if our locales have one, and otherwise the remark itself.

    A short form leaves out each model's own figures, so that columns can share it. An empty one means
    that the remark is not about the coefficients.
    """
    if isinstance(remark, str) or isinstance(remark.key, OwnKey):
        return remark
    try:
        entry_of(f"{remark.key}_brief", "en")
    except KeyError:
        return remark
    return Phrase(f"{remark.key}_brief", **remark.values)
