import numpy as np
import pytest
from scipy import stats

import report
from report.builtin.teaching import _densities
from report.kits.tables import Row

KEYNES = "consumption ~ income"


@pytest.fixture
def table(output):
    """The numbers in each row of one part's table."""

    def run(part, options="", model=KEYNES, data="consumption.csv"):
        elements = output(f"simulation: {{parts: [{part}], {options}}}", model, data)
        rows = next(each for each in elements if isinstance(each, report.Table)).rows
        cells = (row.cells if isinstance(row, Row) else row for row in rows)
        return [[getattr(c, "value", c) for c in row if not isinstance(c, str)] for row in cells]

    return run


def test_theory_is_that_of_the_fitted_model(table):
    # R: coef(m)[2], vcov(m)[2, 2] and sigma(m)^2; E(s) is the mean of scipy's chi.
    mean_s = 8.19303 * stats.chi.mean(8) / 8**0.5
    expected = [0.979267, 0.000999007, 0.000999007, 67.1257, mean_s, 0.95]
    assert [theory for _, theory, _ in table("sampling")] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("errors", ["normal", "skewed", "heteroskedastic"])
@pytest.mark.parametrize("model", [KEYNES, "consumption ~ 0 + income", "consumption ~ year + income"])
def test_simulated_moments_agree_with_theory(table, errors, model):
    for simulated, theory, error in table("sampling", f"errors: {errors}, replications: 20000", model)[:4]:
        assert abs(simulated - theory) < 4 * error


def test_unequal_variances_spoil_the_classical_interval_and_not_the_robust_one(table):
    *_, classical, robust = table("sampling", "errors: heteroskedastic", "wage ~ education", "wages.csv")
    assert classical[0] < 0.8
    assert robust[0] == pytest.approx(0.95, abs=0.015)


def test_the_rival_is_unbiased_and_has_the_variance_of_a_line_through_two_points(table):
    best, rival = table("gauss_markov")
    assert rival[3] == pytest.approx(2 * 67.1257 / (1015.7 - 751.6) ** 2, rel=1e-5)
    assert rival[0] == pytest.approx(0.979267, abs=0.002)
    assert rival[2] == pytest.approx(rival[3], rel=0.08)
    assert best[2] < rival[2]


def test_weighting_beats_least_squares_when_variances_differ(table):
    plain, _, weighted = table("gauss_markov", "errors: heteroskedastic")
    assert weighted[2] == pytest.approx(weighted[3], rel=0.08)
    assert weighted[2] < plain[2]


def test_the_three_laws_hold_under_normal_errors(table):
    rows = table("laws", "replications: 20000")
    # R: qt(0.975, 8), qchisq(0.95, 8), qf(0.95, 2, 8).
    assert [row[1] for row in rows] == pytest.approx([2.306004, 15.507313, 4.458970])
    assert [row[2] for row in rows] == pytest.approx([0.05] * 3, abs=0.006)


@pytest.mark.parametrize(
    ("law", "reference"),
    [
        (_densities.normal(1, 4), stats.norm(1, 2)),
        (_densities.student(8), stats.t(8)),
        (_densities.chi_squared(5), stats.chi2(5)),
        (_densities.fisher(3, 8), stats.f(3, 8)),
    ],
)
def test_densities_are_scipys(law, reference):
    x = np.array([0.1, 1.0, 4.0])
    assert law.log_density(x) == pytest.approx(reference.logpdf(x))
    assert law.quantile(0.9) == pytest.approx(reference.ppf(0.9))


def test_residuals_sum_to_zero_and_errors_do_not(table):
    *_, sums, squares = table("residuals")
    assert (sums[1], sums[0] == 0) == (0, False)
    assert squares[0] == pytest.approx(squares[1] + squares[2])


def test_precision_grows_with_the_root_of_n_and_with_the_spread(table):
    rows = table("precision", "n: [10, 160], x_spread: [1, 2]")
    theory = [0.0316071 / divisor for divisor in (1, 4, 2, 8)]
    assert [row[3] for row in rows] == pytest.approx(theory, rel=1e-5)
    assert [row[2] for row in rows] == pytest.approx(theory, rel=0.04)
    assert rows[0][4] < 0.98 < rows[1][4]


def test_a_seed_repeats_the_study(table):
    assert table("sampling", "seed: 7") == table("sampling", "seed: 7") != table("sampling", "seed: 8")


def test_a_large_sample_gives_the_same_rows_in_any_block_size(table, request):
    x = np.random.default_rng(0).normal(size=(2, 1200))
    arguments = ("sampling", "replications: 100", "y ~ x", {"x": x[0], "y": x[1]})
    whole = table(*arguments)
    request.getfixturevalue("tiny_blocks")
    assert np.array(table(*arguments)) == pytest.approx(np.array(whole))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("n: [2]", "cannot determine"),
        ("n: [100000], replications: 100000", "limit"),
        ("term: incom", "`income`"),
    ],
)
def test_an_impossible_study_is_refused(table, options, message):
    with pytest.raises(report.ReportError, match=message):
        table("precision", options)
