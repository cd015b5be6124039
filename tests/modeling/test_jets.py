"""Automatic derivatives, against central differences."""

import numpy as np
import pytest
from scipy import special

from report.modeling.jets import differentiated


def every_operation(y, a, b):
    tail = special.log_ndtr(a * b - y) + special.log_expit(-a / b) + special.gammaln(b + y)
    return np.where(a > 0, tail, np.log(-np.expm1(-b)) * np.exp(a)) + np.sqrt(b + np.square(a)) / 2


def test_first_and_second_derivatives_are_those_of_the_function():
    y, at, steps = np.arange(4.0), np.array([[-1, -0.3, 0.4, 2], [0.5, 1, 2, 3]]), 1e-5 * np.eye(2)[..., None]
    derivatives = differentiated(every_operation, 2)
    first, second = derivatives(y, *at)
    for place, step in enumerate(steps):
        rise = every_operation(y, *at + step) - every_operation(y, *at - step)
        assert first[place] == pytest.approx(rise / 2e-5, abs=1e-8)
        bend = np.subtract(derivatives(y, *at + step)[0], derivatives(y, *at - step)[0])
        assert np.array(second[place]) == pytest.approx(bend / 2e-5, abs=1e-8)


def test_an_operation_with_no_rule_is_refused():
    with pytest.raises(TypeError, match="arctan"):
        differentiated(np.arctan, 1)(np.ones(2))
