from collections.abc import Sequence

import report
from report.builtin.prose._review import review
from report.kits.stats import Tester
from report.kits.text import Text


@report.output
def cautions(
    run_test: Tester, words: report.Words, *, model: report.Model, advice: bool = False
) -> list[report.Callout]:
    """Whatever would change a reader's belief in a model, each in a box. `summary` says the same in brief.

    They include a finding that does not survive sounder standard errors, weak instruments, a spurious
    regression and a biased dynamic panel. Every build also prints them, and stores them in the model's notes.
    `advice: true` adds the lines of spec that would mend them.

    Example:
        outputs:
          - cautions: keynes
    """

    def joined(sentences: Sequence[Text]) -> str:
        return words("document.space").join(map(words.text, sentences))

    found = review(model, run_test)
    told = [*(doubt.sentences for doubt in found.doubts), found.on_errors(words)]
    boxes = [report.Callout(joined(sentences), "warning") for sentences in told if sentences]
    lines = (each.quoting(f"`{each.line}`") for each in found.advice if advice)
    return [*boxes, *(report.Callout(words.text(line)) for line in lines)]
