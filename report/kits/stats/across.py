"""For steps that work on several models at once."""

from report.modeling.chain import by_row
from report.modeling.joint import Joint, joint, joint_bootstrap

__all__ = ["Joint", "by_row", "joint", "joint_bootstrap"]
