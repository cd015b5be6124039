"""For panels whose units take up a treatment: `from report.kits import adoption`."""

from report.kits.adoption.events import EventPath, event_paths, has_event_study
from report.kits.adoption.group_time import callaway_santanna
from report.kits.adoption.panel import (
    NEVER,
    Effects,
    Panel,
    comparable,
    covariate_columns,
    panel_of,
    treatment_column,
)
from report.kits.adoption.two_way import staggered_caution, two_way_cautions

__all__ = [
    "NEVER",
    "Effects",
    "EventPath",
    "Panel",
    "callaway_santanna",
    "comparable",
    "covariate_columns",
    "event_paths",
    "has_event_study",
    "panel_of",
    "staggered_caution",
    "treatment_column",
    "two_way_cautions",
]
