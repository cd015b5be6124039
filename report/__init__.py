"""Econometric reports from a YAML spec. `build`, `run` and `fit` run one; the rest is for plugins."""

import importlib.util
from typing import TYPE_CHECKING, Any

from report.errors import NotApplicable as NotApplicable
from report.errors import ReportError as ReportError
from report.plugin.marks import covariance as covariance
from report.plugin.marks import estimator as estimator
from report.plugin.marks import output as output
from report.plugin.marks import test as test
from report.plugin.marks import transform as transform
from report.version import __version__ as __version__

if TYPE_CHECKING:
    from report.api.building import build as build
    from report.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        # Loaded on first use, so that `report --help` and an unchanged build import no polars or numpy.
        if name == "build":
            return importlib.import_module("report.api.building").build
        if not name.startswith("_") and importlib.util.find_spec(f"report.{name}") is None:
            public = importlib.import_module("report.public")
            if name in public.__all__:
                return globals().setdefault(name, getattr(public, name))
        raise AttributeError(f"module 'report' has no attribute {name!r}")
