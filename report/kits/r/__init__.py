"""For a step's translation to R, which its decorator declares as `r=`."""

from report.rscript.models import RFit, RModel
from report.rscript.text import call, literal
from report.rscript.transforms import RTransform

__all__ = ["RFit", "RModel", "RTransform", "call", "literal"]
