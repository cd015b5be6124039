"""The chart library. A build that writes no document checks its charts' options, and draws none."""

from typing import TYPE_CHECKING

from report.process.deferred import Deferred

if TYPE_CHECKING:
    import altair as alt
else:
    #: altair, imported when it is first used. A plugin may as well write `import altair as alt`.
    alt = Deferred("altair")

__all__ = ["alt"]
