"""MacKinnon's response surfaces for Dickey–Fuller statistics, with a row for each number of series.

p-values: "Approximate asymptotic distribution functions for unit-root and cointegration tests", Journal of
Business and Economic Statistics 12 (1994). Critical values: "Critical values for cointegration tests",
Queen's Economics Department Working Paper 1227 (2010). The coefficients are as statsmodels tabulates them.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special


@dataclass(frozen=True)
class _Surface:
    """Φ⁻¹(p) is the polynomial `small` in τ from `low` to `switch`, and `large` from there to `high`."""

    low: float
    switch: float
    high: float
    small: tuple[float, ...]
    large: tuple[float, ...]


_CONSTANT = (
    _Surface(-18.83, -1.61, 2.74, (2.1659, 1.4412, 0.038269), (1.7339, 0.93202, -0.12745, -0.010368)),
    _Surface(-18.86, -2.62, 0.92, (2.92, 1.5012, 0.039796), (2.1945, 0.64695, -0.29198, -0.042377)),
    _Surface(-23.48, -3.13, 0.55, (3.4699, 1.4856, 0.03164), (2.5893, 0.45168, -0.36529, -0.050074)),
    _Surface(-28.07, -3.47, 0.61, (3.9673, 1.4777, 0.026315), (3.0387, 0.45452, -0.33666, -0.041921)),
    _Surface(-25.96, -3.78, 0.79, (4.5509, 1.5338, 0.029545), (3.5049, 0.52098, -0.29158, -0.033468)),
    _Surface(-23.27, -3.93, 1, (5.1399, 1.6036, 0.034445), (3.9489, 0.58933, -0.25359, -0.02721)),
)
_TREND = (
    _Surface(-16.18, -2.89, 0.7, (3.2512, 1.6047, 0.049588), (2.5261, 0.61654, -0.37956, -0.060285)),
    _Surface(-21.15, -3.19, 0.63, (3.6646, 1.5419, 0.036448), (2.85, 0.5272, -0.36622, -0.051695)),
    _Surface(-25.37, -3.5, 0.71, (4.0983, 1.5173, 0.029898), (3.221, 0.5255, -0.32685, -0.041501)),
    _Surface(-26.63, -3.65, 0.93, (4.5844, 1.5338, 0.028796), (3.652, 0.59758, -0.27483, -0.032081)),
    _Surface(-26.53, -3.8, 1.19, (5.0722, 1.5634, 0.029472), (4.0712, 0.66428, -0.23464, -0.02546)),
    _Surface(-26.18, -4.36, 1.42, (5.53, 1.5914, 0.030392), (4.4735, 0.71757, -0.20681, -0.021196)),
)
#: The 5% critical value is a polynomial in 1 / T.
_CRITICAL_CONSTANT = (
    (-2.86154, -2.8903, -4.234, -40.04),
    (-3.33613, -6.1101, -6.823, 0),
    (-3.74066, -8.5632, -10.852, 27.982),
    (-4.096, -11.2349, -11.175, 0),
    (-4.41519, -14.0405, -12.575, 0),
    (-4.70693, -16.9178, -17.492, 60.007),
)
_CRITICAL_TREND = (
    (-3.41049, -4.3904, -9.036, -45.374),
    (-3.78057, -9.5106, -12.074, 0),
    (-4.1189, -11.8922, -19.031, 77.332),
    (-4.42871, -14.5876, -18.228, 39.647),
    (-4.71537, -17.3569, -22.66, 91.359),
    (-4.98228, -20.305, -25.224, 132.03),
)
MAX_SERIES = len(_CONSTANT)


def p_value(statistic: float, series: int, *, trend: bool) -> float:
    """Beyond its range a polynomial turns back, so the p-value stays at the end's."""
    surface = (_TREND if trend else _CONSTANT)[series - 1]
    tau = min(max(statistic, surface.low), surface.high)
    coefficients = surface.small if tau <= surface.switch else surface.large
    return float(special.ndtr(np.polyval(coefficients[::-1], tau)))


def critical_value(series: int, periods: int, *, trend: bool) -> float:
    coefficients = (_CRITICAL_TREND if trend else _CRITICAL_CONSTANT)[series - 1]
    return float(np.polyval(coefficients[::-1], 1 / periods))
