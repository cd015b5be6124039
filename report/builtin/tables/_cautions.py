"""The statistics that must not be compared across models that are set side by side."""

from collections.abc import Sequence

import report
from report.builtin._models import outcomes_differ, samples_differ
from report.builtin.tables._statistics import STATISTICS

FLAG = "†"


def cautions(
    models: Sequence[report.Model], statistics: Sequence[str], words: report.Words
) -> tuple[set[str], list[str]]:
    """The statistics to flag, and the notes that say why."""
    reasons = {
        "outcomes": outcomes_differ(models),
        "samples": samples_differ(models),
        "weights": len({model.sample.weights and model.sample.weights.name for model in models}) > 1,
    }
    differing = [words(f"tables.compare.{key}") for key, differs in reasons.items() if differs]
    likelihoods = {key for key in statistics if key in STATISTICS and STATISTICS[key].is_likelihood}
    flagged, notes = set(), []
    if differing:
        flagged = likelihoods | {key for key in statistics if "r_squared" in key or key.startswith("ss_")}
        flagged |= {"sigma"} & set(statistics)
        key = "differ_flagged" if flagged else "differ"
        notes.append(words(f"tables.compare.{key}", flag=FLAG, what=differing))
    elif likelihoods and len({m.fit.link is None for m in models if m.stats.get("log_likelihood")}) > 1:
        flagged = likelihoods
        notes.append(words("tables.compare.likelihoods", flag=FLAG))
    shares = {"r_squared", "adj_r_squared"} & set(statistics)
    if shares and len({model.estimator for model in models if model.stats.get("r_squared") is not None}) > 1:
        flagged |= shares
        notes.append(words("tables.compare.estimators", flag=FLAG))
    if "r_squared_uncentered" in statistics:
        notes.append(words("tables.note.uncentered"))
    if "pseudo_r_squared" in statistics and "r_squared" in statistics:
        notes.append(words("tables.compare.pseudo"))
    return flagged, notes
