"""The steps grouped by topic, each with a few words, for lists that a reader scans."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

from report.plugin.plugin import Plugin

_INDEX = Path(__file__).parents[1] / "builtin" / "topics.toml"
OTHER = "Other steps"


def by_topic(plugins: Iterable[Plugin]) -> dict[str, list[tuple[Plugin, str]]]:
    """In the index's order. A step that it lacks, such as a user's own, comes last, with its summary."""
    left = list(plugins)
    built_in = {(plugin.kind, plugin.name): plugin for plugin in left if plugin.file.built_in}
    topics: dict[str, list[tuple[Plugin, str]]] = {}
    for topic, kinds in tomllib.loads(_INDEX.read_text(encoding="utf-8")).items():
        for kind, lines in kinds.items():
            for name, line in lines.items():
                if plugin := built_in.get((kind, name)):
                    topics.setdefault(topic, []).append((plugin, line))
                    left.remove(plugin)
    return topics | ({OTHER: [(plugin, plugin.summary) for plugin in left]} if left else {})
