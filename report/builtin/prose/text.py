import report
from report.kits.text import LiveValues, MarkdownText


@report.output
def text(live: LiveValues, *, markdown: MarkdownText) -> report.Prose:
    r"""Your own words, in Markdown, with live numbers and mathematics.

    `{{ m.coef.x }}` puts in a result, or any expression of results. Mathematics goes between `$` or `$$`,
    and there a result is written `\val{m.coef.x}`. A price such as $5 stays a price.

    Example:
        outputs:
          - text: |
              ## Result
              Of each extra dollar, {{ keynes.coef.income }} is spent.
    """
    return report.Prose(live.in_markdown(markdown))
