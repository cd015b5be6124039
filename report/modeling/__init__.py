"""The sample as row blocks, least squares, and inference."""

import numpy

from report.process.deferred import Deferred

# scipy takes every name that numpy has, which would import these for nothing: 5% of a small build.
for _name in ("f2py", "testing"):
    vars(numpy).setdefault(_name, Deferred(f"numpy.{_name}"))
