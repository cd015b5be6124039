"""Whether two interacted dummies stand for a group and a period, as in a difference in differences."""

import re
from collections.abc import Sequence

import report
from report.builtin.prose._undeclared import TIME_NAME
from report.kits.columns import Variable
from report.kits.stats import Part

#: Words for a period or a treated group. y81 and d1989 are dummies for years.
_DESIGN_WORD = re.compile(
    r"post(?:\d+|treat\w*|period|policy)?|after\w*|before|pre|treat\w*|policy|reform|(?:y|d|yr|year)\d\d(?:\d\d)?"
    r"|.*(?:政策|改革|处理|處理|实验|實驗|试点|試點|之后|之後|事后|事後|前后|前後).*",
    re.IGNORECASE,
)
_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


def is_design(parts: Sequence[Part], sample: report.Sample) -> bool:
    """The data cannot tell a design from gender by marriage, so this goes by time and by the names."""
    return any(_marks_design(part.variable, sample) for part in parts)


def _marks_design(variable: Variable, sample: report.Sample) -> bool:
    if sample.data.time in variable.inputs:
        return True
    names = [variable.name, *variable.inputs]
    levels = [level.name for level in sample.levels.get(variable, ())]
    label = [variable.label] if isinstance(variable.label, str) else []
    words = (word for text in (*names, *levels, *label) for word in _BETWEEN_WORDS.split(text))
    return any(map(TIME_NAME.fullmatch, names)) or any(map(_DESIGN_WORD.fullmatch, words))
