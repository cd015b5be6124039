"""What models of a series assume of their shocks."""

import report
from report.kits import stats


def assumed(key: str, test: stats.WrittenStep, remedy: str = "") -> stats.Assumption:
    name, failure = (report.Phrase(f"series.assumes.{key}{end}") for end in ("", "_rejected"))
    return stats.Assumption(name, test=test, if_rejected=failure, remedy=remedy)
